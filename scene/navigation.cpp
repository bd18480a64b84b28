#include "scene/navigation.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>

namespace voxscope {

void place_crosshair(Scene& scene, const dvec3& position) {
  scene.view.crosshair = to_array(clamp(position, -farthest, farthest));
  scene.probe.coordinate.reset();
}

void show_position(Scene& scene, const Space& space, const dvec3& position) {
  place_crosshair(scene, position);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Stack& stack = space.stack(axis);
    const dvec3 world = space.world(position);
    scene.view.pan[axis] = {};
    if (scene.view.zoom[axis] > 1)
      pan_by(scene.view.pan[axis], {dot(world, stack.right), dot(world, stack.down)});
  }
}

void go_to_slice(Scene& scene, const Space& space, std::size_t axis, double index) {
  const Range range = space.index_range(axis);
  place_crosshair(scene, space.stack(axis).moved_to(space.crosshair(),
                                                    std::clamp(index, range.low, range.high)));
}

void scrub(Scene& scene, const Space& space, std::size_t axis, double slices) {
  if (slices != std::round(slices)) scene.view.between_slices = true;
  go_to_slice(scene, space, axis,
              space.slice_index(axis, space.slice_number(axis, space.shown_index(axis)) + slices));
}

void nudge_crosshair(Scene& scene, const Space& space, int right, int down) {
  const Stack& shown = space.stack(scene.view.axis);
  const std::size_t axis = slice_axes(scene.view.axis)[right != 0 ? 0 : 1];
  const dvec3 heading =
      shown.right * static_cast<double>(right) + shown.down * static_cast<double>(down);
  const Stack& across = space.stack(axis);
  const double sign = dot(space.to_world() * across.step, heading) > 0 ? 1 : -1;
  scrub(scene, space, axis, sign);
}

void zoom_view(ViewSettings& view, std::size_t axis, double factor, const dvec2& anchor,
               double pixel_size) {
  const double zoom = std::clamp(view.zoom[axis] * factor, least_zoom, most_zoom);
  pan_by(view.pan[axis], anchor * pixel_size * (1 - view.zoom[axis] / zoom));
  view.zoom[axis] = zoom;
}

void pan_by(Double2& pan, const dvec2& distance) {
  pan = {std::clamp(pan[0] + distance.x, -farthest, farthest),
         std::clamp(pan[1] + distance.y, -farthest, farthest)};
}

void forget_shapes(Scene& scene) {
  scene.markups.clear();
  scene.rendering.crop.reset();
}

void reset_view(Scene& scene) {
  const ViewSettings fresh;
  scene.view.zoom = fresh.zoom;
  scene.view.pan = fresh.pan;
  scene.view.tilt = fresh.tilt;
  scene.rendering.camera = {.perspective = scene.rendering.camera.perspective};
  // Red, green and blue share a window, which is no adjustment.
  if (scene.layer().blend != Blend::add) scene.layer().contrast.window.reset();
}

Float3 probe_coordinate(const Scene& scene, const Space& space, const Mapping& from_reference,
                        const Sampling& sampling, const std::optional<Float3>& pointer) {
  if (pointer && !scene.probe.pinned) return sampling.map(*pointer);
  if (scene.probe.coordinate) return *scene.probe.coordinate;
  const std::size_t axis = scene.view.axis;
  return sampling.map(to_float3(
      from_reference(space.stack(axis).moved_to(space.crosshair(), space.shown_index(axis)))));
}

}  // namespace voxscope
