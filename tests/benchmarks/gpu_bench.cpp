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
#include "scene/ray_setup.hpp"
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
  const auto skip =
      make_skip_grid(measure_bricks(view, unwatched), first.layers[0], texel_type(view));
  const auto texture = gpu.upload(view, unwatched);
  const Image pixels = gpu.make_image(1920, 1080);
  const Image depths = gpu.make_image(1920, 1080);
  const auto ours = [&](bool shaded, const std::shared_ptr<const SkipGrid>& grid) {
    return median_of(21, [&](int frame) {
      RayJob job = orbiting_rays(volume, statistics, shaded, frame);
      job.layers[0].skip = grid;
      return gpu
          .render(std::array<const Texture*, 1>{texture.get()}, job, pixels, depths, unwatched)
          .wait();
    });
  };

  const cuda::TextureMemory table(
      {.kind = TextureKind::array_1d, .extent = {transfer_size, 1, 1}, .channels = 4});
  constexpr std::size_t bytes = sizeof(TransferTable);
  check(cudaMemcpy2DToArray(table.copy_into(0, {transfer_size, 1, 1}).dstArray, 0, 0,
                            first.layers[0].transfer->data(), bytes, bytes, 1,
                            cudaMemcpyHostToDevice),
        "copying a table");
  const cuda::TextureObject transfer = table.make_object({.filter = Filter::linear});
  const cuda::TextureMemory array = plain_upload(view);
  const cuda::TextureObject object = array.make_object(first.layers[0].look.sampling.descriptor);
  auto* output = reinterpret_cast<uchar4*>(pixels.pixels.get());
  const double plain = median_of(21, [&](int frame) {
    const RayJob job = orbiting_rays(volume, statistics, false, frame);
    return kernel_time([&] {
      return baseline::launch_plain_march(object.get(), transfer.get(), job.rays,
                                          job.layers[0].look, output, cuda::stream());
    });
  });
  fmt::print(
      R"(, "{}": {{"voxscope": {}, "plain marcher": {}, "voxscope without skipping": {}, "voxscope shaded": {}}})",
      name, ours(false, skip), plain, ours(false, nullptr), ours(true, skip));
}

/// With the window's defaults, shadows included. The first layer sets the view.
double time_layers(Backend& gpu, const std::vector<std::pair<Volume, Layer>>& given) {
  Progress unwatched;
  Scene scene{.layers = {}, .rendering = {.camera = {.zoom = 1.3}}};
  std::vector<LayerInView> layers;
  std::vector<BrickRanges> bricks;
  std::vector<std::unique_ptr<Texture>> owners;
  std::vector<const Texture*> textures;
  const Grid grid = grid_of(given[0].first);
  for (auto [volume, layer] : given) {
    const VoxelView view = volume.view();
    layer.sampler.filter = Filter::linear;
    scene.layers.push_back(layer);
    layers.push_back(
        {layer,
         {.view = view,
          .statistics = std::make_shared<Statistics>(Statistics::quick(view)),
          .from_reference = place(grid_of(volume), grid, Alignment::stretch).from_reference,
          .is_labels = layer.is_labels},
         layer.material.opacity.value_or(1)});
    bricks.push_back(measure_bricks(view, unwatched));
    textures.push_back(owners.emplace_back(gpu.upload(view, unwatched)).get());
  }
  const Image pixels = gpu.make_image(1920, 1080);
  const Image depths = gpu.make_image(1920, 1080);
  std::vector<std::shared_ptr<const SkipGrid>> grids;
  return median_of(21, [&](int frame) {
    scene.rendering.camera.yaw = 28.0 + 7 * frame;
    RayJob job = make_ray_job(scene, layers, Space(grid, scene.view), {1920, 1080});
    for (std::size_t i = 0; i < layers.size(); ++i) {
      if (grids.size() == i)
        grids.push_back(
            make_skip_grid(bricks[i], job.layers[i], texel_type(layers[i].values.view)));
      job.layers[i].skip = grids[i];
    }
    return gpu.render(textures, job, pixels, depths, unwatched).wait();
  });
}

void time_defaults(Backend& gpu) {
  const std::array dense{dense_volume(512, 0), dense_volume(512, 1), dense_volume(512, 2)};
  const Volume fog = fog_volume(512);
  const std::vector<Volume> mixed = three_layers(512);
  const Layer glass{.material = {.opacity = 0.5}};
  const Layer map{.contrast = {.map = ColourMap::cold_hot, .threshold = 3},
                  .material = {.preset = TransferPreset::colour_map}};
  const Layer channel{.blend = Blend::add,
                      .contrast = {.map = ColourMap::tint},
                      .material = {.preset = TransferPreset::colour_map}};
  const Layer faint{.material = {.transfer = TransferFunction{{40, 0}, {60, 0.004}}}};
  const std::vector<std::pair<std::string, std::vector<std::pair<Volume, Layer>>>> rows{
      {"dense", {{dense[0], {}}}},
      {"three dense layers", {{dense[0], glass}, {dense[1], {}}, {dense[2], {}}}},
      {"three dense channels", {{dense[0], channel}, {dense[1], channel}, {dense[2], channel}}},
      {"a scan, a map and labels",
       {{mixed[0], glass},
        {mixed[1], map},
        {mixed[2], {.is_labels = true, .material = {.opacity = 0.5}}}}},
      {"fog", {{fog, faint}}},
      {"three fogs", {{fog, faint}, {fog, faint}, {fog, faint}}}};
  for (const auto& [name, layers] : rows)
    fmt::print(R"(, "3D with shadows, {}": {{"voxscope": {}}})", name, time_layers(gpu, layers));
}

}  // namespace
}  // namespace voxscope

int main() try {
  using namespace voxscope;
  const std::shared_ptr<Backend> gpu = make_cuda_backend();
  fmt::print("{{");
  time_upload_and_slice(*gpu);
  time_rays(*gpu, "3D, sparse", vessel_volume(512));
  time_rays(*gpu, "3D, fog", fog_volume(512));
  time_defaults(*gpu);
  fmt::print("}}\n");
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
