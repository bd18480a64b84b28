#pragma once

#include "cuda/device.hpp"

namespace voxscope::cuda {

/// A GL texture registered with CUDA.
class GlImage final : public SharedImage {
 public:
  /// Throws BackendError if OpenGL does not run on CUDA's GPU, or registration fails.
  explicit GlImage(unsigned gl_texture);

  [[nodiscard]] cudaGraphicsResource_t resource() const { return resource_.get(); }

 private:
  Handle<cudaGraphicsResource, cudaGraphicsUnregisterResource> resource_;
};

/// Queues the copies, ahead of whatever OpenGL does next. The images must outlive them.
void copy_into_gl(std::span<const Handover> images);

}  // namespace voxscope::cuda
