#pragma once

#include <string>
#include <vector>

#include "volume/layout.hpp"

namespace voxscope {

/// A legal launch can have 2^73 threads.
__extension__ using Count = unsigned __int128;

/// The most that a member of dim3 holds.
inline constexpr std::int64_t max_dim3 = 0xFFFFFFFF;

/// The defaults are those of every GPU from compute capability 6.0 on.
struct DeviceLimits {
  Int3 max_grid{2147483647, 65535, 65535};
  Int3 max_block{1024, 1024, 64};
  std::int64_t max_threads_per_block = 1024;
  std::string source = "compute capability 6.0 and later";
  std::int64_t memory = 0;  ///< In bytes, of a GPU.
};

inline constexpr std::int64_t warp_size = 32;

struct Launch {
  Int3 grid{1, 1, 1};
  Int3 block{1, 1, 1};

  /// Threads along each axis. For a launch within the limits.
  [[nodiscard]] Int3 span() const {
    return {grid[0] * block[0], grid[1] * block[1], grid[2] * block[2]};
  }
  bool operator==(const Launch&) const = default;
};

/// A launch as the user sets it.
struct LaunchSettings {
  Int3 block{16, 16, 1};
  std::optional<Int3> grid;  ///< Empty: just enough blocks.

  [[nodiscard]] Launch over(const Int3& extent) const;
  bool operator==(const LaunchSettings&) const = default;
};

Count product(const Int3& factors);
std::string count_text(Count count);
/// Exact for any grid and block, refused ones included.
std::string thread_count_text(const Launch& launch);
/// "<<<dim3(4, 4, 1), dim3(16, 16, 1)>>>"
std::string launch_text(const Launch& launch);

/// Every limit broken, with the numbers. CUDA answers any of them with `launch_error`.
std::vector<std::string> launch_problems(const Launch& launch, const DeviceLimits& limits);
inline constexpr std::string_view launch_error =
    "cudaErrorInvalidConfiguration (\"invalid configuration argument\") in CUDA 12, or "
    "cudaErrorInvalidValue (\"invalid argument\") in CUDA 13";
/// Throws InputError with those.
void require_valid(const Launch& launch, const DeviceLimits& limits);

/// The dynamic shared memory that a block may have, unless its kernel has been allowed more.
inline constexpr std::int64_t max_shared_bytes = 49152;
/// With CUDA's error.
std::optional<std::string> shared_memory_problem(std::int64_t bytes);

/// A launch within the limits whose threads reach as far, where that can be done.
Launch nearest_valid(const Launch& launch, const DeviceLimits& limits);

/// Whether a valid launch is so large that it would stall the GPU.
bool is_absurd(const Launch& launch);
/// If it is, the same without the blocks beyond `reach`.
Launch without_absurd_excess(const Launch& launch, const Int3& reach);

}  // namespace voxscope
