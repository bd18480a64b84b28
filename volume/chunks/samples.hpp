// Small parts of a volume in chunks, to judge it by. These wait for them.
#pragma once

#include "volume/analysis/statistics.hpp"
#include "volume/volume.hpp"

namespace voxscope {

inline constexpr std::int64_t most_sampled_components = 8;

/// A few slices from the middle of its coarsest level, which a view is likely to show first: of the
/// first frame, and of some components from this one on. It is zeros if they cannot be read.
Volume middle_of(const Volume& volume, std::int64_t first_component, const Progress& progress);

/// From all over its coarsest level, and from the finest around a voxel.
Statistics survey(const VoxelView& view, const Int3& voxel, const Progress& progress);

}  // namespace voxscope
