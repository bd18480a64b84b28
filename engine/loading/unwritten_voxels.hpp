#pragma once

#include "base/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// Of a buffer in which some voxels were never written or, in a replay, written more than once.
struct UnwrittenVoxels {
  VoxelView states;  ///< The values of Written.
  /// The other voxels' values in any order, so that the unwritten ones stay out of statistics.
  VoxelView written_values;

  [[nodiscard]] bool holds(const Int3& voxel) const;
};

/// Empty if there are none.
std::optional<UnwrittenVoxels> find_unwritten_voxels(const Volume& volume, const VoxelView& view,
                                                     Progress& progress);

}  // namespace voxscope
