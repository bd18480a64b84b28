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

void copy_shared(const Layer& from, Layer& to, Twin twin) {
  to.component = from.component;
  to.contrast = from.contrast;
  to.is_labels = from.is_labels;
  to.labels = from.labels;
  to.source.derived = from.source.derived;
  if (twin == Twin::other_volume) {
    to.sampler = from.sampler;
    return;
  }
  to.source = from.source;
  to.reinterpretation = from.reinterpretation;
  to.placement = from.placement;
  to.mip_files = from.mip_files;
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

void keep_twins_alike(Scene& scene) {
  std::vector<Layer>& layers = scene.layers;
  for (std::size_t i = scene.chosen; i > 0 && layers[i].twin != Twin::none; --i)
    copy_shared(layers[i], layers[i - 1], layers[i].twin);
  for (std::size_t i = 1; i < layers.size(); ++i) {
    if (layers[i].twin != Twin::none) copy_shared(layers[i - 1], layers[i], layers[i].twin);
  }
}

Layer other_volume_of(const Layer& layer, Source source) {
  Layer twin{.source = std::move(source), .blend = Blend::difference, .twin = Twin::other_volume};
  copy_shared(layer, twin, twin.twin);
  return twin;
}

Layer other_sampler_of(const Layer& layer) {
  Layer twin{.name = "B",
             .sampler = {.filter = Filter::linear,
                         .interpolation = Interpolation::exact,
                         .kind = layer.sampler.kind,
                         .channels = layer.sampler.channels,
                         .mip = layer.sampler.mip},
             .visible = false,
             .twin = Twin::other_sampler};
  copy_shared(layer, twin, twin.twin);
  return twin;
}

std::optional<std::size_t> compared_layer(const Scene& scene) {
  if (scene.layers.size() == 1) return std::nullopt;
  const std::size_t above = scene.chosen + 1;
  const bool has_twin = above < scene.layers.size() && scene.layers[above].twin != Twin::none;
  return scene.chosen == 0 || (has_twin && scene.layer().twin == Twin::none) ? above : scene.chosen;
}

CompareMode compare_mode(const Scene& scene) {
  const std::optional<std::size_t> second = compared_layer(scene);
  if (!second || !scene.layers[*second].visible) return CompareMode::off;
  const Blend blend = scene.layers[*second].blend;
  if (blend <= Blend::add) return CompareMode::flip;
  return blend == Blend::difference ? CompareMode::difference : CompareMode::split;
}

void set_compare_mode(Scene& scene, CompareMode mode) {
  if (scene.layers.size() == 1) insert_layer(scene, 1, other_sampler_of(scene.layer()));
  const std::size_t second = compared_layer(scene).value();
  Layer& layer = scene.layers[second];
  layer.visible = mode != CompareMode::off;
  if (layer.twin != Twin::none) scene.chosen = mode == CompareMode::flip ? second : second - 1;
  if (mode == CompareMode::flip && layer.blend != Blend::add) set_blend(scene, second, Blend::over);
  if (mode == CompareMode::split) set_blend(scene, second, Blend::split);
  if (mode == CompareMode::difference) set_blend(scene, second, Blend::difference);
}

std::optional<std::size_t> index_of(const Scene& scene, int id) {
  const auto found = std::ranges::find(scene.layers, id, &Layer::id);
  return found == scene.layers.end() ? std::nullopt
                                     : std::optional<std::size_t>(found - scene.layers.begin());
}

}  // namespace voxscope
