#include "scene/vectors.hpp"

#include "volume/axes.hpp"

namespace voxscope {

bool may_be_vectors(const Volume& stored) {
  const std::int64_t count = stored.layout.components;
  return !stored.is_complex && (count == 2 || count == 3 || !roles_of_vectors(stored).empty());
}

void show_vectors(Layer& layer, const Volume& stored, VectorStyle style) {
  const bool were_hidden = std::exchange(layer.vectors.style, style) == VectorStyle::none;
  if (!were_hidden || style == VectorStyle::none) return;
  if (layer.source.axes.find('c') == std::string::npos) {
    if (!may_be_vectors(stored)) {
      layer.vectors.style = VectorStyle::none;
      refuse_file(layer.source.path, "{} need two or three components, and it is {}",
                  name_of(style), describe(stored.layout));
    }
    if (stored.layout.components == 1) layer.source.axes = roles_of_vectors(stored);
  }
  // A magnitude needs all of the volume.
  if (stored.storage->is_in_chunks()) return;
  show_derived(layer, Derived::magnitude, 0);
  if (layer.contrast.map == ColourMap::grey) layer.contrast.map = ColourMap::viridis;
}

void show_derived(Layer& layer, Derived derived, std::int64_t component) {
  layer.component = component;
  if (std::exchange(layer.source.derived, derived) == derived) return;
  layer.reinterpretation.reset();
  layer.contrast.window.reset();
  layer.contrast.threshold.reset();
  layer.material = {.preset = layer.material.preset};
}

}  // namespace voxscope
