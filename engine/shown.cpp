#include "engine/shown.hpp"

#include <algorithm>
#include <ranges>

#include "scene/label_colours.hpp"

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

Mapping to_buffer(const ShownLayer& layer, const Int3& extent) {
  Mapping stretch;
  for (int axis = 0; axis < 3; ++axis)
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
