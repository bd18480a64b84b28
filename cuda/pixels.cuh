// For kernels that have a thread for each pixel.
#pragma once

#include "cuda/kernels.hpp"

namespace voxscope::cuda {

inline dim3 to_dim3(const Int3& sizes) {
  return {static_cast<unsigned>(sizes[0]), static_cast<unsigned>(sizes[1]),
          static_cast<unsigned>(sizes[2])};
}

inline dim3 blocks_for(int width, int height, dim3 block) {
  return to_dim3({divide_up(width, block.x), divide_up(height, block.y), 1});
}

/// The thread's pixel; false if it lies outside the image.
__device__ inline bool my_pixel(int width, int height, int& column, int& row) {
  column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  return column < width && row < height;
}

/// With a streaming store, so that the image does not push texels out of the cache.
__device__ inline void put(std::uint32_t* image, int width, int column, int row,
                           std::uint32_t pixel) {
  __stcs(&image[std::int64_t{row} * width + column], pixel);
}

}  // namespace voxscope::cuda
