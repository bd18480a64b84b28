#include "cuda/cuda_backend.hpp"

#include "base/stopwatch.hpp"
#include "cuda/cuda_texture.hpp"
#include "cuda/device_voxels.hpp"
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

const CudaTexture& own(const Texture& texture) { return dynamic_cast<const CudaTexture&>(texture); }

/// `launch()` queues one kernel. What is `in_use` is kept until that has ended.
KernelRun run_timed(std::string_view attempt, const auto& launch, auto... in_use) {
  struct Queued {
    std::tuple<decltype(in_use)...> resources;
    KernelTimer timer;  // Last, so that it waits before they go.
  };
  const auto queued = std::make_shared<Queued>(std::tuple(std::move(in_use)...));
  queued->timer.start();
  check(launch(), attempt);
  queued->timer.stop();
  return KernelRun([queued] { return queued->timer.milliseconds(); });
}

class CudaBackend final : public Backend {
 public:
  CudaBackend() : Backend(allocate) {
    check(cudaDriverGetVersion(&driver_), "asking for the driver's version");
    if (const auto problem = driver_problem(driver_, CUDART_VERSION))
      throw BackendError(*problem, true);
    const cudaError_t status = cudaSetDevice(0);
    if (status == cudaErrorNoDevice) throw BackendError("no NVIDIA GPU", true);
    check(status, "starting CUDA");
    check(cudaGetDeviceProperties(&properties_, 0), "asking about the GPU");
    // Loads a kernel, so that a GPU this build has no code for shows up here and not in a frame.
    int blocks = 0;
    const cudaError_t loaded =
        plain_copy_occupancy({.result_type = ResultType::float32}, warp_size, 0, &blocks);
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
            .source = device(),
            .memory = static_cast<std::int64_t>(properties_.totalGlobalMem)};
  }

  [[nodiscard]] std::optional<std::int64_t> free_memory() const override { return free_bytes(); }

  [[nodiscard]] std::int64_t pitch_for(std::int64_t row_bytes) const override {
    cudaPitchedPtr pitched{};
    check(cudaMalloc3D(&pitched, {static_cast<std::size_t>(row_bytes), 2, 2}),
          "asking for a pitch");
    const DeviceMemory owner(pitched.ptr);
    return static_cast<std::int64_t>(pitched.pitch);
  }

  std::unique_ptr<Texture> upload(const TextureData& data, Progress& progress) override {
    const Resource resource = data.resource();
    if (const auto problem = resource_problem(resource)) throw BackendError(*problem, false);
    const std::int64_t bytes =
        voxel_count(resource.extent) * size_of(resource.type) * resource.channels;
    if (bytes > free_bytes()) {
      throw BackendError(
          fmt::format("too little GPU memory: the volume needs {} MiB, and {} are free",
                      bytes >> 20, free_bytes() >> 20),
          false);
    }
    TextureMemory memory(resource, data.pitch);
    uploader_.upload(data, memory, progress);
    return std::make_unique<CudaTexture>(shared_from_this(), std::move(memory), data);
  }

  std::vector<std::uint32_t> download(const Image& image) override {
    return copy_from_device<std::uint32_t>(image.pixels.get(), image.size());
  }

  std::vector<Results> sample(const Texture& texture, const Descriptor& descriptor,
                              std::span<const Arguments> calls) override {
    if (calls.empty()) return {};
    const auto bound = own(texture).bind(descriptor);
    const auto arguments = on_device(calls);
    const auto results = room_for<std::uint32_t>(4 * calls.size());
    check(launch_sample(*bound, arguments.get(), calls.size(), results.get(), stream()),
          "launching the sample kernel");
    return copy_from_device<Results>(results.get(), calls.size());
  }

  KernelRun slice(const Texture& texture, const SliceJob& job, const Image& values,
                  Progress& progress) override {
    progress.check();
    const auto bound = own(texture).bind(job.sampling.descriptor);
    static_assert(unwritten_pixel == 0xFFFFFFFF);
    if (!job.covers_image()) fill(values.pixels.get(), 0xFF, values.size() * sizeof(std::uint32_t));
    return run_timed(
        "launching the slice kernel",
        [&] { return launch_slice(*bound, job, values.pixels.get(), stream()); }, bound);
  }

  KernelRun render(std::span<const Texture* const> textures, const RayJob& job, const Image& pixels,
                   const Image& depths, Progress& progress) override {
    progress.check();
    std::vector<DeviceRayLayer> layers;
    std::vector<std::shared_ptr<const void>> in_use;
    for (const RayLayer& layer : job.layers) {
      const CudaTexture& texture = own(*textures[layers.size()]);
      const auto object = texture.bind(layer.look.sampling.descriptor);
      BoundRayLayer bound = bind_ray_layer(layer);
      const auto transfer =
          on_device(std::span(bound.transfer, layer.transfer ? transfer_size : 0));
      const SkipCopy skip = texture.copy_of(layer.skip, [this](const SkipGrid& grid) {
        return SkipCopy{on_device(std::span(grid.distance)), on_device(std::span(grid.highest))};
      });
      bound.transfer = transfer.get();
      bound.distance = skip.distance.get();
      bound.highest = skip.highest.get();
      in_use.insert(in_use.end(), {object, transfer, skip.distance, skip.highest,
                                   move_to_device(bound.label_colours)});
      layers.push_back({bound, {*object, layer.look.sampling.call}});
    }
    const auto list = layers.size() > 1 ? on_device<DeviceRayLayer>(layers) : nullptr;
    return run_timed(
        "launching the ray kernel",
        [&] {
          return launch_rays(job.rays, layers, list.get(),
                             {pixels.pixels.get(), depths.pixels.get()}, stream());
        },
        std::move(in_use), list);
  }

  KernelRun blend(const BlendJob& job, std::span<const LayerImages> layers,
                  const Image& colours) override {
    std::vector<BoundLayer> bound = bind_layers(job, layers);
    std::vector<std::shared_ptr<LabelColour>> tables;
    tables.reserve(bound.size());
    for (BoundLayer& layer : bound) tables.push_back(move_to_device(layer.label_colours));
    const auto list = on_device<BoundLayer>(bound);
    return run_timed(
        "launching the blend kernel",
        [&] {
          return launch_blend(job.settings, list.get(), static_cast<int>(bound.size()),
                              colours.pixels.get(), stream());
        },
        std::move(tables), list);
  }

  CopyResult copy(const Texture& texture, const CopyJob& job, Progress& /*progress*/) override {
    const auto bound = own(texture).bind(job.sampling.descriptor);
    const auto voxels = static_cast<std::size_t>(voxel_count(job.shape.extent));
    const auto zeroed = [](std::size_t bytes) {
      DeviceMemory memory = allocate(bytes);
      fill(memory.get(), 0, bytes);
      return memory;
    };
    const DeviceMemory marks = zeroed(voxels * sizeof(std::uint64_t));
    const DeviceMemory writes = zeroed(voxels * sizeof(std::uint32_t));
    const DeviceMemory dropped = zeroed(sizeof(std::uint64_t));
    const CopyCounters counters{.marks = static_cast<std::uint64_t*>(marks.get()),
                                .writes = static_cast<std::uint32_t*>(writes.get()),
                                .dropped = static_cast<std::uint64_t*>(dropped.get())};
    check(launch_counted_copy(*bound, job, counters, stream()), "launching the copy kernel");
    return {.marks = copy_from_device<std::uint64_t>(counters.marks, voxels),
            .writes = copy_from_device<std::uint32_t>(counters.writes, voxels),
            .dropped = copy_from_device<std::uint64_t>(counters.dropped, 1)[0]};
  }

  std::optional<KernelTiming> time_copy(const Texture& texture, const CopyJob& job) override {
    const auto bound = own(texture).bind(job.sampling.descriptor);
    const DeviceMemory buffer =
        allocate(static_cast<std::size_t>(voxel_count(job.shape.extent)) * sizeof(float));
    std::vector<double> times;
    for (const Stopwatch spent;
         times.size() < 2 || (times.size() < 7 && spent.milliseconds() < 20);) {
      times.push_back(run_timed("launching the copy kernel", [&] {
                        return launch_plain_copy(*bound, job, static_cast<float*>(buffer.get()),
                                                 stream());
                      }).wait());
    }
    times.erase(times.begin());  // The first run loads the kernel and fills the caches.

    const std::int64_t threads = voxel_count(job.shape.launch.block);
    int blocks = 0;
    check(plain_copy_occupancy(*bound, static_cast<int>(threads),
                               static_cast<std::size_t>(job.shape.shared_bytes), &blocks),
          "asking for the occupancy");
    const std::int64_t resident = blocks * divide_up(threads, warp_size) * warp_size;
    return KernelTiming{
        .milliseconds = percentile(times),
        .occupancy = static_cast<double>(resident) / properties_.maxThreadsPerMultiProcessor};
  }

  std::unique_ptr<ImportedMemory> import_memory(int file, std::int64_t size) override {
    return cuda::import_memory(shared_from_this(), file, size);
  }

  std::unique_ptr<SharedImage> share(unsigned gl_texture) override {
    return std::make_unique<GlImage>(gl_texture);
  }

  void expect_work() override {
    if (!scratch_) scratch_ = room_for<std::byte>(1);
    fill(scratch_.get(), 0, 1);
  }

  void hand_over(std::span<const Handover> images) override {
    synchronize("copying into a GL texture");
    handed_over_.clear();
    for (const Handover& handover : images) handed_over_.push_back(handover.image);
    copy_into_gl(images);
  }

 private:
  /// Null for no values.
  template <class T>
  std::shared_ptr<T> on_device(std::span<const T> values) {
    if (values.empty()) return nullptr;
    std::shared_ptr<T> copy = room_for<T>(values.size());
    copy_to_device(copy.get(), std::as_bytes(values));
    return copy;
  }

  /// Points the table at a copy, which lives as long as the result.
  std::shared_ptr<LabelColour> move_to_device(LabelColourTable& table) {
    auto copy = on_device(std::span(table.entries, static_cast<std::size_t>(table.count)));
    table.entries = copy.get();
    return copy;
  }

  static std::int64_t free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    return static_cast<std::int64_t>(free);
  }

  int driver_ = 0;
  cudaDeviceProp properties_{};
  Uploader uploader_;
  std::shared_ptr<std::byte> scratch_;
  std::vector<Image> handed_over_;  ///< Their copies into OpenGL may still be running.
};

}  // namespace
}  // namespace cuda

std::shared_ptr<Backend> make_cuda_backend() { return std::make_shared<cuda::CudaBackend>(); }

}  // namespace voxscope
