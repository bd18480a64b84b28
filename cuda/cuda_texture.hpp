#pragma once

#include <list>
#include <mutex>

#include "cuda/kernels.hpp"
#include "cuda/texture_memory.hpp"

namespace voxscope::cuda {

/// A SkipGrid's tables on the GPU.
struct SkipCopy {
  std::shared_ptr<std::uint8_t> distance;
  std::shared_ptr<float> highest;
};

/// A texture's memory, and what has been made for it lately.
class CudaTexture final : public Texture {
 public:
  CudaTexture(std::shared_ptr<Backend> backend, TextureMemory memory, const TextureData& data)
      : Texture(std::move(backend)),
        memory_(std::move(memory)),
        resource_(data.resource()),
        channel_(data.channel) {}

  /// The texture object lives at least as long as the result.
  [[nodiscard]] std::shared_ptr<const BoundTexture> bind(const Descriptor& descriptor) const;

  /// Calls `upload` unless the grid is null, or the same as the last time.
  SkipCopy copy_of(const std::shared_ptr<const SkipGrid>& grid,
                   const std::function<SkipCopy(const SkipGrid&)>& upload) const;

 private:
  struct Object {
    Descriptor descriptor;
    TextureObject owner;
    BoundTexture bound;
  };

  TextureMemory memory_;
  Resource resource_;
  int channel_;
  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<Object>> objects_;
  mutable std::pair<std::shared_ptr<const SkipGrid>, SkipCopy> skip_;
};

}  // namespace voxscope::cuda
