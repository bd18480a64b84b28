#include "app/scene/scene.hpp"

#include "sampling/coverage.hpp"

namespace voxscope {

KernelShape VolumeLaunch::shape(const Int3& extent) const {
  return {.extent = extent,
          .launch = launch.over(extent_to_cover(extent, loop)),
          .loop = loop,
          .guarded = guarded};
}

void Scene::set_address(const std::array<Address, 3>& address) {
  if (sampler.address == Sampler{}.address && address != sampler.address) view.show_outside = true;
  sampler.address = address;
}

Scene scene_for(const Source& source) {
  Scene scene{.source = source, .sampler = {.filter = Filter::linear}};
  if (source.is_file()) return scene;
  scene.view.show_outside = true;
  scene.contrast.map = ColourMap::viridis;
  scene.sampler.normalized = true;
  if (source.path == Source{}.path) {
    // Mirror is the mode that every other setting visibly departs from.
    scene.sampler.address.fill(Address::mirror);
    scene.contrast.map = ColourMap::plasma;
  } else {
    scene.sampler.filter = Filter::point;
  }
  return scene;
}

}  // namespace voxscope
