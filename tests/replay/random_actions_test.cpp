// Random edits of a replay, which come faster than its results. VOXSCOPE_ACTIONS asks for more.
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "sampling/explain/verify.hpp"
#include "tests/panels/driver/viewer_driver.hpp"
#include "tests/replay/captured.hpp"
#include "tests/replay/simulation.hpp"
#include "tests/support/heap.hpp"

namespace voxscope::test {
namespace {

class RandomHands {
 public:
  explicit RandomHands(Viewer& viewer) : viewer_(viewer), launch_(viewer.text("capture.chosen")) {}

  /// One step towards a replay of the launch that was chosen at first.
  void go_back() {
    if (viewer_.has("replay.agree")) return click({"replay.agree"});
    const bool is_there =
        viewer_.has("capture.chosen") && viewer_.text("capture.chosen") == launch_;
    click({is_there ? "capture.replay" : launch_});
  }

  void act() {
    const int kind = below(100);
    if (viewer_.has("dialog")) {
      viewer_.deliver({"key", "Escape"});
    } else if (!viewer_.has("replay.reset") && kind < 70) {
      go_back();
    } else if (kind < 25) {
      viewer_.deliver({"key", one_of({"f",     "f",      "a",      "a",      "n",  "1",     "1",
                                      "3",     "4",      "x",      "y",      "z",  "Up",    "Down",
                                      "comma", "period", "ctrl+z", "ctrl+y", "F5", "Escape"})});
    } else if (kind < 45) {
      click({"launch.block.", "launch.grid.", "kernel.argument."},
            {"key", "ctrl+a", "type",
             one_of({"0", "1", "1", "2", "2", "3", "4", "7", "8", "-3", "0.5", "100", "nan"}),
             "key", "Return"});
    } else if (kind < 55) {
      click({"view."});
    } else {
      click({"replay.", "sampler.", "launch.auto", "kernel.writes", "history.", "capture.item.",
             "capture.before", "capture.after", "capture.difference", "capture.replay",
             "tab.kernel", "tab.probe", "contrast.invert", "scrub.slice"});
    }
  }

 private:
  int below(std::size_t end) { return static_cast<int>(random_() % end); }
  std::string one_of(const Words& words) { return words[random_() % words.size()]; }

  void click(const Words& beginnings, const Words& then = {}) {
    Words names = viewer_.names();
    std::erase_if(names, [&](const std::string& name) {
      return std::ranges::none_of(beginnings, [&](const auto& it) { return name.starts_with(it); });
    });
    if (names.empty()) return viewer_.deliver({"key", "Escape"});
    const Point at = viewer_.in(one_of(names), (10 + below(80)) / 100.0, (10 + below(80)) / 100.0);
    Words words{"mousemove", std::to_string(at.x), std::to_string(at.y), "click", "1"};
    words.insert(words.end(), then.begin(), then.end());
    viewer_.deliver(words);
  }

  Viewer& viewer_;
  std::string launch_;
  Random random_{1};
};

void act_at_random(Viewer& viewer) {
  const int actions = parse_number<int>(environment_variable("VOXSCOPE_ACTIONS")).value_or(100);
  RandomHands hands(viewer);
  int in_a_replay = 0;
  for (int done = 1; done <= actions; ++done) {
    hands.act();
    in_a_replay += viewer.has("replay.state") || viewer.has("replay.problem") ? 1 : 0;
    if (done % 25 == 0) viewer.wait_until([] { return true; });
    if (done % 1000 != 0) continue;
    fmt::print(stderr,
               "{} actions, {} in a replay: {:.0f} KiB of private memory, {} KiB of heap in use, "
               "{} open files\n",
               done, in_a_replay, private_memory() / 1024, heap_bytes_in_use() >> 10,
               open_files().size());
  }
  EXPECT_GT(in_a_replay, actions / 3);

  viewer.key("Escape Escape");
  viewer.click("capture.event.0");
  for (int step = 0; step < 3; ++step) {
    hands.go_back();
    viewer.wait_until([] { return true; });
  }
  EXPECT_THAT(viewer.text("replay.state"), HasSubstr("bit for bit"));
}

TEST_F(SimulatedGpu, AReplayOutlastsRandomActions) {
  SimulatedProgram program;
  Viewer viewer({resampling(program), "--backend", "cpu", "--size", "1400,900"});
  act_at_random(viewer);
}

TEST(GpuReplay, OutlastsRandomActions) {
  NEEDS_GPU();
  const Captured captured({program_named("blur"), "mended"});
  Viewer viewer({captured.path, "--size", "1400,900"});
  act_at_random(viewer);
}

}  // namespace
}  // namespace voxscope::test
