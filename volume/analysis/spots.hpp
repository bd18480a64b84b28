#pragma once

#include "volume/analysis/statistics.hpp"

namespace voxscope {

/// A value that nearly all bright spots stay below, if the `bulk` of the values is mere noise and
/// there are such spots: too few to be in the bulk, but unlike faulty voxels, more than one wide.
std::optional<double> top_of_spots(std::span<const VoxelView> frames, const Range& bulk,
                                   double highest, Progress& progress);

}  // namespace voxscope
