// Finding a voxel by its real value. A volume in chunks is read slab by slab. For any thread.
#pragma once

#include "base/progress.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

enum class NotFinite : std::uint8_t { nan, infinity };

/// The lowest linear index, from `begin` on. These throw InputError.
std::optional<std::int64_t> find_not_finite(const VoxelView& view, NotFinite wanted,
                                            std::int64_t begin, Progress& progress);
std::optional<std::int64_t> find_value(const VoxelView& view, double value, Progress& progress);
/// Of a NaN or an infinity where `earlier`, which has the same size, is finite.
std::optional<std::int64_t> find_newly_not_finite(const VoxelView& view, const VoxelView& earlier,
                                                  Progress& progress);

}  // namespace voxscope
