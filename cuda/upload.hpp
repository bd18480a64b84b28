#pragma once

#include <mutex>

#include "cuda/device.hpp"

namespace voxscope::cuda {

/// Fills cudaArrays from several threads, each through pinned memory of its own. One copy from
/// pageable memory is held to what a single thread of the driver can stage.
class Uploader {
 public:
  void upload(const VoxelView& view, cudaArray_t array, Progress& progress);

 private:
  std::mutex mutex_;
  /// Kept between uploads, since pinning memory takes longer than filling it.
  std::vector<PinnedMemory> staging_;
};

}  // namespace voxscope::cuda
