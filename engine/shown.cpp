#include "engine/shown.hpp"

#include <algorithm>
#include <ranges>

#include "sampling/texels.hpp"
#include "scene/label_colours.hpp"
#include "scene/shading.hpp"

namespace voxscope {

std::uint32_t ShownLayer::colour_of(Label label, const LabelSettings& settings) const {
  return colour_of_label(label, data->labels->segments, settings, palette);
}

std::shared_ptr<const std::vector<Label>> ShownLayer::known_labels() const {
  if (present_labels) return present_labels;
  auto named = std::make_shared<std::vector<Label>>();
  std::ranges::remove_copy(std::views::keys(data->labels->segments.table),
                           std::back_inserter(*named), 0);
  return named;
}

void ShownLayer::go_to(const Timeline& own, std::int64_t wanted) {
  timeline = own;
  data = own.data;
  frame = own.own_frame(wanted);
  // The wanted step may still be on its way.
  instant = own.instant(data->volume.step ? own.frame_of_step(*data->volume.step) + frame : wanted);
  instant.step = data->volume.step;
  const int texel_exponent = view.texel_exponent;
  view = data->view(frame);
  view.texel_exponent = texel_exponent;
}

int texel_exponent_of(const Layer& layer, const ShownLayer& shown) {
  const VoxelView& view = shown.view;
  if (!is_too_wide(view.layout.dtype) || shown.is_labels ||
      (!layer.contrast.window && !shown.statistics))
    return 0;
  const Range window =
      layer.contrast.window ? *layer.contrast.window : window_of(layer.contrast, *shown.statistics);
  return texel_exponent_for(view.layout.dtype, std::max(std::abs(view.scale.stored(window.low)),
                                                        std::abs(view.scale.stored(window.high))));
}

Mapping to_buffer(const ShownLayer& layer, const Int3& extent) {
  Mapping stretch;
  for (std::size_t axis = 0; axis < 3; ++axis)
    stretch.linear[axis][axis] = to_vec(extent)[axis] / to_vec(layer.view.dims())[axis];
  return layer.from_reference.then(stretch);
}

Space Shown::space(const Scene& scene) const {
  Space space(reference(scene).grid, scene.view);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (i != scene.reference && scene.layers[i].visible)
      space.include(layers[i].grid.dims, layers[i].from_reference.inverse());
  }
  if (const LayerDataPtr& data = reference(scene).data; data->uneven) {
    space.number_slices_by([data](const dvec3& at) { return data->uneven->file_position(at); },
                           [data](const dvec3& at) { return data->uneven->shown_position(at); });
  }
  return space;
}

Instant Shown::instant(const Scene& scene) const {
  Instant found = timeline.instant(scene.frame);
  for (std::size_t i = 0; i < layers.size() && !found.time; ++i) {
    const Instant& own = layers[i].instant;
    if (scene.layers[i].held_frame || own.step != found.step ||
        (!own.step && own.frame != found.frame))
      continue;
    found.time = own.time;
    found.unit = own.unit;
  }
  return found;
}

TextureData Shown::texture_of(const Scene& scene, std::size_t layer, std::int64_t frame) const {
  const ShownLayer& shown = layers[layer];
  const Sampler& sampler = scene.layers[layer].sampler;
  const bool is_whole = takes_all(sampler.kind, shown.grid.dims);
  TextureData texture = shown.data->texture(
      sampler, frame, is_whole ? Int3{} : voxel_of(shown.from_reference(space(scene).crosshair())));
  for (VoxelView& view : std::views::join(texture.levels))
    view.texel_exponent = shown.view.texel_exponent;
  return texture;
}

bool Shown::is_live() const {
  return std::ranges::any_of(
      layers, [](const ShownLayer& layer) { return layer.data->recipe.source.feed != nullptr; });
}

}  // namespace voxscope
