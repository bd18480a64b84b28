// A file for each step, and the contrast of values that change.
#include <fstream>

#include "scene/comparison.hpp"
#include "scene/shading.hpp"
#include "tests/support/engine_rig.hpp"
#include "volume/series/step_files.hpp"
#include "volume/series/step_names.hpp"

namespace voxscope::test {
namespace {

std::string step_file(double first) {
  return npy_of(counting_volume({5, 6, 7}, DType::float32, first));
}

std::string order_of(const std::vector<std::string>& files) {
  Series series = families_of(files).at(0);
  number_steps(series);
  std::string text = series.name + ":";
  for (const Step& step : series.steps) text += fmt::format(" {}", step.number);
  return text;
}

TEST(StepNames, AreInTheOrderOfTheirNumbers) {
  EXPECT_EQ(order_of({"u_100.npy", "u_5.npy", "u_0.npy"}), "u_*.npy: 0 5 100");
  EXPECT_EQ(order_of({"run2_0010.h5", "run2_0009.h5"}), "run2_*.h5: 9 10");
  EXPECT_EQ(order_of({"t=0.5.vti", "t=0.25.vti", "t=1.vti", "t=1e-05.vti", "t=-2.vti"}),
            "t=*.vti: -2 1e-05 0.25 0.5 1");
  EXPECT_EQ(order_of({"out1.10.vtk", "out1.5.vtk", "out1.9.vtk"}), "out1.*.vtk: 5 9 10");
  EXPECT_EQ(order_of({"u_20_t0.2.npy", "u_3_t0.03.npy"}), "u_*_t*.npy: 3 20");
  EXPECT_EQ(order_of({"field.0002", "field.0001"}), "field.*: 1 2");
  EXPECT_THAT(refusal([] { order_of({"r0_s0.npy", "r1_s0.npy", "r0_s1.npy"}); }),
              HasSubstr("r0_s0.npy and r0_s1.npy would both be step 0"));
}

TEST(StepNames, OnlyAWholeRunOfASolversFilesStandsForItsGlob) {
  const Folder folder;
  const auto glob_of = [&](std::vector<std::string> names) {
    for (std::string& name : names) name = folder.write(name, "x");
    return Path(glob_of_steps(names).value_or("none")).filename();
  };
  EXPECT_EQ(glob_of({"u_0.npy", "u_10.npy", "u_11.npy", "u_12.npy", "u_5.npy"}), "u_*.npy");
  EXPECT_EQ(glob_of({"u_10.npy", "u_11.npy", "u_12.npy"}), "u_1*.npy");
  EXPECT_EQ(glob_of({"u_0.npy", "u_10.npy", "u_5.npy"}), "none");
  EXPECT_EQ(glob_of({"v1.npy", "v2.npy"}), "none");
  EXPECT_EQ(glob_of({"t1.nii.gz", "t2.nii.gz", "t3.nii.gz"}), "none");
  EXPECT_EQ(glob_of({"ch1.npy", "ch2.npy", "ch3.npy"}), "none");
}

class SeriesOfFiles : public testing::Test, public EngineRig {
 protected:
  void watch(const std::string& path) {
    Scene watched = scene_for({.path = path});
    watched.watch = true;
    engine.loader().open({.scene = watched, .defaults = all_defaults});
    engine.settle();
  }
  double value_at(std::int64_t frame, std::size_t layer = 0) {
    scene.frame = frame;
    engine.settle();
    return shown.layers[layer].view.real({});
  }
  [[nodiscard]] bool shows(double value) const {
    return !shown.layers.empty() && shown.layers[0].view.real({}) == value;
  }
};

TEST_F(SeriesOfFiles, OnlyTheStepInViewIsReadAndABadOneShowsNothing) {
  for (const int step : {0, 5, 100}) folder.write(fmt::format("u_{}.npy", step), step_file(step));
  folder.write("u_7.npy", "no array");
  folder.write("u_8.npy", npy_of(counting_volume({5, 5, 5})));
  open({folder.path()});
  EXPECT_EQ(shown.frames(), 5);
  EXPECT_EQ(value_at(4), 100);
  EXPECT_EQ(shown.instant(scene).text(), "step 100");
  value_at(2);
  EXPECT_THAT(shown.why_lost, HasSubstr("u_7.npy"));
  value_at(3);
  EXPECT_THAT(shown.why_lost,
              HasSubstr("u_8.npy: it is 5×5×5 float32, and the first step is 5×6×7"));
  EXPECT_EQ(value_at(1), 5);
  EXPECT_EQ(shown.why_lost, "");
  EXPECT_THAT(engine.loader().input_files(), testing::Contains(folder / "u_100.npy"));
}

TEST_F(SeriesOfFiles, TwoSeriesGoByTheirNumbersAndATwinStaysAtItsFrame) {
  for (int step = 0; step <= 20; step += 5) {
    folder.write(fmt::format("u_{}.npy", step), step_file(step));
    if (step % 10 == 0) folder.write(fmt::format("v_{}.npy", step), step_file(-step));
  }
  open({folder / "u_*.npy", folder / "v_*.npy"});
  EXPECT_EQ(value_at(2, 1), -10);
  EXPECT_EQ(value_at(3, 1), -10);
  EXPECT_EQ(value_at(4, 1), -20);
  scene.chosen = 0;
  compare_with_frame(scene, 1, "earlier");
  EXPECT_EQ(value_at(3, 1), 5);
  EXPECT_EQ(shown.layers[1].difference.value().largest, 10);
}

TEST_F(SeriesOfFiles, NewStepsJoinOnceTheyAreWholeAndAreFollowedFromTheEndOnly) {
  watch(folder.path());
  EXPECT_TRUE(shown.layers.empty());
  folder.write("u_1.npy", step_file(1));
  update_until([&] { return shows(1); });

  // One is cut short, and the next has its full size and is still open.
  folder.write("u_3.npy", step_file(3).substr(0, 200));
  std::ofstream unfinished(folder / "u_4.npy", std::ios::binary);
  unfinished << step_file(-4) << std::flush;
  const bool knows_writers = file_writers(folder / "u_4.npy") == FileWriters::some;
  if (!knows_writers) std::filesystem::resize_file(folder / "u_4.npy", 100);
  folder.write("u_2.npy", step_file(2));
  update_until([&] { return shows(2); });
  EXPECT_EQ(shown.frames(), 2);
  EXPECT_EQ(notices(), "");

  EXPECT_EQ(value_at(0), 1);
  folder.write("u_3.npy", step_file(3));
  unfinished.seekp(0) << step_file(4);
  unfinished.close();
  update_until([&] { return shown.frames() == 4; });
  EXPECT_EQ(scene.frame, 0);
  EXPECT_EQ(value_at(3), 4);

  std::filesystem::remove(folder / "u_1.npy");
  folder.write("u_4.npy", step_file(40));
  update_until([&] { return shown.frames() == 3 && shows(40); });
}

TEST(ChangingValues, KeepTheirContrastUntilItNoLongerShowsThem) {
  const auto window_after = [](int steps, const auto& value_at) {
    std::optional<Statistics> last;
    for (int step = 0; step <= steps; ++step) {
      Statistics next =
          Statistics::quick(volume_of({20, 20, 20}, DType::float64, [&](const Int3& at) {
                              return value_at(step, static_cast<double>(at[0]) / 19, at);
                            }).view());
      if (last) next.follow(*last);
      last = next;
    }
    return last->automatic_contrast();
  };
  EXPECT_EQ(window_after(5, [](int step, double x, auto&) { return x * (1 - step / 10.0); }),
            (Range{0, 1}));
  EXPECT_EQ(window_after(20, [](int step, double x, auto&) { return x * (1 << step); }),
            (Range{0, 1 << 20}));
  EXPECT_LT(window_after(20, [](int step, double x, auto&) { return x / (1 << step); }).high,
            4.1 / (1 << 20));
  EXPECT_EQ(window_after(1, [](int step, double x, auto&) { return step == 0 ? x : 2 * x - 1; }),
            (Range{-1, 1}));
  EXPECT_EQ(window_after(2, [](int step, double x, auto&) { return step == 0 ? 0 : x / step; }),
            (Range{0, 1}));
  for (const double sign : {1, -1}) {
    for (const std::int64_t reach : {1, 6}) {
      const Range window = window_after(60, [=](int step, double x, const Int3& at) {
        return std::ranges::max(at) < reach ? sign * std::pow(2.0, step) : x;
      });
      EXPECT_LT(window.width(), 8) << sign << " " << reach;
    }
  }
}

TEST(ChangingValues, ThatHaveExplodedBeforeTheyAreFirstSeenShowTheRestButAPulseShowsItself) {
  const auto window_of_first = [](double rest, double peak) {
    const Volume volume = volume_of({20, 20, 20}, DType::float64, [&](const Int3& at) {
      return std::ranges::max(at) < 6 ? peak : rest * static_cast<double>(at[0]) / 19;
    });
    Statistics statistics = Statistics::quick(volume.view());
    statistics.look_past_explosion();
    return statistics.automatic_contrast();
  };
  EXPECT_NEAR(window_of_first(1, 1e28).high, 1.2, 0.2);
  EXPECT_EQ(window_of_first(1e-16, 1).high, 1);
  EXPECT_EQ(window_of_first(1, 300).high, 300);
}

}  // namespace
}  // namespace voxscope::test
