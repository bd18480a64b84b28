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

/// A stream whose work goes ahead of a long kernel's.
Stream make_urgent_stream();

/// Maps the GL textures, copies the images into them, and waits for that.
void copy_into_gl(std::span<const Handover> images, cudaStream_t stream);

}  // namespace voxscope::cuda
