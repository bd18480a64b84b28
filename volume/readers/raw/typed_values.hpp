#pragma once

#include "volume/readers/open.hpp"

namespace voxscope {

inline constexpr std::size_t max_typed_text = 1 << 16;

/// A line is a row, and an empty line ends a slice. Arrays as C or NumPy write them read the same:
/// with one component, brackets end rows and slices in place of lines. Throws InputError.
InlineVolume read_typed_values(std::string_view text, DType dtype, std::int64_t components);

}  // namespace voxscope
