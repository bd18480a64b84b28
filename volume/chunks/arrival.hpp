#pragma once

#include <cstdint>

namespace voxscope {

/// Whether the values of some voxels have been read. A later one is worse.
enum class Arrival : std::uint8_t { there, pending, failed };

}  // namespace voxscope
