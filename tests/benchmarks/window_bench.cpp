// Drives the real window from inside, and prints JSON.
//   voxscope_window_bench latency   from a changed control to a drawn frame, 1024³ float32
//   voxscope_window_bench drag      3D pictures a second during a drag, on the CPU
//   voxscope_window_bench soak [N]  memory after N random changes, resizes and reloads
//   voxscope_window_bench vessels FILE   saves the sparse volume, for other tools to render
#include <GLFW/glfw3.h>
#include <glad/glad.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "app/application.hpp"
#include "app/engine/workloads.hpp"
#include "app/scene/navigation.hpp"
#include "app/ui/controls.hpp"
#include "volume/system.hpp"
#include "volume/text.hpp"
#include "volume/workers/serve.hpp"

namespace voxscope {
namespace {

/// The window on a volume that has been written to a temporary file.
class Bench {
 public:
  Bench(const Volume& volume, Options options) {
    write_file(path_, volume.storage->text());
    options.source = {.path = path_,
                      .raw = RawLayout{.dims = volume.layout.dims, .dtype = volume.layout.dtype}};
    app.emplace(options);
    settle();
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() { unlink(path_.c_str()); }

  void frame() {
    glfwPollEvents();
    app->draw_frame();
    glfwSwapBuffers(app->window().handle());
  }
  void settle() {
    for (frame(); !app->is_settled();) frame();
  }
  Scene& scene() { return app->context().scene; }

  std::optional<Application> app;

 private:
  Path path_ =
      std::filesystem::temp_directory_path() / fmt::format("voxscope-bench-{}.raw", getpid());
};

std::string shown(Bench& bench, std::string_view control) {
  ui::set_reporting(true);
  bench.frame();
  ui::set_reporting(false);
  for (const std::string_view line : words(ui::control_report(), "\n")) {
    if (words(line, "\t")[0] == control) return std::string(words(line, "\t").back());
  }
  return "";
}

void latency(int width) {
  Bench bench(noise_volume(1024, DType::float32), {.size = std::array{width, width * 9 / 16}});
  Scene& scene = bench.scene();
  scene.view.tilt = {20, 30, 0};
  std::vector<double> times;
  std::vector<double> before_gl;

  for (int round = 0; round < 1020; ++round) {
    const Stopwatch stopwatch;
    if (round % 4 == 0) scene.sampler.filter = next_value(scene.sampler.filter);
    if (round % 4 == 1) scene.sampler.address[0] = next_value(scene.sampler.address[0]);
    if (round % 4 >= 2)
      go_to_slice(scene, bench.app->context().workspace.space(), 2, 300 + round * 0.5);
    bench.app->draw_frame();
    before_gl.push_back(stopwatch.milliseconds());
    glFinish();
    if (round >= 20) times.push_back(stopwatch.milliseconds());
    glfwSwapBuffers(bench.app->window().handle());
    glFinish();
    // Asking the display server something waits until it, too, is done with the swap.
    glfwGetWindowPos(bench.app->window().handle(), nullptr, nullptr);
  }
  const SliceJob job = bench.app->context().readings.job.value_or(SliceJob{});
  fmt::print(
      R"({{"median_ms": {:.3f}, "p99_ms": {:.3f}, "before_gl_ms": {:.3f}, "view": "{}x{}", "backend": "{}"}})"
      "\n",
      percentile(times), percentile(times, 0.99), percentile(before_gl), job.width, job.height,
      shown(bench, "status.backend"));
}

void drag() {
  Bench bench(vessel_volume(512), {.backend = BackendChoice::cpu,
                                   .arrangement = Arrangement::volume,
                                   .size = std::array{1920, 1080}});
  const int before = std::stoi(shown(bench, "view.3d.images"));
  const Stopwatch stopwatch;
  while (stopwatch.milliseconds() < 5000) {
    bench.scene().rendering.camera.yaw = stopwatch.milliseconds() / 40;
    bench.frame();
    glfwWaitEventsTimeout(0.05);
  }
  fmt::print(R"({{"pictures_a_second": {:.1f}, "opengl": "{}"}})"
             "\n",
             1000 * (std::stoi(shown(bench, "view.3d.images")) - before) / stopwatch.milliseconds(),
             Window::gl_renderer());
}

void change_at_random(Bench& bench, std::mt19937& random) {
  Scene& scene = bench.scene();
  Context& context = bench.app->context();
  const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  const auto step = [](auto& value) { value = next_value(value); };
  switch (below(20)) {
    case 0: return step(scene.sampler.filter);
    case 1: return step(scene.sampler.address[random() % 3]);
    case 2: return step(scene.sampler.interpolation);
    case 3: return step(scene.view.arrangement);
    case 4: return step(scene.comparison.mode);
    case 5: return step(scene.rendering.mode);
    case 6: return step(scene.contrast.map);
    case 7: return step(scene.volume_launch.loop);
    case 8: scene.sampler.normalized = below(2) == 0; return;
    case 9: scene.sampler.border = below(1000) / 999.0; return;
    case 10: scene.slice_launch.block = {below(40), below(40), 1}; return;
    case 11:
      scene.volume_launch = {.enabled = below(4) == 0,
                             .launch = {.block = {below(20), below(20), below(5)}},
                             .guarded = below(2) == 0};
      return;
    case 12: scene.view.tilt[random() % 3] = below(90); return;
    case 13: scene.view.zoom[random() % 3] = 0.5 + below(20); return;
    case 14: scene.view.axis = random() % 3; return;
    case 15:
      return glfwSetWindowSize(bench.app->window().handle(), 480 + below(560), 320 + below(200));
    case 16: return context.workspace.reload();
    case 17:
      return context.reveal(
          std::array{"layout", "code", "launch", "rendering", "view", "sampler"}[random() % 6]);
    default: return scrub(scene, context.workspace.space(), scene.view.axis, below(9) - 4);
  }
}

std::string memory_in_use(Bench& bench, const Scene& plain) {
  bench.settle();
  bench.scene() = plain;
  bench.app->context().workspace.reload();
  glfwSetWindowSize(bench.app->window().handle(), 800, 500);
  for (int i = 0; i < 10; ++i) bench.settle();
  int gl_objects = 0;
  for (GLuint name = 1; name < 200'000; ++name)
    gl_objects += glIsTexture(name) + glIsFramebuffer(name) + glIsBuffer(name);
  malloc_trim(0);
  std::array<std::int64_t, 2> pages{};
  std::ifstream("/proc/self/statm") >> pages[0] >> pages[1];
  const auto files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  return fmt::format(
      R"({{"heap_kb": {}, "resident_kb": {}, "gl_objects": {}, "files": {}, "gpu_free_kb": {}}})",
      mallinfo2().uordblks >> 10, pages[1] * page_size() >> 10, gl_objects, files,
      bench.app->context().workspace.backends().best().free_memory().value_or(0) >> 10);
}

void soak(int changes) {
  Bench bench(vessel_volume(48), {.size = std::array{800, 500}});
  const Scene plain = bench.scene();
  std::mt19937 random(1);
  // The first round fills what is made once: shaders, glyphs and thread pools.
  for (int round = 0; round <= 5; ++round) {
    for (int i = 0; i < changes / 5; ++i) {
      change_at_random(bench, random);
      // Swaps are slow on a virtual display, and a few are enough.
      if (i % 8 == 0) {
        bench.frame();
      } else {
        bench.app->draw_frame();
      }
    }
    fmt::print("{}{}", round == 0 ? "[" : ",\n ", memory_in_use(bench, plain));
    static_cast<void>(std::fflush(stdout));
  }
  fmt::print("]\n");
}

}  // namespace
}  // namespace voxscope

int main(int argc, char** argv) try {
  voxscope::serve_if_worker(argc, argv);
  // The temporary file is not to show up among the user's recent ones.
  unsetenv("XDG_CONFIG_HOME");
  unsetenv("HOME");
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "latency") {
    voxscope::latency(argc > 2 ? std::stoi(argv[2]) : 3840);
  } else if (mode == "drag") {
    voxscope::drag();
  } else if (mode == "vessels" && argc > 2) {
    voxscope::write_file(argv[2], voxscope::vessel_volume(512).storage->text());
  } else if (mode == "soak") {
    voxscope::soak(argc > 2 ? std::stoi(argv[2]) : 10'000);
  } else {
    std::puts(
        "usage: voxscope_window_bench latency [WIDTH] | drag | soak [CHANGES] | vessels FILE");
    return 2;
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
