// The commands that examine this machine.
#include "app/cli/subject.hpp"
#include "app/ui/toolkit.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "render/screen.hpp"
#include "replay/replayer.hpp"
#include "sampling/explain/verify.hpp"
#include "scene/files/documents.hpp"

namespace voxscope {
namespace {

struct VerifyOptions : VolumeOptions {
  std::int64_t samples = 120'000'000;
  std::optional<std::uint64_t> seed;
};

/// Prints what OpenGL is here, and returns how CUDA's images would reach it.
std::string examine_display(Backend* gpu) {
  try {
    const ui::Toolkit toolkit;
    const std::unique_ptr<Screen> screen = desktop().open({{64, 64}, 1, false});
    fmt::print("OpenGL   {}\n", screen->renderer());
    const std::unique_ptr<Surface> surface = screen->make_surface(16, 16);
    if (gpu != nullptr) gpu->share(surface->gl_texture().value());
    return "with CUDA-GL interop";
  } catch (const BackendError& error) {
    return fmt::format("with images copied through the host: {}", error.what());
  } catch (const InputError& error) {
    fmt::print("OpenGL   {}\n", error.what());
    return "for commands and for a browser (--serve); whether a window gets interop cannot be told "
           "without a display";
  }
}

void examine_replay() {
  const Progress unwatched;
  replay::Replayer replayer;
  try {
    const replay::Machine machine = replayer.machine(unwatched);
    fmt::print("Replay   on {}, for code built for sm_{}\nTracing  {}\n", machine.gpu,
               machine.architecture,
               machine.why_no_tracing.empty() ? "with NVIDIA's Sanitizer API"
                                              : "not available: " + machine.why_no_tracing);
  } catch (const InputError& error) {
    return fmt::print("Replay   not available: {}\n", error.what());
  }
  try {
    const replay::CompileAnswer answer =
        replayer.compile({.source = "__global__ void empty() {}", .path = "doctor.cu"}, unwatched);
    fmt::print("Compiler {}\n", answer.code.empty()
                                    ? fmt::format("not available: {}", trimmed(answer.log))
                                    : "NVRTC");
  } catch (const InputError& error) {
    fmt::print("Compiler not available: {}\n", error.what());
  }
}

void draw_progress(double fraction, int& drawn) {
  constexpr int width = 40;
  const bool redraws = errors_go_to_a_terminal();
  const int filled = static_cast<int>(fraction * width);
  if (filled < drawn + (redraws ? 1 : width / 10)) return;
  drawn = filled;
  print_error(fmt::format("{}[{:<{}}] {:3.0f}%{}", redraws ? "\r" : "",
                          std::string(static_cast<std::size_t>(filled), '#'), width, 100 * fraction,
                          redraws && filled < width ? "" : "\n"));
}

int run_doctor(const VolumeOptions& options) {
  Scheduler scheduler;
  Backends backends(
      options.backend == BackendChoice::cpu ? BackendChoice::cpu : BackendChoice::automatic,
      scheduler);
  backends.wait();
  const std::shared_ptr<Backend> gpu = backends.gpu();
  fmt::print("voxscope {}\nCPU      {}\nCUDA     {}\n", VOXSCOPE_VERSION, backends.cpu().device(),
             gpu ? gpu->device() : "not available: " + backends.why_no_gpu());
  for (const std::string& line : backends.best().details()) fmt::print("         {}\n", line);
  const DeviceLimits limits = backends.best().limits();
  fmt::print("Limits   from {}\n         texture {}, grid {}, block {} and {} threads\n",
             limits.source, dims_text(largest_extent(Resource{.extent = {INT32_MAX, 1, 1}})),
             dims_text(limits.max_grid), dims_text(limits.max_block), limits.max_threads_per_block);
  if (options.backend != BackendChoice::cpu) examine_replay();
  const std::string route = examine_display(gpu.get());
  fmt::print("Settings {}\nPath     {}\n", preferences_path().string(),
             gpu ? "CUDA back end, " + route : "CPU back end: " + backends.why_no_gpu());
  return gpu || options.backend != BackendChoice::cuda ? 0 : exit_refused;
}

int run_verify(const VerifyOptions& options) {
  Scheduler scheduler;
  Backends backends(options.backend, scheduler);
  backends.wait();
  if (!backends.gpu() && options.backend != BackendChoice::cpu) {
    refuse(
        "there is no GPU to compare the model with: {}. With --backend cpu, it is compared with "
        "the SIMD code",
        backends.why_no_gpu());
  }
  const std::uint64_t seed = options.seed.value_or(std::random_device()());
  int drawn = 0;
  const Verdict verdict = verify(backends.best(), options.samples, seed,
                                 [&](double fraction) { draw_progress(fraction, drawn); });
  fmt::print("{}, seed {}: {} of {} samples in {} configurations differ from the model\n",
             backends.best().device(), seed, counted(verdict.mismatches), counted(verdict.samples),
             counted(verdict.configurations));
  if (!verdict.smallest) return 0;
  for (const auto& [kind, count] : verdict.mismatches_by_kind)
    fmt::print("  {:<14}{}\n", name_of(kind), counted(count));
  fmt::print("\nThe smallest failing case:\n{}", mismatch_text(*verdict.smallest));
  return exit_refused;
}

}  // namespace

void declare_doctor(CommandSetup& add) { add.runs<VolumeOptions>(run_doctor); }

void declare_verify(CommandSetup& add) {
  auto& options = add.runs<VerifyOptions>(run_verify);
  add.value("--samples", "N", options.samples, between<std::int64_t>(1, 10'000'000'000),
            "At least this many");
  add.value("--seed", "N", options.seed, read_number<std::uint64_t>, "To repeat a run");
}

}  // namespace voxscope
