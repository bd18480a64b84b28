#pragma once

#include "base/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// Of a captured buffer in which some voxels still hold the marker.
struct UnwrittenVoxels {
  VoxelView states;  ///< The values of Written.
  /// The other voxels' values in any order, so that the marker stays out of statistics.
  VoxelView written_values;

  [[nodiscard]] bool holds(const Int3& voxel) const;
};

/// Empty if there are none.
std::optional<UnwrittenVoxels> find_unwritten_voxels(const VoxelView& view, Progress& progress);

}  // namespace voxscope
