#include "app/views/view_image.hpp"

#include "app/ui/widgets.hpp"
#include "app/views/overlays.hpp"

namespace voxscope {
namespace {

void draw_stripes(const Area& area, ImU32 colour) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(area.low, area.high(), true);
  const float gap = ui::px(24);
  for (int i = 0; gap * static_cast<float>(i) < area.size.x + area.size.y; ++i) {
    const ImVec2 bottom(area.low.x + gap * static_cast<float>(i), area.high().y);
    list.AddLine(bottom - ImVec2(area.size.y, area.size.y), bottom, ui::faded(colour, 0.14F),
                 ui::px(4));
  }
  list.PopClipRect();
}

}  // namespace

void ViewImage::show(PictureJob job, const Area& area) {
  if (canvas_.is_final() && !is_loading()) since_final_ = {};
  area_ = area;
  canvas_.show(std::move(job));
}

void ViewImage::replace_surface(int width, int height) {
  shared_.reset();
  surface_ = screen_->make_surface(width, height);
}

SharedImage* ViewImage::prepare_surface() {
  const Drawn& drawn = *canvas_.drawn();
  // As large as the view, so that coarse pictures of any size fit.
  const int width = std::max(drawn.colours.width, area_.in_window().width());
  const int height = std::max(drawn.colours.height, area_.in_window().height());
  // After a failure CUDA may still hold the texture, so GL gets a new one.
  if (!surface_ || surface_->width != width || surface_->height != height ||
      (shared_ && !drawn.gpu_failure.empty()))
    replace_surface(width, height);
  if (!drawn.backend->is_gpu() || !surface_->gl_texture()) return nullptr;
  try {
    if (!shared_ && sharing_failure_.empty())
      shared_ = drawn.backend->share(*surface_->gl_texture());
  } catch (const BackendError& error) {
    sharing_failure_ = error.what();
  }
  return shared_.get();
}

void ViewImage::upload_through_host() {
  const Drawn& drawn = *canvas_.drawn();
  const Image& colours = drawn.colours;
  if (!drawn.backend->is_gpu())
    return surface_->upload(colours.pixels.get(), colours.width, colours.height);
  try {
    surface_->upload(drawn.backend->download(colours).data(), colours.width, colours.height);
  } catch (const BackendError& error) {
    drawn.job.parts[0].textures.health->report(error);
    uploaded_size_ = {};
  }
}

void ViewImage::upload(std::span<ViewImage* const> images) {
  std::vector<Handover> handovers;
  std::vector<ViewImage*> handed;
  for (ViewImage* image : images) {
    const DrawnPtr& drawn = image->canvas_.drawn();
    if (std::exchange(image->uploaded_, image->canvas_.pictures()) == image->canvas_.pictures())
      continue;
    image->uploaded_size_ =
        drawn ? std::array{drawn->colours.width, drawn->colours.height} : std::array{0, 0};
    if (!drawn) continue;
    if (SharedImage* shared = image->prepare_surface()) {
      handovers.push_back({drawn->colours, shared});
      handed.push_back(image);
    } else {
      image->upload_through_host();
    }
  }
  try {
    if (!handed.empty()) handed[0]->canvas_.drawn()->backend->hand_over(handovers);
  } catch (const BackendError& error) {
    for (ViewImage* image : handed) {
      image->sharing_failure_ = error.what();
      image->replace_surface(image->surface_->width, image->surface_->height);
      image->upload_through_host();
    }
  }
}

std::optional<Painting> ViewImage::painting() const {
  if (uploaded_size_[0] == 0) return std::nullopt;
  return Painting{.surface = surface_.get(),
                  .width = uploaded_size_[0],
                  .height = uploaded_size_[1],
                  .place = area_.in_window()};
}

void ViewImage::draw_state(const std::string& name) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (!canvas_.failure().empty()) {
    return ui::draw_label(list, area_.low + area_.size / 2, {0.5F, 0.5F},
                          "This view cannot be drawn: " + canvas_.failure(), ui::danger);
  }
  const DrawnPtr& drawn = canvas_.drawn();
  const bool has_gaps = drawn && drawn->has_gaps;
  // Rays pass through what is not there, which must not look like empty space.
  if (has_gaps && drawn->job.rays) draw_stripes(area_, is_loading() ? ui::accent : ui::danger);
  const bool is_slow = since_final_.milliseconds() > (is_loading() ? 150 : 500);
  std::string state;
  if (is_loading() && (is_slow || has_gaps)) {
    state = fmt::format("Loading {:.0f}%", std::floor(100 * *regions_.loading()));
  } else if (has_gaps && canvas_.is_current()) {
    state = "Incomplete";
  } else if (!canvas_.is_final() && is_slow) {
    state = "Drawing…";
  }
  const std::string& detail = regions_.detail();
  const std::string text = detail + (detail.empty() || state.empty() ? "" : " · ") + state;
  if (text.empty()) return;
  const ImVec2 corner(area_.high().x - ui::px(9), area_.low.y + ui::px(6));
  draw_label_on_plate(corner - ImVec2(ImGui::CalcTextSize(text.c_str()).x, 0), text, ui::muted);
  ui::name_area(name + ".state", corner, corner, text);
}

std::string ViewImage::route() const {
  if (surface_ && !surface_->gl_texture()) return "copied through the host";
  return sharing_failure_.empty() ? "interop" : "copied through the host: " + sharing_failure_;
}

void paint_in_panel(const Painting& painting, const Area& area) {
  const Surface& surface = *painting.surface;
  const ImVec2 used(static_cast<float>(painting.width) / static_cast<float>(surface.width),
                    static_cast<float>(painting.height) / static_cast<float>(surface.height));
  ImGui::GetWindowDrawList()->AddImage(surface.id(), area.low, area.high(), {0, 0}, used);
}

}  // namespace voxscope
