// Times the calls that the window's views make.
#include "app/cli/subject.hpp"
#include "base/stopwatch.hpp"
#include "cpu/cpu_backend.hpp"
#include "engine/workloads.hpp"
#include "sampling/rays/bricks.hpp"
#include "scene/files/json_fields.hpp"

namespace voxscope {
namespace {

struct BenchOptions : VolumeOptions {
  bool json = false;
};

constexpr std::int64_t side = 512;

void time_slices(Backend& backend, DType dtype, Json& report) {
  const VoxelView view = noise_volume(side, dtype).view();
  Progress unwatched;
  const Stopwatch uploading;
  const std::unique_ptr<Texture> texture = backend.upload(view, unwatched);
  if (backend.is_gpu()) report["upload_ms"][name_of(dtype)] = uploading.milliseconds();
  const Image image = backend.make_image(1920, 1080);
  for (const bool oblique : {false, true}) {
    std::vector<double> times(41);
    int frame = 0;
    for (double& time : times)
      time =
          backend
              .slice(*texture, moving_slice(view, oblique, 1920, 1080, frame++), image, unwatched)
              .wait();
    report["slice_ms"][fmt::format("{}/{}", name_of(dtype), oblique ? "oblique" : "axial")] =
        percentile(times);
  }
}

/// From the jobs to the colours.
void time_layers(Backend& backend, Json& report) {
  const std::vector<Volume> volumes = three_layers(side / 2);
  Progress unwatched;
  std::vector<Textures> textures;
  for (const Volume& volume : volumes) {
    const std::shared_ptr<const Texture> texture = backend.upload(volume.view(), unwatched);
    textures.push_back({.cpu = texture,
                        .gpu = backend.is_gpu() ? texture : nullptr,
                        .health = std::make_shared<GpuHealth>()});
  }
  const std::shared_ptr<Backend> cpu =
      backend.is_gpu() ? make_cpu_backend() : backend.shared_from_this();
  std::vector<double> times(41);
  for (int frame = 0; double& time : times) {
    const PictureJob job = moving_layers(volumes, textures, frame++);
    const Stopwatch stopwatch;
    draw_picture(job, *cpu, {}, unwatched);
    time = stopwatch.milliseconds();
  }
  report["layers_ms"]["three/oblique"] = percentile(times);
}

void time_rays(Backend& backend, const std::string& name, const Volume& volume, bool shaded,
               int frames, Json& report) {
  const VoxelView view = volume.view();
  Progress unwatched;
  const std::unique_ptr<Texture> texture = backend.upload(view, unwatched);
  const Statistics statistics = Statistics::quick(view);
  const auto skip =
      make_skip_grid(measure_bricks(view, unwatched),
                     orbiting_rays(volume, statistics, shaded, 0).layers[0], texel_type(view));
  const Image image = backend.make_image(1920, 1080);
  const Image depths = backend.make_image(1920, 1080);
  std::vector<double> times;
  for (int frame = 0; frame < frames; ++frame) {
    RayJob job = orbiting_rays(volume, statistics, shaded, frame);
    job.layers[0].skip = skip;
    times.push_back(
        backend.render(std::array<const Texture*, 1>{texture.get()}, job, image, depths, unwatched)
            .wait());
  }
  report["render_ms"][name] = percentile(times);
}

int run_bench(const BenchOptions& options) {
  Scheduler scheduler;
  Backends backends(options.backend, scheduler);
  backends.wait();
  Backend& backend = backends.best();
  Json report{{"backend", backend.is_gpu() ? "cuda" : "cpu"}, {"device", backend.device()}};
  for (const DType dtype : {DType::uint16, DType::float32}) time_slices(backend, dtype, report);
  time_layers(backend, report);
  time_rays(backend, "sparse/shaded", vessel_volume(side), true, backend.is_gpu() ? 21 : 3, report);
  // Two cores take many seconds for one such frame.
  if (backend.is_gpu()) time_rays(backend, "dense/unshaded", fog_volume(side), false, 21, report);
  if (options.json) {
    fmt::print("{}\n", report.dump(2));
    return 0;
  }
  fmt::print("{}: 512³ voxels (256³ for layers), 1920×1080 pixels, medians\n", backend.device());
  for (const auto& [group, times] : report.items()) {
    if (!times.is_object()) continue;
    for (const auto& [name, time] : times.items()) {
      fmt::print("  {:<8}{:<18}{:9.3f} ms\n", group.substr(0, group.find('_')), name,
                 time.get<double>());
    }
  }
  return 0;
}

}  // namespace

void declare_bench(CommandSetup& add) {
  auto& options = add.runs<BenchOptions>(run_bench);
  add.flag("--json", options.json, "Print JSON");
}

}  // namespace voxscope
