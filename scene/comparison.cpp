#include "scene/comparison.hpp"

#include "scene/layer_edits.hpp"

namespace voxscope {
namespace {

/// The one list of what the two sides have in common.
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
  to.held_frame = from.held_frame;
  to.reinterpretation = from.reinterpretation;
  to.placement = from.placement;
  to.mip_files = from.mip_files;
}

}  // namespace

std::optional<Comparison> twin_comparison(const Scene& scene, std::size_t layer) {
  const auto is_twin = [&](std::size_t i) {
    return i < scene.layers.size() && scene.layers[i].twin != Twin::none;
  };
  const std::size_t b = is_twin(layer) ? layer : layer + 1;
  return is_twin(b) && b > 0 ? std::optional(Comparison{b - 1, b, scene.layers[b].twin})
                             : std::nullopt;
}

std::optional<Comparison> chosen_comparison(const Scene& scene) {
  if (scene.layers.size() == 1) return std::nullopt;
  if (const auto twins = twin_comparison(scene, scene.chosen)) return twins;
  const std::size_t b = std::max<std::size_t>(scene.chosen, 1);
  return Comparison{layer_below(scene, b).value_or(b - 1), b};
}

void share_edits(Scene& scene) {
  std::vector<Layer>& layers = scene.layers;
  for (std::size_t b = scene.chosen; b > 0 && layers[b].twin != Twin::none; --b)
    copy_shared(layers[b], layers[b - 1], layers[b].twin);
  for (std::size_t b = 1; b < layers.size(); ++b) {
    if (layers[b].twin != Twin::none) copy_shared(layers[b - 1], layers[b], layers[b].twin);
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

void compare_with_frame(Scene& scene, std::int64_t frame, const std::string& name) {
  if (const auto old = twin_comparison(scene, scene.chosen); old && old->b != scene.reference) {
    scene.chosen = old->a;
    remove_layer(scene, old->b);
  }
  const std::size_t a = scene.chosen;
  Layer twin = other_volume_of(scene.layer(), scene.layer().source);
  twin.held_frame = frame;
  twin.name = name;
  twin.placement = scene.layer().placement;
  twin.reinterpretation = scene.layer().reinterpretation;
  insert_layer(scene, a + 1, twin);
  scene.chosen = a;
}

CompareMode compare_mode(const Scene& scene) {
  const std::optional<Comparison> comparison = chosen_comparison(scene);
  if (!comparison || !scene.layers[comparison->b].visible) return CompareMode::off;
  const Blend blend = scene.layers[comparison->b].blend;
  if (blend <= Blend::add) return CompareMode::flip;
  return blend == Blend::difference ? CompareMode::difference : CompareMode::split;
}

void set_compare_mode(Scene& scene, CompareMode mode) {
  if (scene.layers.size() == 1) insert_layer(scene, 1, other_sampler_of(scene.layer()));
  const auto [a, b, twin] = chosen_comparison(scene).value();
  scene.layers[b].visible = mode != CompareMode::off;
  if (twin != Twin::none) scene.chosen = mode == CompareMode::flip ? b : a;
  if (mode == CompareMode::flip && scene.layers[b].blend != Blend::add)
    set_blend(scene, b, Blend::over);
  if (mode == CompareMode::split) set_blend(scene, b, Blend::split);
  if (mode == CompareMode::difference) set_blend(scene, b, Blend::difference);
}

}  // namespace voxscope
