// From the scene's 3D settings to a RayJob.
#pragma once

#include "sampling/texture_data.hpp"
#include "scene/space.hpp"

namespace voxscope {

/// What it takes to sample a layer, besides its settings.
struct LayerValues {
  VoxelView view;
  TextureData texture = view;
  std::shared_ptr<const Statistics> statistics;
  Mapping from_reference;
  bool is_labels = false;
  std::shared_ptr<const LabelColours> label_colours;
  std::uint32_t first_overlap = 0;  ///< As in LabelFilter, like the next.
  std::uint32_t palette = 0;
};

/// The layer's own, for the texture that it has at present. Labels are never interpolated.
Sampler sampler_of(const Layer& layer, const LayerValues& values);
LabelFilter label_filter(const Layer& layer, const LayerValues& values);

/// A camera that looks at the volume through an image of `size` pixels.
class Projection {
 public:
  Projection(const Space& space, const Camera& camera, const dvec2& size);

  [[nodiscard]] dvec2 pixel_at(const dvec3& position) const;
  /// Along the line of sight, from the volume's centre.
  [[nodiscard]] double depth_of(const dvec3& position) const;
  /// The position in the middle of the view, at the depth of the volume's centre.
  [[nodiscard]] dvec3 target() const { return space_.position(target_); }
  /// In the world, at the volume's centre.
  [[nodiscard]] double pixel_size() const { return pixel_size_; }
  /// With only their size, starts and directions set.
  [[nodiscard]] RayParameters rays() const;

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

/// The layer, in grey if its colours are automatic and it shares the 3D view.
Layer among_others(const Scene& scene, Layer layer);

struct LayerInView {
  Layer layer;
  LayerValues values;
  double opacity = 1;
};

/// The window's 3D view, without skip grids.
RayJob make_ray_job(const Scene& scene, std::span<const LayerInView> layers, const Space& space,
                    const dvec2& size);

/// Along a storage axis, one pixel a voxel column, with voxels as cubes.
RayJob axis_ray_job(const Rendering& rendering, const Layer& layer, const LayerValues& values,
                    std::size_t axis);

}  // namespace voxscope
