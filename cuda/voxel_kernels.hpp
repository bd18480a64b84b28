// Kernels over voxels that lie in device memory. Each function queues one, and returns what
// cudaGetLastError says of it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <limits>

#include "volume/layout.hpp"

namespace voxscope::cuda {

/// The layout is little-endian and aligned, and not of float128.
struct DeviceVoxels {
  const std::byte* bytes;
  Layout layout;
};

/// Minimum, maximum and sum leave out NaN and infinities.
struct Tally {
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  double sum = 0;
  std::int64_t nan_count = 0;
  std::int64_t inf_count = 0;

  [[nodiscard]] constexpr Tally merged(const Tally& other) const {
    return {other.min < min ? other.min : min, other.max > max ? other.max : max, sum + other.sum,
            nan_count + other.nan_count, inf_count + other.inf_count};
  }
};

inline constexpr int tally_count = 1024;

/// Each of the tallies is of some of the rows.
cudaError_t launch_tally(const DeviceVoxels& voxels, Tally* tallies, cudaStream_t stream);
cudaError_t launch_gather(const DeviceVoxels& voxels, const std::int64_t* byte_offsets,
                          std::size_t count, double* values, cudaStream_t stream);
/// Writes one channel of packed texels, whose first value is at `out`. Wide floats are narrowed as
/// VoxelView::texel_exponent says.
cudaError_t launch_pack(const DeviceVoxels& voxels, int texel_exponent, int channels,
                        std::byte* out, cudaStream_t stream);
cudaError_t launch_widen_bfloat16(const std::uint16_t* halves, std::int64_t count,
                                  std::uint32_t* floats, cudaStream_t stream);

}  // namespace voxscope::cuda
