// How well two segments agree. For any thread.
#pragma once

#include <functional>

#include "base/progress.hpp"
#include "volume/analysis/voxel_set.hpp"
#include "volume/geometry.hpp"

namespace voxscope {

struct Score {
  std::int64_t against_voxels = 0;
  double dice = 0;
  double iou = 0;
  /// The larger of the two directed 95th percentiles between surface voxels. NaN if one is empty.
  double hausdorff95 = NAN;
  Int3 worst{};  ///< The surface voxel that is farthest from the other surface.
};

/// Both are of one volume, and not both are empty. `world_of` gives a voxel's centre.
Score score_of(const VoxelSet& segment, const VoxelSet& against,
               const std::function<dvec3(const Int3&)>& world_of, Progress& progress);

}  // namespace voxscope
