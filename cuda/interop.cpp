// clang-format off
#include <glad/glad.h>
#include <cuda_gl_interop.h>
// clang-format on

#include "cuda/interop.hpp"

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

}  // namespace

GlImage::GlImage(unsigned gl_texture) {
  if (!gl_runs_on_our_gpu()) throw BackendError("OpenGL does not run on CUDA's GPU", false);
  cudaGraphicsResource_t resource = nullptr;
  check(cudaGraphicsGLRegisterImage(&resource, gl_texture, GL_TEXTURE_2D,
                                    cudaGraphicsRegisterFlagsSurfaceLoadStore),
        "registering a GL texture");
  resource_.reset(resource);
}

GlImage::Mapping::Mapping(GlImage& image) {
  cudaGraphicsResource_t resource = image.resource_.get();
  check(cudaGraphicsMapResources(1, &resource, stream()), "mapping a GL texture");
  mapped_.reset(resource);
  cudaArray_t array = nullptr;
  check(cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0), "mapping a GL texture");
  const cudaResourceDesc description = resource_of(array);
  cudaSurfaceObject_t surface = 0;
  check(cudaCreateSurfaceObject(&surface, &description), "creating a surface object");
  surface_ = SurfaceObject(surface);
}

void GlImage::Mapping::unmap(cudaGraphicsResource_t resource) noexcept {
  check_release(cudaGraphicsUnmapResources(1, &resource, stream()));
}

}  // namespace voxscope::cuda
