#include "cuda/cuda_backend.hpp"

#include "cuda/cuda_texture.hpp"
#include "cuda/driver_check.hpp"
#include "cuda/interop.hpp"
#include "cuda/kernels.hpp"
#include "cuda/upload.hpp"

namespace voxscope {
namespace cuda {
namespace {

bool means_missing_code(cudaError_t status) {
  return status == cudaErrorUnsupportedPtxVersion || status == cudaErrorNoKernelImageForDevice ||
         status == cudaErrorJitCompilerNotFound || status == cudaErrorJitCompilationDisabled;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend() {
    check(cudaDriverGetVersion(&driver_), "asking for the driver's version");
    if (const auto problem = driver_problem(driver_, CUDART_VERSION))
      throw BackendError(*problem, true);
    const cudaError_t status = cudaSetDevice(0);
    if (status == cudaErrorNoDevice) throw BackendError("no NVIDIA GPU", true);
    check(status, "starting CUDA");
    check(cudaGetDeviceProperties(&properties_, 0), "asking about the GPU");
    // Loads a kernel, so that a GPU this build has no code for shows up here and not in a frame.
    int blocks = 0;
    const cudaError_t loaded = plain_copy_occupancy(ResultType::float32, warp_size, &blocks);
    if (means_missing_code(loaded)) {
      throw BackendError(
          missing_code_problem(cudaGetErrorName(loaded), properties_.major, properties_.minor),
          true);
    }
    check(loaded, "loading kernels");
  }

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string device() const override { return &properties_.name[0]; }

  [[nodiscard]] std::vector<std::string> details() const override {
    return {fmt::format("compute capability {}.{}, {} multiprocessors", properties_.major,
                        properties_.minor, properties_.multiProcessorCount),
            fmt::format("driver for CUDA {}, runtime {}", cuda_version_text(driver_),
                        cuda_version_text(CUDART_VERSION)),
            fmt::format("{} of {} MiB free", free_bytes() >> 20, properties_.totalGlobalMem >> 20)};
  }

  [[nodiscard]] DeviceLimits limits() const override {
    const auto triple = [](const int* sizes) { return Int3{sizes[0], sizes[1], sizes[2]}; };
    return {.max_grid = triple(&properties_.maxGridSize[0]),
            .max_block = triple(&properties_.maxThreadsDim[0]),
            .max_threads_per_block = properties_.maxThreadsPerBlock,
            .max_texture = triple(&properties_.maxTexture3D[0]),
            .source = device()};
  }

  [[nodiscard]] std::optional<std::int64_t> free_memory() const override { return free_bytes(); }

  [[nodiscard]] std::int64_t pitch_for(std::int64_t row_bytes) const override {
    cudaPitchedPtr pitched{};
    check(cudaMalloc3D(&pitched, {static_cast<std::size_t>(row_bytes), 2, 2}),
          "asking for a pitch");
    const DeviceMemory owner(pitched.ptr);
    return static_cast<std::int64_t>(pitched.pitch);
  }

  std::unique_ptr<Texture> upload(const VoxelView& view, Progress& progress) override {
    if (const auto problem = texture_size_problem(view.dims(), limits()))
      throw BackendError(*problem, false);
    const TexelType type = texel_type(view);
    const std::int64_t bytes = voxel_count(view.dims()) * size_of(type);
    if (bytes > free_bytes()) {
      throw BackendError(
          fmt::format("too little GPU memory: the volume needs {} MiB, and {} are free",
                      bytes >> 20, free_bytes() >> 20),
          false);
    }
    Array array = allocate_array(view.dims(), type);
    uploader_.upload(view, array.get(), progress);
    return make_texture(std::move(array), type, properties_.maxThreadsPerMultiProcessor);
  }

  std::unique_ptr<SharedImage> share(unsigned gl_texture) override {
    return std::make_unique<GlImage>(gl_texture);
  }

 private:
  static std::int64_t free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    return static_cast<std::int64_t>(free);
  }

  int driver_ = 0;
  cudaDeviceProp properties_{};
  Uploader uploader_;
};

}  // namespace
}  // namespace cuda

std::shared_ptr<Backend> make_cuda_backend() { return std::make_shared<cuda::CudaBackend>(); }

}  // namespace voxscope
