#pragma once

#include "base/progress.hpp"
#include "volume/geometry.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

/// How two runs of values differ. NaN equals NaN; NaN or infinity against anything else is a
/// mismatch, which counts as an infinite error but stays out of the other figures.
struct Difference {
  double largest = 0;
  std::int64_t largest_at = 0;  ///< The index of the first mismatch, or else of `largest`.
  double sum_of_squares = 0;
  std::int64_t compared = 0;
  std::int64_t differing = 0;  ///< By more than the tolerance.
  std::int64_t mismatches = 0;
  std::int64_t outside = 0;  ///< Values of the first run that the second has none for.

  void add(double a, double b, std::int64_t index, double tolerance = 0);
  /// `later` must be of higher indices. Returns whether it has the largest error.
  bool merge(const Difference& later);
  [[nodiscard]] double rms() const;
};

/// How the voxels of A are matched with values of B.
struct Matching {
  Affine indices = identity_affine;  ///< From A's even indices to B's.
  Steps3 steps_of_a;
  Steps3 steps_of_b;
  bool takes_nearest = false;  ///< Between B's voxels. Otherwise they are blended linearly.
  double tolerance = 0;

  /// B's index, with its fraction, at a voxel of A.
  [[nodiscard]] Double3 index_in_b(const Int3& voxel) const;
  /// Whether each centre of A falls on one of B.
  [[nodiscard]] bool is_exact() const;
  bool operator==(const Matching&) const = default;
};

/// Of real values, by A's linear index.
Difference compare_volumes(const VoxelView& a, const VoxelView& b, const Matching& matching,
                           Progress& progress);

}  // namespace voxscope
