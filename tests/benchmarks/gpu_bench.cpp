// Our GPU paths beside the plainest CUDA that does the same. Prints JSON, in milliseconds.
#include <unistd.h>

#include <functional>

#include "base/stopwatch.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/device.hpp"
#include "cuda/kernels.hpp"
#include "cuda/texture_memory.hpp"
#include "engine/workloads.hpp"
#include "sampling/rays/bricks.hpp"
#include "tests/benchmarks/gpu_baselines.hpp"
#include "volume/readers/open.hpp"
#include "volume/readers/raw/raw_layout.hpp"

namespace voxscope {
namespace {

using cuda::check;

double median_of(int runs, const std::function<double(int)>& time) {
  std::vector<double> times(static_cast<std::size_t>(runs));
  int run = 0;
  for (double& taken : times) taken = time(run++);
  return percentile(times);
}

double kernel_time(const std::function<cudaError_t()>& launch) {
  const cuda::KernelTimer timer;
  timer.start();
  check(launch(), "launching a baseline");
  timer.stop();
  return timer.milliseconds();
}

cuda::TextureMemory plain_upload(const VoxelView& view) {
  const auto side = static_cast<std::size_t>(view.dims()[0]);
  cuda::TextureMemory array(TextureData(view).resource());
  cudaMemcpy3DParms copy = array.copy_into(0, view.dims());
  copy.srcPtr = {const_cast<std::byte*>(view.address({})),
                 static_cast<std::size_t>(view.layout.stride[1]), side, side};
  copy.extent = {side, side, side};
  copy.kind = cudaMemcpyHostToDevice;
  check(cudaMemcpy3D(&copy), "copying");
  check(cudaDeviceSynchronize(), "copying");
  return array;
}

constexpr int width = 3840;
constexpr int height = 2160;

void time_slices(const VoxelView& view) {
  const cuda::TextureMemory array = plain_upload(view);
  const auto job = [&](int frame) { return moving_slice(view, true, width, height, frame); };
  const cuda::TextureObject object = array.make_object(job(0).sampling.descriptor);

  const auto time = [&](const auto& launch) {
    return median_of(41, [&](int frame) {
      return kernel_time([&, slice = job(frame)] { return launch(slice); });
    });
  };
  constexpr std::size_t pixels = std::size_t{width} * height;
  const cuda::DeviceMemory buffer = cuda::allocate(pixels * sizeof(float));
  const double ours = time([&](const SliceJob& slice) {
    return cuda::launch_slice({.object = object.get(), .result_type = ResultType::float32}, slice,
                              static_cast<std::uint32_t*>(buffer.get()), cuda::stream());
  });
  const auto our_pixels = cuda::copy_from_device<std::uint32_t>(buffer.get(), pixels);
  cuda::fill(buffer.get(), 0, pixels * sizeof(float));
  const double bare = time([&](const SliceJob& slice) {
    return baseline::launch_bare_slice(object.get(), slice, static_cast<float*>(buffer.get()),
                                       cuda::stream());
  });
  if (our_pixels != cuda::copy_from_device<std::uint32_t>(buffer.get(), pixels))
    refuse("the bare kernel's output differs from ours");
  fmt::print(R"("slice": {{"voxscope": {}, "bare kernel": {}}})", ours, bare);
}

void time_upload_and_slice(Backend& gpu) {
  const Path path =
      std::filesystem::temp_directory_path() / fmt::format("voxscope-bench-{}.raw", getpid());
  write_file(path, noise_volume(1024, DType::float32).storage->text());
  Progress unwatched;
  // Mapped anew each time, as a file that has just been opened is.
  const auto mapped = [&] {
    return open_volume({.path = path,
                        .raw = RawLayout{.dims = {1024, 1024, 1024}, .dtype = DType::float32}},
                       unwatched)
        .view();
  };
  const auto upload_time = [&](const auto& upload) {
    return median_of(3, [&](int) {
      const VoxelView view = mapped();
      const Stopwatch stopwatch;
      const auto resident = upload(view);
      return stopwatch.milliseconds();
    });
  };
  const double ours =
      upload_time([&](const VoxelView& view) { return gpu.upload(view, unwatched); });
  fmt::print(R"("upload": {{"voxscope": {}, "cudaMemcpy3D": {}}},)", ours,
             upload_time(plain_upload));

  const VoxelView view = mapped();
  remove(path);
  time_slices(view);
}

void time_rays(Backend& gpu, const char* name, const Volume& volume) {
  const VoxelView view = volume.view();
  Progress unwatched;
  const Statistics statistics = Statistics::quick(view);
  const RayJob first = orbiting_rays(volume, statistics, false, 0);
  const auto skip = make_skip_grid(measure_bricks(view, unwatched), first, texel_type(view));
  const auto texture = gpu.upload(view, unwatched);
  const Image pixels = gpu.make_image(1920, 1080);
  const Image depths = gpu.make_image(1920, 1080);
  const auto ours = [&](bool shaded, const std::shared_ptr<const SkipGrid>& grid) {
    return median_of(21, [&](int frame) {
      RayJob job = orbiting_rays(volume, statistics, shaded, frame);
      job.skip = grid;
      return gpu.render(*texture, job, pixels, depths, unwatched).wait();
    });
  };

  const cuda::TextureMemory table(
      {.kind = TextureKind::array_1d, .extent = {transfer_size, 1, 1}, .channels = 4});
  constexpr std::size_t bytes = sizeof(TransferTable);
  check(cudaMemcpy2DToArray(table.copy_into(0, {transfer_size, 1, 1}).dstArray, 0, 0,
                            first.transfer->data(), bytes, bytes, 1, cudaMemcpyHostToDevice),
        "copying a table");
  const cuda::TextureObject transfer = table.make_object({.filter = Filter::linear});
  const cuda::TextureMemory array = plain_upload(view);
  const cuda::TextureObject object = array.make_object(first.rays.sampling.descriptor);
  auto* output = reinterpret_cast<uchar4*>(pixels.pixels.get());
  const double plain = median_of(21, [&](int frame) {
    const RayParameters rays = orbiting_rays(volume, statistics, false, frame).rays;
    return kernel_time([&] {
      return baseline::launch_plain_march(object.get(), transfer.get(), rays, output,
                                          cuda::stream());
    });
  });
  fmt::print(
      R"(, "{}": {{"voxscope": {}, "plain marcher": {}, "voxscope without skipping": {}, "voxscope shaded": {}}})",
      name, ours(false, skip), plain, ours(false, nullptr), ours(true, skip));
}

}  // namespace
}  // namespace voxscope

int main() try {
  using namespace voxscope;
  const std::shared_ptr<Backend> gpu = make_cuda_backend();
  fmt::print("{{");
  time_upload_and_slice(*gpu);
  time_rays(*gpu, "3D, sparse", vessel_volume(512));
  time_rays(*gpu, "3D, dense", fog_volume(512));
  fmt::print("}}\n");
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
