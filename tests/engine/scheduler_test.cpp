#include <thread>

#include "engine/pictures/canvas.hpp"
#include "tests/support/engine_rig.hpp"

namespace voxscope::test {
namespace {

TEST(Scheduler, CancellingDoesNotWaitForTheWork) {
  std::promise<void> started;
  std::promise<void> may_end;
  std::atomic<bool> saw_the_cancel = false;
  {
    Scheduler scheduler;
    Job<int> job = scheduler.start(Priority::loading, [&](Progress& progress) {
      started.set_value();
      may_end.get_future().wait();
      saw_the_cancel = progress.cancelled();
      return 1;
    });
    started.get_future().wait();
    job = {};
    may_end.set_value();
  }
  EXPECT_TRUE(saw_the_cancel);
}

TEST(Scheduler, UrgentWorkPassesAllOtherWork) {
  Scheduler scheduler;
  const Blockade loads(scheduler, Priority::loading);
  const Blockade refinements(scheduler, Priority::refining);
  const Blockade measures(scheduler, Priority::background);
  const Job<int> waiting =
      scheduler.start(Priority::background, [](Progress& /*progress*/) { return 1; });
  Job<std::int64_t> urgent = scheduler.start(Priority::interactive, [](Progress& /*progress*/) {
    std::atomic<std::int64_t> sum = 0;
    parallel_for(1001, [&](std::int64_t i) { sum += i; });
    return sum.load();
  });
  EXPECT_EQ(urgent.take(), 500500);
  EXPECT_FALSE(waiting.is_done());
}

TEST(Scheduler, AnErrorReachesWhoeverTakesTheResult) {
  Scheduler scheduler;
  Job<int> job = scheduler.start(Priority::loading, [](Progress& /*progress*/) {
    parallel_for(100, [](std::int64_t i) {
      if (i == 77) refuse("number {}", i);
    });
    return 1;
  });
  EXPECT_EQ(refusal([&] { job.take(); }), "number 77");
}

TEST(Scheduler, ALargeObjectIsFreedByAWorker) {
  std::thread::id freed_by;
  {
    Scheduler scheduler;
    scheduler.freed_in_background(std::shared_ptr<int>(
        nullptr, [&](int* /*none*/) { freed_by = std::this_thread::get_id(); }));
  }
  EXPECT_THAT(freed_by,
              AllOf(testing::Ne(std::this_thread::get_id()), testing::Ne(std::thread::id())));
}

class Canvases : public testing::Test, protected EngineRig {
 protected:
  void SetUp() override { open({"builtin:planet"}); }
  /// Returns the width of each picture on the way.
  std::vector<int> finish(const std::function<PictureJob()>& job) {
    std::vector<int> widths;
    update_until([&, seen = canvas.pictures()]() mutable {
      canvas.show(job());
      if (std::exchange(seen, canvas.pictures()) != canvas.pictures())
        widths.push_back(canvas.drawn()->colours.width);
      return canvas.is_final();
    });
    return widths;
  }

  Canvas canvas{engine.scheduler(), engine.backends().cpu()};
};

TEST_F(Canvases, ASlowSliceComesCoarseAndThenInFull) {
  scene.view.slab_layers = max_slab_layers;
  scene.layer().sampler.filter = Filter::point;
  const PictureJob job = slice_job({3000, 4});
  const std::vector<int> widths = finish([&] { return PictureJob(job); });
  EXPECT_LT(widths.front(), 3000);
  EXPECT_EQ(cpu().download(canvas.drawn()->colours), pixels_of(job));
}

TEST_F(Canvases, ShowingNeverWaitsAndTheNewestPictureWins) {
  {
    const Blockade blockade(engine.scheduler(), Priority::interactive);
    for (const double z : {3.5, 9.5, 20.5}) {
      scene.view.crosshair = {1, 1, z};
      canvas.show(slice_job({64, 48}));
      EXPECT_EQ(canvas.drawn(), nullptr);
    }
  }
  finish([&] { return slice_job({64, 48}); });
  EXPECT_EQ(cpu().download(canvas.drawn()->colours), pixels_of(slice_job({64, 48})));
}

TEST_F(Canvases, AChangeOfContrastSamplesNothing) {
  finish([&] { return slice_job({64, 48}); });
  const DrawnPtr before = canvas.drawn();
  scene.layer().contrast.gamma = 2;
  finish([&] { return slice_job({64, 48}); });
  EXPECT_EQ(canvas.drawn()->images[0].pixels.pixels, before->images[0].pixels.pixels);
  EXPECT_NE(cpu().download(canvas.drawn()->colours), cpu().download(before->colours));
}

TEST_F(Canvases, ExtremeValuesAndANaNBorderComeToRest) {
  open({folder.write("a.npy", npy_of(volume_of({6, 5, 4}, DType::float64, [](const Int3& at) {
                       return at[0] % 2 == 0 ? 1.7e308 : -1.7e308;
                     })))});
  scene.layer().sampler.border = NAN;
  scene.rendering.slices = SlicesIn3d::images;
  for (const bool is_by_hand : {false, true}) {
    if (is_by_hand) scene.layer().material.transfer = {{-1.7e308, 0}, {1.7e308, 1}};
    if (is_by_hand) scene.layer().contrast.window = {-1.7e308, 1.7e308};
    for (const RayMode mode : all_values<RayMode>()) {
      scene.rendering.mode = mode;
      EXPECT_THAT(finish([&] { return volume_picture(scene, shown, {20, 16}); }),
                  testing::Contains(20));
    }
    EXPECT_THAT(finish([&] { return slice_job({20, 16}); }), testing::Contains(20));
  }
}

}  // namespace
}  // namespace voxscope::test
