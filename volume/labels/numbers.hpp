// Values as the numbers of labels: recognizing them, and holding them exactly.
#pragma once

#include "volume/analysis/statistics.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// How many different values a sample has, if they look like labels: whole, not negative, and
/// mostly the same as their neighbours. Otherwise 0. `is_widened`: see Volume::stored_type.
int count_likely_labels(const VoxelView& view, const Statistics& statistics, bool is_widened);

/// Of a view in memory, as integers with no scale. It is copied only if it is not that already. NaN
/// becomes 0. Throws InputError for a value that is not whole, or does not fit in 64 bits.
VoxelView as_integers(const VoxelView& view, Progress& progress);

/// Of any view. What is no label gives 0.
Label label_at(const VoxelView& view, const Int3& voxel);

/// A texel has 32 bits, with or without a sign.
constexpr bool fits_in_texel(Label label) { return label >= INT32_MIN && label <= UINT32_MAX; }
/// A larger label stands there as a hash, which serves only for drawing.
std::uint32_t texel_for(Label label);
/// Those texels for a view from as_integers(), which is returned if a texture can hold it.
VoxelView as_label_texels(const VoxelView& integers, Progress& progress);

}  // namespace voxscope
