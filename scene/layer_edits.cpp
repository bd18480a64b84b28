#include "scene/layer_edits.hpp"

#include <algorithm>

namespace voxscope {
namespace {

auto place_of(Scene& scene, std::size_t index) {
  return scene.layers.begin() + static_cast<std::ptrdiff_t>(index);
}

/// The layer at this index is about to have another one below it.
void part_twin(Scene& scene, std::size_t index) {
  if (index < scene.layers.size()) scene.layers[index].twin = Twin::none;
}

}  // namespace

void insert_layer(Scene& scene, std::size_t index, const Layer& layer) {
  if (scene.layers.size() >= max_layers) refuse("there cannot be more than {} layers", max_layers);
  scene.layers.insert(place_of(scene, index), layer);
  if (scene.reference >= index) ++scene.reference;
  scene.chosen = index;
}

void move_layer(Scene& scene, std::size_t from, std::size_t to) {
  if (from == to || to >= scene.layers.size()) return;
  part_twin(scene, from);
  part_twin(scene, from + 1);
  const Layer layer = scene.layers[from];
  scene.layers.erase(place_of(scene, from));
  part_twin(scene, to);
  scene.layers.insert(place_of(scene, to), layer);
  for (std::size_t* index : {&scene.chosen, &scene.reference}) {
    const std::size_t without = *index > from ? *index - 1 : *index;
    *index = *index == from ? to : without + (without >= to ? 1 : 0);
  }
}

void remove_layer(Scene& scene, std::size_t index) {
  part_twin(scene, index + 1);
  scene.layers.erase(place_of(scene, index));
  for (std::size_t* kept : {&scene.chosen, &scene.reference}) {
    if (*kept >= index && *kept > 0) --*kept;
  }
}

std::optional<std::size_t> layer_below(const Scene& scene, std::size_t index) {
  while (index-- > 0) {
    if (scene.layers[index].visible) return index;
  }
  return std::nullopt;
}

void set_blend(Scene& scene, std::size_t index, Blend blend) {
  Layer& layer = scene.layers[index];
  const bool starts_comparing = blend > Blend::add && !layer.is_for_comparing();
  layer.blend = blend;
  const std::optional<std::size_t> below = layer_below(scene, index);
  if (!starts_comparing || !below || layer.is_labels || layer.contrast.is_centred()) return;
  layer.opacity = 1;
  layer.contrast.threshold.reset();
  if (layer.contrast.map != ColourMap::tint) layer.contrast.map = scene.layers[*below].contrast.map;
}

std::optional<std::size_t> index_of(const Scene& scene, int id) {
  const auto found = std::ranges::find(scene.layers, id, &Layer::id);
  return found == scene.layers.end() ? std::nullopt
                                     : std::optional<std::size_t>(found - scene.layers.begin());
}

}  // namespace voxscope
