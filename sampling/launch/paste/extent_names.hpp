// The names that programs give to the size of their data.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace voxscope::paste {

/// `n` is the count of all voxels under a 1D launch, and the side of a square or cube otherwise.
enum class ExtentPart : std::uint8_t { x, y, z, count, n };

/// For "nx", "IMAGE_WIDTH", "p.dims.z" or "len(a)", but not for "TILE_WIDTH".
std::optional<ExtentPart> extent_part_named(std::string_view name);

}  // namespace voxscope::paste
