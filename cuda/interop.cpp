#include "cuda/interop.hpp"

#include <cuda_gl_interop.h>

namespace voxscope::cuda {
namespace {

bool gl_runs_on_our_gpu() {
  int ours = 0;
  check(cudaGetDevice(&ours), "asking for the device");
  unsigned count = 0;
  int theirs = -1;
  // This fails when the context is not NVIDIA's, which is an answer too.
  if (cudaGLGetDevices(&count, &theirs, 1, cudaGLDeviceListAll) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    return false;
  }
  return count > 0 && theirs == ours;
}

/// Lends GL textures to CUDA. GL must not touch them while this lives.
class MappedImages : Immovable {
 public:
  explicit MappedImages(std::vector<cudaGraphicsResource_t> resources)
      : resources_(std::move(resources)) {
    check(cudaGraphicsMapResources(count(), resources_.data(), stream_), "mapping a GL texture");
  }
  ~MappedImages() {
    check_release(cudaGraphicsUnmapResources(count(), resources_.data(), stream_));
  }

 private:
  [[nodiscard]] int count() const { return static_cast<int>(resources_.size()); }

  std::vector<cudaGraphicsResource_t> resources_;
  cudaStream_t stream_ = stream();
};

}  // namespace

GlImage::GlImage(unsigned gl_texture) {
  if (!gl_runs_on_our_gpu()) throw BackendError("OpenGL does not run on CUDA's GPU", false);
  cudaGraphicsResource_t resource = nullptr;
  check(cudaGraphicsGLRegisterImage(&resource, gl_texture, GL_TEXTURE_2D,
                                    cudaGraphicsRegisterFlagsWriteDiscard),
        "registering a GL texture");
  resource_.reset(resource);
}

void copy_into_gl(std::span<const Handover> images) {
  std::vector<cudaGraphicsResource_t> resources;
  for (const Handover& handover : images)
    resources.push_back(dynamic_cast<GlImage&>(*handover.target).resource());
  const MappedImages mapping(resources);
  for (std::size_t i = 0; i < images.size(); ++i) {
    const Image& image = images[i].image;
    cudaArray_t array = nullptr;
    check(cudaGraphicsSubResourceGetMappedArray(&array, resources[i], 0, 0),
          "mapping a GL texture");
    const std::size_t row = sizeof(std::uint32_t) * static_cast<std::size_t>(image.width);
    check(cudaMemcpy2DToArrayAsync(array, 0, 0, image.pixels.get(), row, row,
                                   static_cast<std::size_t>(image.height), cudaMemcpyDeviceToDevice,
                                   stream()),
          "copying into a GL texture");
  }
}

}  // namespace voxscope::cuda
