#pragma once

#include <mutex>

#include "cuda/texture_memory.hpp"

namespace voxscope::cuda {

class Pieces;

/// Fills textures from several threads, each through pinned memory of its own. One copy from
/// pageable memory is held to what a single thread of the driver can stage.
class Uploader {
 public:
  void upload(const TextureData& data, const TextureMemory& memory, Progress& progress);

 private:
  void send(const Pieces& pieces, Progress& progress);

  std::mutex mutex_;
  /// Kept between uploads, since pinning memory takes longer than filling it.
  std::vector<PinnedMemory> staging_;
};

}  // namespace voxscope::cuda
