// A capture in the panels.
#include "tests/capture/story.hpp"
#include "tests/panels/driver/viewer_driver.hpp"

namespace voxscope::test {
namespace {

std::string stored(const std::string& name) {
  return source_path("tests/data/captures") / (name + ".vxcap");
}

/// How many voxels of a 4×3 slice say so, and look it.
int hatched_in(Viewer& viewer, const std::string& tile) {
  const Point low = viewer.in(tile, 0, 0);
  const Point high = viewer.in(tile, 1, 1);
  const double step = 0.235 * (high.x - low.x) / (high.y - low.y);
  int count = 0;
  for (int voxel = 0; voxel < 12; ++voxel) {
    const int row = voxel / 4;
    const double x = 0.5 + (voxel % 4 - 1.7) * 0.235;
    const double y = 0.5 + (row - 1.2) * step;
    const Point at = viewer.in(tile, x, y);
    viewer.hover(at);
    const std::vector<Colour> line = viewer.row_of_pixels({at.x - 12, at.y}, 13);
    const bool is_striped = std::ranges::min(line) != std::ranges::max(line);
    EXPECT_EQ(is_striped, viewer.text("status.voxel").ends_with("never written")) << voxel;
    count += is_striped ? 1 : 0;
  }
  return count;
}

TEST(Panels, ACaptureOpensAtItsFindingWithTheUnwrittenValuesHatched) {
  Viewer viewer({stored("comma_operator")});
  EXPECT_EQ(viewer.text("capture.chosen"), "capture.finding.0");
  EXPECT_EQ(viewer.text("capture.title"), "3  copy");
  EXPECT_THAT(viewer.text("capture.source"), HasSubstr("comma_operator.cu:21  copy<<<(6, 6, 6)"));
  EXPECT_THAT(viewer.text("capture.finding"),
              AllOf(HasSubstr("20 of 24"), HasSubstr("comma operator")));
  EXPECT_EQ(hatched_in(viewer, "tile.0") + hatched_in(viewer, "tile.1"), 20);
  viewer.click("capture.before");
  EXPECT_EQ(hatched_in(viewer, "tile.0"), 12);
  viewer.key("i");
  EXPECT_THAT(viewer.text("measure.0.unwritten"), HasSubstr("24 never written"));

  viewer.click("capture.lesson");
  EXPECT_EQ(viewer.text("lesson.title"), "Only the first row is written");
  EXPECT_FALSE(viewer.has("capture.summary"));
  viewer.click("lesson.title.close");
  EXPECT_EQ(viewer.text("volume.name"), "buffer 2, before event 3");
}

TEST(Panels, TheLaunchThatDrawsTheViewsDoesNotPassForTheCapturedOne) {
  Viewer viewer({stored("truncating_division")});
  ASSERT_TRUE(viewer.has("sampler.filter"));
  EXPECT_FALSE(viewer.has("slice.written"));
  viewer.click("tab.launch");
  EXPECT_TRUE(viewer.has("slice.written"));
  EXPECT_THAT(viewer.text("launch.not_captured"), HasSubstr("draws these views"));
}

TEST(Panels, ABuffersShapeCanBeCorrectedAndHoldsForItsDifference) {
  Viewer viewer({stored("new_nan")});
  EXPECT_EQ(viewer.text("status.voxel"), "voxel (5, 2, 0) = nan");
  viewer.click("capture.item.0");
  viewer.click("capture.correct");
  viewer.fill("layout.dims.y", "3");
  EXPECT_EQ(viewer.text("capture.shape"), "8×3×1 float32, as you set it.");
  viewer.click("capture.difference");
  EXPECT_EQ(viewer.text("volume.details"), "8×3×1 float32");
  EXPECT_EQ(viewer.text("status.layer.0"), "95");
  EXPECT_EQ(viewer.text("status.layer.1"), "96");
  viewer.key("period");
  EXPECT_EQ(viewer.text("capture.title"), "0  cudaMalloc");
  viewer.key("comma");
  viewer.key("comma");
  EXPECT_EQ(viewer.text("capture.chosen"), "capture.finding.0");
}

TEST(Panels, ACapturedTextureBringsItsDescriptorAndItsFetches) {
  Viewer viewer({stored("index_as_coordinate")});
  EXPECT_EQ(viewer.text("sampler.filter.linear"), "on");
  viewer.click("capture.dot");
  EXPECT_THAT(viewer.text("capture.fetch"), HasSubstr("thread (0, 0, 0): tex1D(1) = 0.85"));
  EXPECT_EQ(viewer.text("probe.value"), "0.85");
  viewer.key("f");
  EXPECT_EQ(viewer.text("probe.value"), "1.5");
}

TEST(Panels, TheExampleCaptureIsInTheLessonsMenuAndAnotherFileEndsIt) {
  Viewer viewer({stored("axis_too_long")});
  EXPECT_THAT(viewer.text("view.empty"), HasSubstr("no saved memory"));
  EXPECT_FALSE(viewer.has("probe.value"));
  viewer.click("menu.lessons");
  viewer.click("menu.example_capture");
  EXPECT_EQ(viewer.text("capture.summary"), "2 findings, 6 events");
  viewer.click("capture.fetch.next");
  EXPECT_THAT(viewer.text("capture.fetch"), testing::EndsWith("= " + viewer.text("probe.value")));
  viewer.click("menu.file");
  viewer.click("menu.builtin");
  viewer.click("menu.ramp");
  EXPECT_FALSE(viewer.has("capture.summary"));
  EXPECT_TRUE(viewer.has("probe.value"));
}

TEST(Panels, TwoCapturesOpenWhereTheyPart) {
  const std::string a = stored("checked/loop_and_block");
  const std::string b = stored("checked/loop_and_block-mended");
  for (const std::vector<std::string>& files : {std::vector{a, b}, {a, "--compare", b}}) {
    Viewer viewer(files);
    EXPECT_THAT(viewer.text("capture.parting"), HasSubstr("512 values differ by up to 7"));
    EXPECT_EQ(viewer.text("status.layer.0"), "8");
    EXPECT_EQ(viewer.text("status.layer.1"), "1");
    viewer.click("capture.event.0");
    viewer.click("capture.go_to_parting");
    EXPECT_EQ(viewer.text("status.layer.1"), "1");
  }
}

TEST(Panels, ALongListFillsItsPanelFoldsAndIsSearched) {
  story::Story story;
  const capture::Id out = story.allocate({0});
  for (std::uint32_t step = 0; step < 500; ++step)
    for (const char* name : {"forward(int*)", "backward(int*)"})
      story.launch(name, {1, 1, 1}, {1, 1, 1}, {out}, {step});
  story.copy_back(out);
  Viewer viewer({story.write()});
  EXPECT_THAT(viewer.text("capture.folded.3"), HasSubstr("498 more steps"));
  EXPECT_EQ(viewer.text("capture.chosen"), "capture.event.1000");
  viewer.click("capture.repeat.1");
  EXPECT_TRUE(viewer.has("capture.event.25"));
  viewer.fill("capture.search", "forw");
  viewer.click("capture.event.5");
  viewer.key("period");
  EXPECT_EQ(viewer.text("capture.title"), "7  forward");
  EXPECT_FALSE(viewer.has("capture.event.6"));
  viewer.click("capture.panel.controls");
  EXPECT_TRUE(viewer.has("tab.sampler"));
}

}  // namespace
}  // namespace voxscope::test
