#include "engine/shown.hpp"

namespace voxscope {

Space Shown::space(const Scene& scene) const {
  Space space(reference(scene).grid, scene.view);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (i != scene.reference && scene.layers[i].visible)
      space.include(layers[i].grid.dims, layers[i].from_reference.inverse());
  }
  return space;
}

}  // namespace voxscope
