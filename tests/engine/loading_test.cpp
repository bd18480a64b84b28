// Loads that fail, overtake one another, or meet edits; files that change; and the GPU's coming and
// going.
#include "engine/pictures/canvas.hpp"
#include "session/playback.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/stand_in_gpu.hpp"
#include "volume/writers.hpp"

namespace voxscope::test {
namespace {

class Loading : public testing::Test, protected EngineRig {
 protected:
  std::string file(const std::string& name, double first = 0) {
    return folder.write(name, npy_of(counting_volume({4, 3, 2}, DType::float32, first)));
  }
  void watch(const std::string& path) {
    Scene watched = scene_for({.path = path});
    watched.watch = true;
    engine.loader().open({.scene = watched});
    engine.settle();
  }
  void wait_for_value(double value) {
    update_until([&] { return !shown.layers.empty() && shown.layers[0].view.real({}) == value; });
  }
  std::string failures() {
    std::string all;
    for (const Diagnostic& failure : engine.loader().take_failures()) all += failure.full_text();
    return all;
  }
};

TEST_F(Loading, ALaterOpeningSupersedesAnEarlierOne) {
  {
    const Blockade blockade(engine.scheduler(), Priority::loading);
    start_opening({file("a.npy"), file("a2.npy")});
    start_opening({file("b.npy")});
    engine.update();
    EXPECT_TRUE(engine.is_busy());
  }
  engine.settle();
  EXPECT_THAT(names(), ElementsAre("b.npy"));
  EXPECT_EQ(failures(), "");
}

TEST_F(Loading, ACancelledOneLeavesTheSceneAtOnce) {
  open({file("a.npy")});
  const Scene before = scene;
  {
    const Blockade blockade(engine.scheduler(), Priority::loading);
    start_opening({file("b.npy")});
    engine.loader().cancel();
    engine.update();
    EXPECT_FALSE(engine.is_busy());
  }
  engine.settle();
  EXPECT_EQ(scene, before);
}

TEST_F(Loading, EditsMadeMeanwhileStay) {
  open({file("a.npy")});
  {
    const Blockade blockade(engine.scheduler(), Priority::loading);
    engine.loader().open(layer_opening({.path = file("b.npy")}));
    engine.loader().reload();
    scene.layer().sampler.normalized = true;
    scene.layer().reinterpretation = RawLayout{.dims = {2, 2, 2}, .allow_extra_bytes = true};
    engine.update();
    scene.layer().reinterpretation->dims = {3, 2, 2};
    scene.view.tilt = {1, 2, 3};
    engine.update();
  }
  engine.settle();
  EXPECT_THAT(names(), ElementsAre("a.npy", "b.npy"));
  EXPECT_TRUE(scene.layers[0].sampler.normalized);
  EXPECT_EQ(shown.layers[0].view.dims(), (Int3{3, 2, 2}));
  EXPECT_EQ(scene.view.tilt, (Double3{1, 2, 3}));
}

TEST_F(Loading, ABadFileCostsOnlyItself) {
  const std::string bad = folder.write("bad.nii", "not a scan");
  open({file("a.npy"), bad, file("c.npy")});
  EXPECT_THAT(names(), ElementsAre("a.npy", "c.npy"));
  EXPECT_THAT(failures(), HasSubstr("bad.nii"));
  open({bad, file("b.npy")});
  EXPECT_THAT(names(), ElementsAre("b.npy"));
  EXPECT_EQ(scene.layer().contrast.map, ColourMap::grey);
  engine.loader().open(
      {.scene = {.layers = {{.source = {.path = file("d.npy")}}, {.source = {.path = bad}}},
                 .chosen = 1}});
  engine.settle();
  EXPECT_THAT(names(), ElementsAre("d.npy"));
  EXPECT_EQ(scene.chosen, 0);
}

TEST_F(Loading, LaterFilesWaitForTheAnswerAboutAHeaderlessOne) {
  const std::string raw = folder.write("a.bin", std::string(24, 'x'));
  open({raw, file("b.npy")});
  ASSERT_TRUE(engine.loader().question());
  engine.loader().answer(Source{.path = raw, .raw = RawLayout{.dims = {4, 3, 2}}});
  engine.settle();
  EXPECT_THAT(names(), ElementsAre("a.bin", "b.npy"));
}

TEST_F(Loading, ThereIsALimitToTheLayers) {
  open(std::vector(max_layers + 1, file("a.npy")));
  EXPECT_EQ(scene.layers.size(), max_layers);
  EXPECT_THAT(failures(), HasSubstr("more than 16 layers"));
}

TEST_F(Loading, ABookmarkBringsBackAVolumeWhoseFileHasGone) {
  open({file("a.npy", 5)});
  scene.view.axis = 1;
  const Loader::Bookmark bookmark = engine.loader().bookmark();
  engine.loader().open_now(scene_for({}));
  std::filesystem::remove(folder / "a.npy");
  engine.loader().return_to(bookmark);
  engine.settle();
  EXPECT_EQ(shown.layers[0].view.real({}), 5);
  EXPECT_EQ(scene.view.axis, 1);
}

TEST_F(Loading, AWatchedFileIsSeenWhenItIsMadeAndAfterItsFolderIsMadeAgain) {
  watch(folder / "out/a.npy");
  EXPECT_THAT(notices(), HasSubstr("opens as soon as it can"));
  file("out/a.npy", 1);
  wait_for_value(1);
  std::filesystem::remove_all(folder / "out");
  update_until([&] { return !notices().empty(); });
  EXPECT_EQ(shown.layers[0].view.real({}), 1);
  file("out/a.npy", 2);
  wait_for_value(2);
  EXPECT_EQ(notices(), "");
}

TEST_F(Loading, OnlyTheFileThatChangedIsReadAgain) {
  watch(file("a.npy"));
  engine.loader().open(layer_opening({.path = file("b.npy")}));
  engine.settle();
  const LayerDataPtr other = shown.layers[1].data;
  file("a.npy", 7);
  wait_for_value(7);
  EXPECT_EQ(shown.layers[1].data, other);
}

TEST_F(Loading, AnUnwatchedFileThatIsRewrittenGetsANotice) {
  const std::string path = file("a.npy");
  std::filesystem::last_write_time(
      path, std::filesystem::last_write_time(path) - std::chrono::seconds(5));
  open({path});
  file("a.npy", 7);
  engine.update();
  EXPECT_THAT(notices(), HasSubstr("changed on disk"));
  engine.loader().reload();
  engine.settle();
  EXPECT_EQ(notices(), "");
}

TEST_F(Loading, AFileCutShortStillLetsTheEngineSettle) {
  open({folder.write("a.npy", npy_of(counting_volume({64, 64, 8})))});
  std::filesystem::resize_file(folder / "a.npy", 10);
  scene.view.arrangement = Arrangement::volume;
  engine.settle();
  EXPECT_EQ(shown.why_lost, "a.npy was truncated on disk");
}

TEST_F(Loading, TheLaunchsBufferFollowsTheLatestLaunchAndTheChosenLayer) {
  open({file("a.npy"), file("b.npy", 100)});
  scene.volume_launch = {.enabled = true, .launch = {.block = {1, 1, 1}, .grid = Int3{1, 1, 1}}};
  {
    const Blockade blockade(engine.scheduler(), Priority::refining);
    engine.update();
    scene.volume_launch.launch.grid = {3, 1, 1};
    engine.update();
  }
  engine.settle();
  EXPECT_EQ(std::ranges::count(values_of(shown.launch.value().coverage.view), 1), 3);
  scene.chosen = 1;
  engine.settle();
  EXPECT_EQ(shown.launch.value().buffer.view.real({2, 0, 0}), 102);
}

class WithAGpu : public testing::Test {
 protected:
  std::shared_ptr<StandInGpu> stand_in = std::make_shared<StandInGpu>();
  EngineRig rig{{.start_gpu = [gpu = stand_in] { return gpu; }}};

  Drawn draw() {
    Progress unwatched;
    return draw_picture(
        slice_picture(rig.scene, rig.shown, {rig.scene, rig.shown, {.size = {9, 9}}}), cpu(), {},
        unwatched);
  }
};

TEST_F(WithAGpu, ALayerThatDoesNotFitTakesThePictureToTheCpuWhileItShows) {
  stand_in->most_voxels = 1000;
  rig.open({"builtin:ramp", "builtin:planet"});
  EXPECT_EQ(rig.shown.layers[1].why_on_cpu, "too little GPU memory");
  EXPECT_FALSE(draw().backend->is_gpu());
  rig.scene.layers[1].visible = false;
  EXPECT_TRUE(draw().backend->is_gpu());
}

TEST_F(WithAGpu, AStickyErrorMovesEverythingToTheCpu) {
  rig.open({"builtin:ramp"});
  const std::vector<std::uint32_t> before = cpu().download(draw().colours);
  stand_in->is_wrecked = true;
  EXPECT_EQ(cpu().download(draw().colours), before);
  rig.engine.update();
  EXPECT_EQ(rig.shown.layers[0].why_on_cpu, "cudaErrorLaunchFailure");
}

TEST_F(WithAGpu, OnlyASliceThatHasProvedQuickIsDrawnAtOnce) {
  rig.open({"builtin:planet"});
  Canvas canvas(rig.engine.scheduler(), rig.engine.backends().cpu());
  double z = 0.5;
  const auto next_comes_at_once = [&] {
    rig.scene.view.crosshair = {1, 1, z += 7};
    const PictureJob job = rig.slice_job({64, 48});
    bool at_once = false;
    {
      const Blockade blockade(rig.engine.scheduler(), Priority::interactive);
      canvas.show(job);
      at_once = canvas.is_final();
    }
    rig.update_until([&] {
      canvas.show(job);
      return canvas.is_final();
    });
    EXPECT_EQ(cpu().download(canvas.drawn()->colours), rig.pixels_of(job));
    return at_once;
  };
  EXPECT_FALSE(next_comes_at_once());
  stand_in->kernel_milliseconds = 5;
  EXPECT_TRUE(next_comes_at_once());
  stand_in->kernel_milliseconds = 0.01;
  EXPECT_FALSE(next_comes_at_once());
  EXPECT_TRUE(next_comes_at_once());
  stand_in->is_wrecked = true;
  EXPECT_FALSE(next_comes_at_once());
}

TEST_F(WithAGpu, PlayingSkipsNoFrameAndDrawsNoneOnTheCpu) {
  const std::vector<float> values{0, 1, 2, 3, 4, 5, 6};
  rig.open({rig.folder.write(
      "a.npy", encode_npy(std::as_bytes(std::span(values)), DType::float32, {7, 1, 1, 1}))});
  rig.scene.view.play_rate = 1000;
  Playback playback;
  std::vector<double> seen{0};
  rig.update_until([&] {
    EXPECT_TRUE(draw().backend->is_gpu());
    if (const double value = rig.shown.layers[0].view.real({}); value != seen.back())
      seen.push_back(value);
    playback.advance(rig.engine, true, true);
    return seen.size() == 9;
  });
  EXPECT_THAT(seen, ElementsAre(0, 1, 2, 3, 4, 5, 6, 0, 1));
}

TEST_F(WithAGpu, TheFastestBlockComesFirst) {
  rig.open({"builtin:planet"});
  rig.engine.find_fastest_block();
  rig.engine.settle();
  EXPECT_EQ(rig.shown.block_timings.at(0).block, (Int3{16, 4, 2}));
}

}  // namespace
}  // namespace voxscope::test
