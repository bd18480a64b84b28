#pragma once

#include "cuda/device.hpp"

namespace voxscope::cuda {

/// A GL texture registered with CUDA.
class GlImage final : public SharedImage {
 public:
  /// Throws BackendError if OpenGL does not run on CUDA's GPU, or registration fails.
  explicit GlImage(unsigned gl_texture);

  /// Lends the texture to CUDA. GL must not touch it while this lives.
  class Mapping {
   public:
    explicit Mapping(GlImage& image);

    [[nodiscard]] cudaSurfaceObject_t surface() const { return surface_.get(); }

   private:
    static void unmap(cudaGraphicsResource_t resource) noexcept;

    Owned<cudaGraphicsResource, unmap> mapped_;
    SurfaceObject surface_;
  };

 private:
  Handle<cudaGraphicsResource, cudaGraphicsUnregisterResource> resource_;
};

}  // namespace voxscope::cuda
