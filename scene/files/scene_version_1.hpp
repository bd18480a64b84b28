// Scenes of version 1, which had one volume, and perhaps a second to compare it with.
// No key may be removed or change its meaning.
#pragma once

#include "scene/comparison.hpp"
#include "scene/files/scene_fields.hpp"

namespace voxscope::version_1 {

struct SecondSide {
  CompareMode mode = CompareMode::off;
  Sampler sampler = other_sampler_of({}).sampler;
  std::optional<Source> second;
  double split = 0.5;
};

struct Rendering {
  voxscope::Rendering shared;
  Material material;
};

struct Scene {
  voxscope::Scene shared;
  SecondSide comparison;
  Rendering rendering;
};

void fields(auto& visit, SecondSide& comparison) {
  visit("mode", comparison.mode);
  visit("sampler", comparison.sampler);
  visit("second", comparison.second);
  visit("split", comparison.split, 0, 1);
}

void fields(auto& visit, Rendering& rendering) {
  voxscope::fields(visit, rendering.shared);
  visit("preset", rendering.material.preset);
  visit("transfer", rendering.material.transfer);
  visit("iso_value", rendering.material.iso_value);
}

void fields(auto& visit, Scene& scene) {
  Layer& layer = scene.shared.layer();
  visit("source", layer.source);
  visit("reinterpretation", layer.reinterpretation);
  visit("component", layer.component, 0, any_size);
  visit("sampler", layer.sampler);
  visit("contrast", layer.contrast);
  visit("comparison", scene.comparison);
  visit("rendering", scene.rendering);
  fields_of_every_version(visit, scene.shared);
}

inline voxscope::Scene migrated(const Scene& old) {
  voxscope::Scene scene = old.shared;
  scene.rendering = old.rendering.shared;
  scene.view.split = old.comparison.split;
  Layer& first = scene.layer();
  first.material = old.rendering.material;
  // A window to one side of zero was spread over all of a diverging map, and stays so.
  const std::optional<Range>& window = first.contrast.window;
  if (window && (window->low > 0 || window->high < 0)) first.contrast.centred = false;

  const auto& [mode, sampler, second, split] = old.comparison;
  Layer other_sampler = other_sampler_of(first);
  const bool has_own_sampler = sampler != SecondSide{}.sampler;
  if (has_own_sampler) other_sampler.sampler = sampler;
  if (second) {
    scene.layers.push_back(other_volume_of(first, *second));
    // The second sampler was not in use, but is kept.
    other_sampler.twin = Twin::none;
  }
  if (has_own_sampler || (!second && mode != CompareMode::off))
    scene.layers.push_back(other_sampler);
  if (scene.layers.size() > 1) set_compare_mode(scene, mode);
  return scene;
}

}  // namespace voxscope::version_1
