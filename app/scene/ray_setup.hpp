// From the scene's 3D settings to a RayJob.
#pragma once

#include "app/scene/space.hpp"

namespace voxscope {

/// A camera that looks at the volume through an image of `size` pixels.
class Projection {
 public:
  Projection(const Space& space, const Camera& camera, const dvec2& size);

  [[nodiscard]] dvec2 pixel_at(const dvec3& position) const;
  /// Along the line of sight, from the volume's centre.
  [[nodiscard]] double depth_of(const dvec3& position) const;
  /// In the world, at the volume's centre.
  [[nodiscard]] double pixel_size() const { return pixel_size_; }
  /// Sets the size, the rays and the voxel's size.
  void aim(RayParameters& rays) const;

 private:
  Space space_;
  dvec2 size_;
  dvec3 right_{};
  dvec3 down_{};
  dvec3 forward_{};
  dvec3 target_{};
  double radius_ = 1;
  double pixel_size_ = 1;
  bool perspective_;
};

/// The parts of a job that do not depend on where the rays go, but on their step and voxel size.
void set_appearance(RayJob& job, const Rendering& rendering, const VoxelView& view,
                    const Statistics& statistics);

/// The window's 3D view, without its skip grid.
RayJob make_ray_job(const Scene& scene, const Space& space, const VoxelView& view,
                    const Statistics& statistics, const dvec2& size);

/// Along a storage axis, one pixel a voxel column, with voxels as cubes.
RayJob axis_ray_job(const Scene& scene, std::size_t axis, const VoxelView& view,
                    const Statistics& statistics);

/// The same rays, fewer by `coarseness` along each side.
RayJob coarsened(RayJob job, double coarseness);

TransferFunction transfer_of(const Rendering& rendering, const Statistics& statistics);

}  // namespace voxscope
