#include "app/panels/dialogs/figure_preview.hpp"

#include "app/figure/figure.hpp"
#include "app/ui/widgets.hpp"
#include "app/views/view_image.hpp"

namespace voxscope {
namespace {

/// What is transparent shows a checkerboard.
std::vector<std::uint32_t> opaque_pixels(const Picture& picture) {
  std::vector<std::uint32_t> pixels;
  const std::uint8_t* bytes = picture.bytes.data();
  for (int i = 0; i < picture.width * picture.height; ++i, bytes += picture.channels) {
    const bool is_light = (i % picture.width / 8 + i / picture.width / 8) % 2 == 0;
    const auto colour = static_cast<std::uint32_t>(IM_COL32(bytes[0], bytes[1], bytes[2], 255));
    pixels.push_back(picture.channels == 3
                         ? colour
                         : mixed(solid(is_light ? 0x808080 : 0x666666), colour,
                                 weight_of(static_cast<std::uint32_t>(bytes[3]) << 24)));
  }
  return pixels;
}

}  // namespace

void FigurePreview::follow(const PanelContext& context, double shrink) {
  try {
    if (drawing_.is_done()) {
      const Picture picture = drawing_.take();
      surface_ = screen_->make_surface(picture.width, picture.height);
      surface_->upload(opaque_pixels(picture).data(), picture.width, picture.height);
      failure_.clear();
    }
  } catch (const std::exception& error) {
    failure_ = error.what();
  }
  const std::tuple wanted(context.scene, shrink, context.session.engine.is_busy());
  if (drawing_.is_pending() || std::exchange(asked_, wanted) == wanted) return;
  drawing_ =
      scheduler_->start(Priority::refining, [scene = context.scene, shown = context.shown, shrink,
                                             scheduler = scheduler_,
                                             cpu = cpu_->shared_from_this()](Progress& progress) {
        return FigureMaker(shown, *scheduler, *cpu).draw(scene, progress, shrink);
      });
}

void FigurePreview::draw(const PanelContext& context, float height) {
  const Area room{ImGui::GetCursorScreenPos(), {ImGui::GetContentRegionAvail().x, height}};
  const auto [columns, rows] = context.scene.figure.pixels();
  const double shrink = std::min(room.pixels().x / columns, room.pixels().y / rows);
  follow(context, std::min(shrink, 1.0));
  ImGui::Dummy(room.size);
  ui::name_item("figure.preview", is_busy() ? "drawing" : (failure_.empty() ? "drawn" : failure_));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (!failure_.empty() || !surface_) {
    return ui::draw_label(list, room.low + room.size / 2, {0.5F, 0.5F},
                          failure_.empty() ? "Drawing…" : failure_, ui::muted);
  }
  const ImVec2 shape(static_cast<float>(surface_->width), static_cast<float>(surface_->height));
  const ImVec2 size = shape * std::min(room.size.x / shape.x, room.size.y / shape.y);
  const ImVec2 corner = room.low + (room.size - size) / 2;
  const Area area{{std::floor(corner.x), std::floor(corner.y)},
                  {std::round(size.x), std::round(size.y)}};
  paint_in_panel({surface_.get(), surface_->width, surface_->height, {}}, area);
  list.AddRect(area.low - ImVec2(1, 1), area.high() + ImVec2(1, 1), ui::faded(ui::muted, 0.6F));
}

}  // namespace voxscope
