// The levels of a mipmap, from level 1 on. A 2D mipmap of a volume has one for each slice.
#pragma once

#include "base/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// With every frame and component.
inline constexpr std::int64_t max_mipmapped_values = std::int64_t{1} << 31;

/// Each voxel is the mean of those that it covers in the level before, rounded to its type. The
/// first `axes` axes are halved. Throws InputError past the limit above.
std::vector<Volume> build_mipmaps(const Volume& volume, unsigned axes, Progress& progress);

/// Reads them with the volume's axes. Throws InputError for one that does not fit its level.
std::vector<Volume> read_mipmaps(const Volume& volume, unsigned axes,
                                 std::span<const std::string> paths, Progress& progress);

}  // namespace voxscope
