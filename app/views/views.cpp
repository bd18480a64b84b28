#include "app/views/views.hpp"

#include <numeric>
#include <ranges>

#include "app/ui/widgets.hpp"
#include "app/views/arrangement.hpp"
#include "app/views/legends.hpp"
#include "app/views/volume_view.hpp"
#include "scene/comparison.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

constexpr const char* volume_name = "view.3d";

std::string why_on_cpu(const Scene& scene, const Shown& shown) {
  for (std::size_t i = 0; i < shown.layers.size(); ++i) {
    if (scene.layers[i].visible && !shown.layers[i].why_on_cpu.empty())
      return shown.layers[i].why_on_cpu;
  }
  return shown.chosen(scene).why_on_cpu;
}

}  // namespace

ViewImage& Views::image_named(const std::string& name) {
  return images_.try_emplace(name, *scheduler_, *cpu_, *screen_).first->second;
}

void Views::read_probe(const PanelContext& context) try {
  const ShownLayer& layer = context.chosen();
  const Sampling sampling =
      resolve_single_fetch(sampler_of(context.scene.layer(), layer), layer.view);
  const std::optional<Pointer>& pointer = readings_.pointer;
  const Float3 at = probe_coordinate(
      context.scene, context.space(), layer.from_reference, sampling,
      pointer ? std::optional(pointer->position_in(layer.from_reference)) : std::nullopt);
  const Arguments call = sampling.call(at);
  const Fetch fetch{layer.textures.gpu, sampling, {bits_of(at.x), bits_of(at.y), bits_of(at.z)}};
  if (std::exchange(fetch_, fetch) != fetch) {
    fetched_.reset();
    try {
      if (fetch.texture)
        fetched_ =
            fetch.texture->backend().sample(*fetch.texture, sampling.descriptor, {&call, 1})[0];
    } catch (const BackendError& error) {
      layer.textures.health->report(error);
    }
  }
  readings_.probe = {
      .sampling = sampling,
      .explanation = explain(layer.texture, sampling.descriptor, call, sampling.call.gathered),
      .view = layer.view,
      .texture = layer.texture,
      .hardware = fetched_};
} catch (const ValueMissing& missing) {
  readings_.why_no_probe = missing.is_pending ? "The texels there are still being read."
                                              : "The texels there cannot be read.";
}

void Views::draw_vectors(const PanelContext& context, const PlacedCell& slice) {
  const SliceCell& cell = slice.cell;
  const std::vector<Stroke>& strokes =
      strokes_[cell.name].follow(stroke_job(context.scene, context.shown, slice), *scheduler_);
  if (strokes.empty()) return;
  ImGui::PushClipRect(cell.area.low, cell.area.high(), true);
  ui::WindowPen pen;
  draw_strokes(pen, strokes, [&](const dvec3& at) { return slice.on_screen(at); });
  ImGui::PopClipRect();
  ui::name_area(cell.name + ".vectors", cell.area.low, cell.area.low,
                std::to_string(strokes.size()));
}

void Views::clear() {
  readings_ = {};
  with_keys_.clear();
  images_.clear();
  strokes_.clear();
}

void Views::draw(const PanelContext& context, const Area& whole) {
  const Area area{whole.low, {whole.size.x, std::max(whole.size.y - ui::px(legend_height), 1.0F)}};
  readings_ = {};
  with_keys_.clear();
  if (const std::string& why = context.shown.why_lost; !why.empty()) {
    clear();
    const std::string message = why + ", so there is nothing true to show.";
    ui::draw_label(*ImGui::GetWindowDrawList(), area.low + area.size / 2, {0.5F, 0.5F}, message,
                   ui::danger);
    ui::name_area("view.truncated", area.low, area.high(), message);
    return;
  }
  Scene& scene = context.scene;
  const Cells before_input = arrange(scene, context.space(), area, ui::px(2));
  for (const SliceCell& cell : before_input.slices) {
    if (const auto pointer = handle_slice_input(context, cell)) readings_.pointer = pointer;
  }
  if (before_input.volume)
    handle_volume_input(context, *before_input.volume, image_named(volume_name).canvas().drawn());
  share_edits(scene);
  chosen_layer_ = scene.layer().id;
  why_on_cpu_ = why_on_cpu(scene, context.shown);

  // All pictures are started before anything else is done, so that they are drawn meanwhile.
  const Cells cells = arrange(scene, context.space(), area, ui::px(2));
  std::erase_if(images_, [&](const auto& entry) {
    return entry.first == volume_name
               ? !cells.volume
               : std::ranges::count(cells.slices, entry.first, &SliceCell::name) == 0;
  });
  if (cells.volume) {
    ViewImage& image = image_named(volume_name);
    image.show(image.regions().for_volume(scene, context.shown, cells.volume->pixels()),
               *cells.volume);
  }
  std::vector<PlacedCell> placed;
  for (const SliceCell& cell : cells.slices) {
    ViewImage& image = image_named(cell.name);
    image.show(image.regions().for_slice(scene, context.shown, placed.emplace_back(context, cell)),
               cell.area);
    if (!cell.has_keys) continue;
    with_keys_ = cell.name;
    readings_.job = chosen_slice_job(scene, context.shown, placed.back());
  }
  read_probe(context);
  std::erase_if(strokes_, [this](const auto& entry) { return !images_.contains(entry.first); });
  for (const PlacedCell& slice : placed) {
    draw_vectors(context, slice);
    annotate_slice(context, slice, image_named(slice.cell.name).canvas());
  }
  if (cells.volume) {
    annotate_volume(context, *cells.volume);
    ui::name_area("view.3d.images", cells.volume->low, cells.volume->low,
                  std::to_string(image_named(volume_name).canvas().pictures()));
  }
  for (const auto& [name, image] : images_) image.draw_state(name);
  if (!scene.view.annotations) return;
  ui::WindowPen pen;
  draw_legends(pen,
               {.low = {area.low.x, area.high().y}, .size = whole.size - ImVec2(0, area.size.y)},
               legends_of(scene, context.shown, picture_with_keys().get()));
}

void Views::read_pictures() {
  const auto milliseconds_of = [this](const DrawnPtr& drawn) -> std::optional<double> {
    if (drawn && drawn->job.rays)
      return std::reduce(drawn->milliseconds.begin(), drawn->milliseconds.end());
    const std::optional<std::size_t> part = drawn ? drawn->part_of(chosen_layer_) : std::nullopt;
    return part ? std::optional(drawn->milliseconds[*part]) : std::nullopt;
  };
  const DrawnPtr slice = picture_with_keys();
  readings_.slice_milliseconds = milliseconds_of(slice);
  if (slice) readings_.difference = slice->difference;
  if (images_.contains(volume_name))
    readings_.render_milliseconds = milliseconds_of(images_.at(volume_name).canvas().drawn());

  readings_.backend = "CPU" + (why_on_cpu_.empty() ? "" : " · " + why_on_cpu_);
  if (images_.empty()) return;
  const ViewImage& image = slice ? images_.at(with_keys_) : images_.begin()->second;
  const DrawnPtr& drawn = image.canvas().drawn();
  readings_.is_on_gpu = drawn && drawn->backend->is_gpu();
  if (readings_.is_on_gpu)
    readings_.backend =
        fmt::format("CUDA · {} · {}", short_device_name(*drawn->backend), image.route());
  if (drawn && !drawn->gpu_failure.empty()) readings_.backend = "CPU · " + drawn->gpu_failure;
}

bool Views::collect(double milliseconds) {
  const Stopwatch waited;
  for (auto& [name, image] : images_) image.canvas().collect(milliseconds - waited.milliseconds());
  read_pictures();
  return std::ranges::none_of(std::views::values(images_), [](const ViewImage& image) {
    return image.canvas().is_nearly_there();
  });
}

void Views::present() {
  std::vector<ViewImage*> all;
  all.reserve(images_.size());
  for (auto& [name, image] : images_) all.push_back(&image);
  ViewImage::upload(all);
  std::vector<Painting> paintings;
  for (const ViewImage* image : all) {
    if (const auto painting = image->painting()) paintings.push_back(*painting);
  }
  screen_->paint_backdrop(Area{.size = ImGui::GetIO().DisplaySize}.in_window(), paintings);
  ui::name_area("view.current", {}, {}, is_current() ? "yes" : "no");
  const bool is_covered = !all.empty() && std::ranges::all_of(all, [](const ViewImage* image) {
    return image->canvas().drawn() && !image->canvas().drawn()->has_gaps;
  });
  ui::name_area("view.covered", {}, {}, is_covered ? "yes" : "no");
}

bool Views::is_current() const {
  return std::ranges::all_of(std::views::values(strokes_), &StrokesOfView::is_current) &&
         std::ranges::all_of(std::views::values(images_),
                             [](const ViewImage& image) { return image.canvas().is_current(); });
}

bool Views::is_loading() const {
  return std::ranges::any_of(std::views::values(images_), &ViewImage::is_loading);
}

bool Views::is_final() const {
  return std::ranges::all_of(std::views::values(strokes_), &StrokesOfView::is_current) &&
         std::ranges::all_of(std::views::values(images_),
                             [](const ViewImage& image) { return image.is_final(); });
}

std::int64_t Views::pictures() const {
  std::int64_t count = 0;
  for (const auto& [name, image] : images_) count += image.canvas().pictures();
  return count;
}

DrawnPtr Views::picture_with_keys() const {
  return with_keys_.empty() ? nullptr : images_.at(with_keys_).canvas().drawn();
}

}  // namespace voxscope
