// The window names what it shows truly, and loses no work.
#include "tests/panels/driver/viewer_driver.hpp"
#include "volume/writers.hpp"

namespace voxscope::test {
namespace {

std::string ordinary(const std::string& path) {
  return source_path("tests/data/ordinary-files/" + path);
}

void draw_ruler(Viewer& viewer) {
  viewer.key("m");
  viewer.drag(viewer.in("view.z", 0.4, 0.5), viewer.in("view.z", 0.6, 0.5));
}

TEST(Panels, QuittingAsksAboutMeasuresUntilTheyAreSaved) {
  const Folder folder;
  Viewer viewer({"builtin:ramp"});
  draw_ruler(viewer);
  viewer.key("ctrl+q");
  EXPECT_EQ(viewer.text("dialog"), "Quit without saving?");
  viewer.click("dialog.cancel");
  EXPECT_TRUE(viewer.has("ruler"));
  viewer.key("ctrl+q");
  viewer.click("dialog.save_first");
  viewer.key("ctrl+a");
  viewer.input({"type", folder / "a.json"});
  viewer.send({"key", "Return"});
  viewer.wait_for([&] { return viewer.has_ended(); });

  Viewer again({folder / "a.json"});
  EXPECT_TRUE(again.has("ruler"));
  again.send({"key", "ctrl+q"});
  again.wait_for([&] { return again.has_ended(); });
}

TEST(Panels, UndoOutlastsALesson) {
  Viewer viewer({"builtin:ramp"});
  draw_ruler(viewer);
  viewer.click("menu.lessons");
  viewer.click("menu.coordinate-units");
  viewer.click("lesson.title.close");
  EXPECT_TRUE(viewer.has("ruler"));
  viewer.key("ctrl+z");
  EXPECT_FALSE(viewer.has("ruler"));
}

TEST(Panels, ANaNIsFoundInAnyComponent) {
  const Folder folder;
  std::vector<float> values(std::size_t{3} * 5 * 6 * 7, -1);
  values[2 * 5 * 6 * 7 + 42 + 7 + 3] = NAN;
  Viewer viewer({folder.write("a.npy", encode_npy(std::as_bytes(std::span(values)), DType::float32,
                                                  {3, 5, 6, 7})),
                 "--axes", "czyx"});
  viewer.key("j");
  EXPECT_THAT(viewer.text("status.voxel"), HasSubstr("(3, 1, 1) = nan"));
}

TEST(Panels, UnevenSlicesKeepTheirNumbers) {
  Viewer viewer({ordinary("dicom-uneven-steps/series")});
  viewer.key("Home");
  for (int slice = 0; slice < 10; ++slice) {
    EXPECT_THAT(viewer.text("status.voxel"), HasSubstr(fmt::format("(4, 3, {}) =", slice)));
    viewer.key("Page_Up");
  }
  viewer.click("tab.view");
  EXPECT_EQ(viewer.text("view.axis.0.length"), "10");
}

TEST(Panels, AVoxelInTwoSegmentsNamesBoth) {
  Viewer viewer(
      {ordinary("seg-nrrd-layers/scan.nrrd"), ordinary("seg-nrrd-layers/overlapping.seg.nrrd")});
  viewer.key("i");
  viewer.click("measure.kind.labels");
  viewer.click("measure.label.2");
  EXPECT_THAT(viewer.text("status.layer.1"), AllOf(HasSubstr("lesion"), HasSubstr("kidney")));
}

}  // namespace
}  // namespace voxscope::test
