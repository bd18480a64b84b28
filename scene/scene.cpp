#include "scene/scene.hpp"

#include "sampling/launch/coverage.hpp"

namespace voxscope {

KernelShape VolumeLaunch::shape(const Int3& volume) const {
  const Int3 size = extent.value_or(volume);
  return {.extent = size,
          .launch = launch.over(extent_to_cover(size, loop, launch.block)),
          .loop = loop,
          .guarded = guarded,
          .shared_bytes = shared_bytes};
}

bool Scene::is_split() const {
  return std::any_of(layers.begin() + 1, layers.end(),
                     [](const Layer& it) { return it.visible && it.blend == Blend::split; });
}

void Scene::set_address(const std::array<Address, 3>& address) {
  Sampler& sampler = layer().sampler;
  if (sampler.address == Sampler{}.address && address != sampler.address) view.show_outside = true;
  sampler.address = address;
}

std::array<int, 2> FigureSettings::pixels() const {
  const auto dots = [this](double length) {
    return std::max(1, static_cast<int>(std::lround(length / 25.4 * dpi.value_or(usual_dpi))));
  };
  return millimetres ? std::array{dots((*millimetres)[0]), dots((*millimetres)[1])} : size;
}

Scene scene_for(const Source& source) {
  Scene scene{.layers = {{.source = source, .sampler = {.filter = Filter::linear}}}};
  Layer& layer = scene.layer();
  if (source.is_users_own()) return scene;
  scene.view.show_outside = true;
  layer.contrast.map = ColourMap::viridis;
  layer.sampler.normalized = true;
  if (source.path == Source{}.path) {
    // Mirror is the mode that every other setting visibly departs from.
    layer.sampler.address.fill(Address::mirror);
    layer.contrast.map = ColourMap::plasma;
  } else {
    layer.sampler.filter = Filter::point;
  }
  return scene;
}

}  // namespace voxscope
