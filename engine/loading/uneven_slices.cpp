#include "engine/loading/uneven_slices.hpp"

#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include <algorithm>

#include "scene/markups.hpp"

namespace voxscope {

Scene with_positions_moved(Scene scene, const Grid& from, const Grid& to) {
  const auto moved = [&](const dvec3& position) {
    return clamp(to.position(from.world(position)), -farthest, farthest);
  };
  ViewSettings& view = scene.view;
  if (view.crosshair) view.crosshair = to_array(moved(to_vec(*view.crosshair)));
  move_shapes(scene, moved);
  // A pan counts in voxels of the mean size.
  const double growth = std::cbrt(determinant(from.axes) / determinant(to.axes));
  for (Double2& pan : view.pan) pan = {pan[0] * growth, pan[1] * growth};
  for (double& pan : scene.rendering.camera.pan) pan *= growth;
  return scene;
}

void take_steps_of(const Scan& scan, Volume& volume) {
  Geometry& own = volume.geometry;
  if (are_even(scan.geometry.steps) || !are_even(own.steps)) return;
  if (own.kind <= Geometry::Kind::sized) {
    if (volume.layout.dims == scan.layout.dims) own = scan.geometry;
    return;
  }
  const dvec3 first = scan.geometry.index_at(own.origin());
  for (std::size_t k = 0; k < 3; ++k) {
    const dvec3 way = scan.geometry.index_at(own.origin() + own.column(k)) - first;
    for (std::size_t j = 0; j < 3; ++j) {
      const auto last = static_cast<double>(scan.layout.dims[j] - 1);
      const bool runs_back = way[j] < 0;
      if (scan.geometry.steps[j].is_even() || volume.layout.dims[k] != scan.layout.dims[j] ||
          std::abs(way[j]) < 0.999 * length(way) ||
          std::abs(first[j] - (runs_back ? last : 0)) > 0.01)
        continue;
      own.set_column(k, scan.geometry.column(j) * (runs_back ? -1.0 : 1.0));
      std::vector<double>& centres = own.steps[k].centres = scan.geometry.steps[j].centres;
      if (runs_back) std::ranges::reverse(centres);
      for (double& centre : centres) centre = runs_back ? last - centre : centre;
    }
  }
  if (are_even(own.steps)) return;
  volume.notices.warn(
      Code::geometry,
      "It has as many slices as the scan below, whose steps are uneven, so it is laid slice on "
      "slice.");
}

}  // namespace voxscope
