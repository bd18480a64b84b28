// Finding a voxel by its real value, in a volume that is in memory. For any thread.
#pragma once

#include "base/progress.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

/// The lowest linear index, from `begin` on, of a NaN or an infinity.
std::optional<std::int64_t> find_not_finite(const VoxelView& view, std::int64_t begin,
                                            Progress& progress);

/// The same for a value.
std::optional<std::int64_t> find_value(const VoxelView& view, double value, Progress& progress);

}  // namespace voxscope
