// OME-Zarr's coordinate transformations, as far as they are affine.
#pragma once

#include "volume/readers/zarr/nodes.hpp"

namespace voxscope::zarr {

/// From an array's indices to the world, where a voxel's centre is at its index.
struct Transform {
  explicit Transform(std::size_t rank);

  /// Follows it with one, or with a list of them. Throws InputError for one that is not affine.
  void apply(const Json& transformation);

  [[nodiscard]] double scale(std::size_t axis) const { return rows[axis][axis]; }
  [[nodiscard]] double translation(std::size_t axis) const { return rows[axis].back(); }

  /// For each axis of the world: a factor for each index, and last an offset.
  std::vector<std::vector<double>> rows;
  bool has_scale = false;
};

}  // namespace voxscope::zarr
