// Drives the real window from inside, and prints JSON.
//   voxscope_window_bench latency [WIDTH]   from a changed control to a drawn frame, 1024³ float32
//   voxscope_window_bench layers [WIDTH]    the same for three layers in four views
//   voxscope_window_bench replay CAPTURE FILE.cu   the same for a replay, and a saved source
//   voxscope_window_bench events OUT.vxcap   opening, scrolling and searching 100,000 events
//   voxscope_window_bench play      frames a second of a 256³ float32 series
//   voxscope_window_bench input     the longest frame while slow work goes on, on the CPU
//   voxscope_window_bench busy      the same while a GPU casts slow rays and uploads
//   voxscope_window_bench drag      3D pictures a second during a drag, on the CPU
//   voxscope_window_bench soak [N]  memory after N random changes, resizes and reloads
//   voxscope_window_bench vessels FILE   saves the sparse volume, for other tools to render
#include <GLFW/glfw3.h>
#include <glad/glad.h>
#include <unistd.h>

#include <random>

#include "app/application.hpp"
#include "app/ui/controls.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "engine/workloads.hpp"
#include "replay/replayer.hpp"
#include "scene/comparison.hpp"
#include "scene/layer_edits.hpp"
#include "scene/navigation.hpp"
#include "tests/benchmarks/made_up_training.hpp"
#include "tests/support/heap.hpp"
#include "volume/workers/serve.hpp"

namespace voxscope {
namespace {

Path scratch_folder() {
  return std::filesystem::temp_directory_path() / fmt::format("voxscope-bench-{}", getpid());
}

/// The window on volumes that have been written to temporary files.
class Bench : Immovable {
 public:
  Bench(const std::vector<Volume>& volumes, std::array<int, 2> size,
        const VolumeOptions& given = {}) {
    WindowOptions options{{given}};
    options.size = size;
    create_directories(folder_);
    for (const Volume& volume : volumes) {
      const Layout& layout = volume.layout;
      const Path path = folder_ / fmt::format("{}.raw", options.sources.size());
      write_file(path, volume.storage ? volume.storage->text() : "", {}, Durability::cached);
      resize_file(path, static_cast<std::uintmax_t>(span_bytes(layout)));
      options.sources.push_back(
          {.path = path,
           .raw = RawLayout{.dims = layout.dims, .dtype = layout.dtype, .frames = layout.frames}});
    }
    app.emplace(options, desktop());
    settle();
    for (Layer& layer : scene().layers) layer.placement.alignment = Alignment::stretch;
    settle();
  }
  explicit Bench(const WindowOptions& options) {
    app.emplace(options, desktop());
    settle();
  }
  ~Bench() {
    app.reset();
    std::error_code ignored;
    remove_all(folder_, ignored);
  }

  void frame() {
    glfwPollEvents();
    app->draw_frame();
    app->screen().show_frame();
  }
  void settle() {
    for (frame(); !app->is_settled();) frame();
  }
  Engine& engine() { return app->session().engine; }
  Scene& scene() { return engine().scene(); }
  Space space() { return engine().shown().space(scene()); }

  std::optional<Application> app;

 private:
  Path folder_ = scratch_folder();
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

/// `change(round)` moves a control. The time runs until every view shows that in full.
void time_changes(Bench& bench, const std::function<void(int)>& change) {
  std::vector<double> times;
  std::vector<double> before_gl;
  for (int round = 0; round < 1020; ++round) {
    const Stopwatch stopwatch;
    change(round);
    do {
      bench.app->draw_frame();
    } while (!bench.app->views().is_final());
    before_gl.push_back(stopwatch.milliseconds());
    glFinish();
    if (round >= 20) times.push_back(stopwatch.milliseconds());
    bench.app->screen().show_frame();
    glFinish();
    // Asking the display server something waits until it, too, is done with the swap.
    glfwGetWindowPos(glfwGetCurrentContext(), nullptr, nullptr);
  }
  const SliceJob job = bench.app->views().readings().job.value_or(SliceJob{});
  fmt::print(
      R"({{"median_ms": {:.3f}, "p99_ms": {:.3f}, "before_gl_ms": {:.3f}, "view": "{}x{}", "backend": "{}"}})"
      "\n",
      percentile(times), percentile(times, 0.99), percentile(before_gl), job.width, job.height,
      shown(bench, "status.backend"));
}

void change_sampler_or_slice(Bench& bench, int round, double index) {
  Sampler& sampler = bench.scene().layer().sampler;
  if (round % 4 == 0) sampler.filter = next_value(sampler.filter);
  if (round % 4 == 1) sampler.address[0] = next_value(sampler.address[0]);
  if (round % 4 >= 2) go_to_slice(bench.scene(), bench.space(), 2, index);
}

void replay_launch(const std::string& path, const Path& source) {
  WindowOptions options{{{.sources = {{.path = path}}}}};
  options.may_run_code = true;
  options.size = {1920, 1080};
  Bench bench(options);
  Session& session = bench.app->session();
  if (session.capture() == nullptr || !session.capture()->choose_replayable())
    refuse("it has no launch to replay");
  bench.settle();
  LiveReplay& live = *session.replay();
  const auto time_to_picture = [&](const std::function<void()>& change) {
    const auto shown_volume = [&] { return bench.engine().shown().layers[0].data->recipe.stored; };
    const auto before = shown_volume();
    const Stopwatch stopwatch;
    change();
    while (shown_volume() == before || !session.replayed_layer() ||
           !bench.app->views().is_final()) {
      bench.app->draw_frame();
      glFinish();
      if (stopwatch.milliseconds() > 10'000) refuse("no picture came within 10 s");
      if (live.result() && !live.result()->problem.empty()) refuse("{}", live.result()->problem);
    }
    const double time = stopwatch.milliseconds();
    // With no swap, which a virtual display is slow at.
    for (; !bench.app->is_settled(); glFinish()) {
      bench.app->draw_frame();
      if (stopwatch.milliseconds() > 20'000) refuse("it did not come to rest within 20 s");
    }
    return time;
  };
  const auto measure = [&](std::string_view name, std::size_t rounds, const auto& change) {
    std::vector<double> times(rounds);
    for (double& time : times) time = time_to_picture(change);
    fmt::print(R"({{"change": "{}", "median_ms": {:.2f}, "p90_ms": {:.2f}, "backend": "{}"}})"
               "\n",
               name, percentile(times), percentile(times, 0.9), shown(bench, "status.backend"));
    static_cast<void>(std::fflush(stdout));
  };
  measure("first replay", 1, [&] { live.start(); });
  measure("filter", 15, [&] { live.sampler()->filter = next_value(live.sampler()->filter); });
  measure("first source", 1, [&] { live.edits.source = source; });
  measure("save", 3, [&] {
    write_file(source, std::string(map_file(source)->text()) + "\n", {}, Durability::cached);
  });
}

/// Leaves the long capture at `path`, so that `report` and `diff` can be timed on it.
void events(const Path& path) {
  for (const int steps : {5, 5000}) {
    write_made_up_training(path, steps);
    const Stopwatch opening;
    WindowOptions options{{{.sources = {{.path = path}}}}};
    options.size = {1280, 720};
    Bench bench(options);
    const double opened = opening.milliseconds();
    EventRows& list = bench.app->session().capture()->list;
    list.toggle(0);
    std::vector<double> frames(200);
    for (double& time : frames) {
      ImGui::GetIO().AddMousePosEvent(150, 400);
      ImGui::GetIO().AddMouseWheelEvent(0, steps > 5 ? 40 : 0);
      const Stopwatch stopwatch;
      bench.app->draw_frame();
      glFinish();
      time = stopwatch.milliseconds();
    }
    const Stopwatch searching;
    list.search("layer7");
    fmt::print(R"({{"steps": {}, "open_ms": {:.0f}, "frame_ms": {:.1f}, "search_ms": {:.1f}}})"
               "\n",
               steps, opened, percentile(frames), searching.milliseconds());
  }
}

void latency(int width) {
  Bench bench({noise_volume(1024, DType::float32)}, {width, width * 9 / 16});
  bench.scene().view.tilt = {20, 30, 0};
  time_changes(bench, [&](int round) { change_sampler_or_slice(bench, round, 300 + round * 0.5); });
}

void layers(int width) {
  Bench bench(three_layers(256), {width, width * 9 / 16});
  Scene& scene = bench.scene();
  if (!scene.layers.at(2).is_labels || !scene.view.shows_3d())
    refuse("it is not the scene that was meant");
  // Each layer is chosen in turn, and each change of slice moves all three.
  time_changes(bench, [&](int round) {
    scene.chosen = static_cast<std::size_t>(round / 4 % 3);
    change_sampler_or_slice(bench, round, 60 + round % 131);
    if (round % 4 >= 2) place_crosshair(scene, dvec3(60.5 + round % 131));
  });
}

void play() {
  Volume series = noise_volume(1024, DType::float32);
  series.layout = packed_layout({256, 256, 256}, DType::float32, 64);
  Bench bench({series}, {1920, 1080});
  bench.scene().view.play_rate = 1000;
  bench.app->session().state.playing = true;
  std::int64_t steps = 0;
  std::int64_t by_cpu = 0;
  const Stopwatch stopwatch;
  while (stopwatch.milliseconds() < 5000) {
    const std::int64_t before = bench.scene().frame;
    bench.frame();
    steps += bench.scene().frame == before ? 0 : 1;
    by_cpu += bench.app->views().readings().is_on_gpu ? 0 : 1;
  }
  fmt::print(R"({{"frames_a_second": {:.1f}, "drawn_by_the_cpu": {}}})"
             "\n",
             1000 * static_cast<double>(steps) / stopwatch.milliseconds(), by_cpu);
}

/// Makes a change every quarter of a second for four, and returns the longest frame.
double longest_frame(Bench& bench, const std::function<void(int)>& change) {
  double longest = 0;
  for (int round = 0; round < 16; ++round) {
    change(round);
    for (const Stopwatch since_change; since_change.milliseconds() < 250;
         glfwWaitEventsTimeout(0.05)) {
      const Stopwatch stopwatch;
      bench.frame();
      longest = std::max(longest, stopwatch.milliseconds());
    }
  }
  return longest;
}

void input() {
  const std::array size{1280, 720};
  const VolumeOptions options{.backend = BackendChoice::cpu};
  std::optional<Bench> bench(std::in_place, std::vector{noise_volume(512, DType::uint16)}, size,
                             options);
  const auto step = [&](int /*round*/) {
    scrub(bench->scene(), bench->space(), bench->scene().view.axis, 1);
  };
  const double reloads = longest_frame(*bench, [&](int round) {
    bench->engine().loader().reload();
    if (round % 2 == 0) bench->engine().loader().cancel();
  });
  bench->scene().view = {.tilt = {20, 30, 0}, .slab_layers = 101};
  bench->scene().layer().sampler.interpolation = Interpolation::cubic;
  const double slab = longest_frame(*bench, step);
  bench.emplace(std::vector{Volume{.layout = packed_layout({4096, 4096, 2048}, DType::uint16)}},
                size, options);
  bench->scene().view.axis = 0;
  fmt::print(R"({{"reloads_ms": {:.0f}, "cubic_slab_ms": {:.0f}, "across_64_gib_ms": {:.0f}}})"
             "\n",
             reloads, slab, longest_frame(*bench, step));
}

void busy() {
  Bench bench({noise_volume(1024, DType::float32)}, {3840, 2160},
              {.arrangement = Arrangement::four});
  Scene& scene = bench.scene();
  scene.rendering.mode = RayMode::composite;
  scene.layer().material.transfer = {{-1e9, 0.001}, {1e9, 0.001}};
  bench.settle();
  const double rays = bench.app->views().readings().render_milliseconds.value_or(0);
  const double longest = longest_frame(bench, [&](int round) {
    scene.rendering.camera.yaw += 10;
    scene.layer().sampler.border = round;
    scene.layer().sampler.interpolation = next_value(scene.layer().sampler.interpolation);
    change_sampler_or_slice(bench, round, 300 + round);
    if (round == 8) bench.engine().loader().reload();
  });
  fmt::print(R"({{"rays_ms": {:.0f}, "longest_frame_ms": {:.0f}}})"
             "\n",
             rays, longest);
}

void drag() {
  Bench bench({vessel_volume(512)}, {1920, 1080},
              {.backend = BackendChoice::cpu, .arrangement = Arrangement::volume});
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
             bench.app->screen().renderer());
}

void change_at_random(Bench& bench, std::mt19937& random) {
  Scene& scene = bench.scene();
  Layer& layer = scene.layer();
  const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  const auto step = [](auto& value) { value = next_value(value); };
  switch (below(27)) {
    case 0: return step(layer.sampler.filter);
    case 1: return step(layer.sampler.address[random() % 3]);
    case 2: return step(layer.sampler.interpolation);
    case 3: return step(scene.view.arrangement);
    case 4: return set_compare_mode(scene, next_value(compare_mode(scene)));
    case 5: return step(scene.rendering.mode);
    case 6: return step(layer.contrast.map);
    case 7: return step(scene.volume_launch.loop);
    case 8: layer.sampler.normalized = below(2) == 0; return;
    case 9: layer.sampler.border = below(1000) / 999.0; return;
    case 10: scene.slice_launch.block = {below(40), below(40), 1}; return;
    case 11:
      scene.volume_launch = {.enabled = below(4) == 0,
                             .launch = {.block = {below(20), below(20), below(5)}},
                             .guarded = below(2) == 0};
      return;
    case 12: scene.view.tilt[random() % 3] = below(90); return;
    case 13: scene.view.zoom[random() % 3] = 0.5 + below(20); return;
    case 14: scene.view.axis = random() % 3; return;
    case 15: return glfwSetWindowSize(glfwGetCurrentContext(), 480 + below(560), 320 + below(200));
    case 16: return bench.engine().loader().reload();
    case 17:
      return bench.app->session().state.reveal(
          std::array{"layout", "code", "launch", "rendering", "view", "sampler"}[random() % 6]);
    case 18: scene.chosen = random() % scene.layers.size(); return;
    case 19: return move_layer(scene, scene.chosen, random() % scene.layers.size());
    case 20: return step(layer.blend);
    case 21: layer.is_labels = below(3) == 0; return;
    case 22:
      layer.sampler.kind = static_cast<TextureKind>(below(names_of<TextureKind>.size()));
      return;
    case 23: layer.sampler.channels = 1 << below(3); return;
    case 24:
      layer.sampler.mip = {.filter = next_value(layer.sampler.mip.filter), .lod = below(70) / 10.0};
      return;
    default: return scrub(scene, bench.space(), scene.view.axis, below(9) - 4);
  }
}

std::string memory_in_use(Bench& bench, const Scene& plain) {
  bench.settle();
  bench.scene() = plain;
  bench.engine().loader().reload();
  glfwSetWindowSize(glfwGetCurrentContext(), 800, 500);
  for (int i = 0; i < 10; ++i) bench.settle();
  int gl_objects = 0;
  for (GLuint name = 1; name < 200'000; ++name)
    gl_objects += glIsTexture(name) + glIsFramebuffer(name) + glIsBuffer(name);
  return_freed_memory();
  return fmt::format(
      R"({{"heap_kb": {}, "private_kb": {:.0f}, "gl_objects": {}, "files": {}, "gpu_free_kb": {}}})",
      test::heap_bytes_in_use() >> 10, private_memory() / 1024, gl_objects, open_files().size(),
      bench.engine().backends().best().free_memory().value_or(0) >> 10);
}

void soak(int changes) {
  Bench bench(three_layers(48), {800, 500});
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
  voxscope::replay::serve_if_replaying(argc, argv);
  // The temporary file is not to show up among the user's recent ones.
  setenv("XDG_CONFIG_HOME", voxscope::scratch_folder().c_str(), 1);
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "latency") {
    voxscope::latency(argc > 2 ? std::stoi(argv[2]) : 3840);
  } else if (mode == "layers") {
    voxscope::layers(argc > 2 ? std::stoi(argv[2]) : 3840);
  } else if (mode == "replay" && argc > 3) {
    voxscope::replay_launch(argv[2], argv[3]);
  } else if (mode == "events" && argc > 2) {
    voxscope::events(argv[2]);
  } else if (mode == "play") {
    voxscope::play();
  } else if (mode == "input") {
    voxscope::input();
  } else if (mode == "busy") {
    voxscope::busy();
  } else if (mode == "drag") {
    voxscope::drag();
  } else if (mode == "vessels" && argc > 2) {
    voxscope::write_file(argv[2], voxscope::vessel_volume(512).storage->text());
  } else if (mode == "soak") {
    voxscope::soak(argc > 2 ? std::stoi(argv[2]) : 10'000);
  } else {
    std::puts(
        "usage: voxscope_window_bench latency|layers [WIDTH] | play | input | busy | drag | soak "
        "[CHANGES] | vessels FILE | events OUT.vxcap | replay CAPTURE FILE.cu");
    return 2;
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
