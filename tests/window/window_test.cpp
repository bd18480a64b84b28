// What needs a real window: its input, its size, OpenGL and interop.
#include <thread>

#include "tests/support/engine_rig.hpp"
#include "tests/window/x11/display.hpp"

namespace voxscope::test {
namespace {

TEST(Window, TheMouseZoomsPansMeasuresAndSetsContrast) {
  const Folder folder;
  Viewer viewer({folder.write("a.nii", nifti_of(counting_volume({100, 100, 6}),
                                                {{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}}}))},
                nullptr, on_display);
  const Point corner = viewer.in("view.z", 0.3, 0.3);
  const auto voxel_at_corner = [&] {
    viewer.hover(corner);
    return viewer.text("status.voxel").substr(0, 20);
  };
  const std::string voxel = voxel_at_corner();
  viewer.input({"keydown", "ctrl", "click", "4", "click", "4", "sleep", "0.2", "keyup", "ctrl"});
  EXPECT_THAT(viewer.text("status.timing"), HasSubstr("zoom 156%"));
  EXPECT_EQ(voxel_at_corner(), voxel);
  viewer.drag(viewer.in("view.z"), corner, 2);
  EXPECT_NE(voxel_at_corner(), voxel);
  const Colour before = viewer.pixel("view.z", 0.6, 0.6);
  viewer.drag(corner, {corner.x, corner.y + 60}, 3);
  EXPECT_GT(viewer.pixel("view.z", 0.6, 0.6), before);

  viewer.key("r m");
  const Point bar = viewer.in("view.z.scale", 0, 0);
  viewer.drag(corner, {corner.x + viewer.in("view.z.scale", 1, 0).x - bar.x, corner.y});
  EXPECT_NEAR(std::stod(viewer.text("ruler")), std::stod(viewer.text("view.z.scale")), 0.6);
  EXPECT_THAT(viewer.text("ruler"), testing::EndsWith(" mm"));
}

TEST(Window, AResizedWindowIsLaidOutAndPaintedAnew) {
  const Folder folder;
  Viewer viewer(
      {folder.write("a.npy", npy_of(volume_of({100, 100, 6}, DType::float32,
                                              [](const Int3& at) { return at[0] > 0; })))},
      nullptr, on_display);
  viewer.input({"search", "--class", "voxscope", "windowsize", "1000", "600"});
  viewer.wait_until([&] { return viewer.in("status.backend").y < 600; });
  EXPECT_EQ(viewer.pixel("view.z", 0.6, 0.4), 0xFFFFFF);

  // The gap between two views lies where the picture was white.
  viewer.hover(viewer.in("view.z"));
  viewer.key("2");
  const double gap = 1 + 1.0 / (viewer.in("view.z", 0, 1).y - viewer.in("view.z", 0, 0).y);
  EXPECT_EQ(viewer.pixel("view.z", 0.4, gap), 0x0B0D10);
}

TEST(Window, AScreenshotAtTwiceTheScaleHasTwiceThePixels) {
  const Folder folder;
  ASSERT_EQ(run({"env", "DISPLAY=" + test_display(), voxscope_binary(), "--size", "900,500",
                 "--scale", "2", "--screenshot", folder / "a.png"})
                .status,
            0);
  // A PNG has its width and height here, big-endian: 1800 and 1000.
  EXPECT_EQ(read_file(folder / "a.png").substr(16, 8), std::string("\0\0\x07\x08\0\0\x03\xE8", 8));
}

TEST(Window, OnAGpuInteropDrawsWhatTheCpuDraws) {
  NEEDS_GPU();
  const auto picture = [](const std::string& backend, const std::string& status) {
    Viewer viewer({"builtin:planet", "builtin:marschner-lobb", "--backend", backend, "--view",
                   "pair", "--workspace", "cuda"},
                  nullptr, on_display);
    viewer.drag(viewer.in("view.z"), viewer.in("view.z", 0.7, 0.6), 1, "shift");
    viewer.click("tab.probe");
    EXPECT_THAT(viewer.text("status.backend"), HasSubstr(status));
    if (backend == "cuda") EXPECT_THAT(viewer.text("probe.hardware"), HasSubstr("the same bits"));
    return std::pair(viewer.pixels("view.z"), viewer.pixels("view.3d"));
  };
  const auto [slice, rays] = picture("cuda", "· interop");
  const auto [cpu_slice, cpu_rays] = picture("cpu", "CPU");
  EXPECT_EQ(changed(slice, cpu_slice), 0);
  EXPECT_EQ(changed(rays, cpu_rays), 0);
}

TEST(Window, AnIdleWindowDrawsNoFrames) {
  Viewer viewer({"--view", "four"}, nullptr, on_display);
  const auto frames_after_a_while = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(900));
    viewer.wait_until([] { return true; });
    return viewer.text("frames");
  };
  frames_after_a_while();  // A tooltip may still be due.
  const std::string before = frames_after_a_while();
  EXPECT_EQ(frames_after_a_while(), before);
}

TEST(Window, TheWindowShowsTheEnginesOwnPicture) {
  const Folder folder;
  const std::string scan =
      folder.write("scan.nii", nifti_of(counting_volume({100, 100, 6}), upright));
  const auto halves = [](const Int3& at) { return at[0] < 50 ? 7 : 0; };
  const std::string mask =
      folder.write("mask.nii", nifti_of(volume_of({100, 100, 6}, DType::uint8, halves), upright));
  Viewer viewer({scan, mask, "--view", "single"}, nullptr, on_display);
  viewer.key("h");
  EngineRig rig;
  rig.open({scan, mask});
  const Point low = viewer.in("view.z", 0, 0);
  const Point high = viewer.in("view.z", 1, 1);
  std::vector<Colour> expected = rig.pixels_of(rig.slice_job({high.x - low.x, high.y - low.y}));
  for (Colour& colour : expected) colour = solid(colour & ~opaque) & ~opaque;
  // But for the line around the volume.
  EXPECT_LT(changed(viewer.pixels("view.z"), expected), 0.015);
}

TEST(Window, ItsPanelsLookAsTheyDoWithoutADisplay) {
  const Folder folder;
  const std::string dump =
      folder.write("dump.bin", open({.path = "builtin:pitched"}).storage->text());
  const auto preview = [&](StartStage stage) {
    Viewer viewer({dump}, nullptr, stage);
    viewer.fill("import.row_pitch", "1020");
    return viewer.pixels("import.preview");
  };
  EXPECT_LT(changed(preview(on_display), preview(without_display)), 0.01);
}

}  // namespace
}  // namespace voxscope::test
