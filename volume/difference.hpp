#pragma once

#include <span>

#include "volume/progress.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

/// How two runs of values differ. NaN equals NaN; NaN or infinity against anything else is a
/// mismatch, which counts as an infinite error but stays out of the other figures.
struct Difference {
  double largest = 0;
  std::int64_t largest_at = 0;  ///< The index of the first mismatch, or else of `largest`.
  double sum_of_squares = 0;
  std::int64_t compared = 0;
  std::int64_t differing = 0;
  std::int64_t mismatches = 0;

  void add(double a, double b, std::int64_t index);
  /// `later` must be of higher indices.
  void merge(const Difference& later);
  [[nodiscard]] double rms() const;
};

/// Of real values, by linear index. Throws InputError unless the dimensions agree.
Difference compare_volumes(const VoxelView& a, const VoxelView& b, Progress& progress);

}  // namespace voxscope
