// Several layers in the panels.
#include "tests/panels/driver/viewer_driver.hpp"
#include "tests/support/engine_rig.hpp"

namespace voxscope::test {
namespace {

struct Files {
  Folder folder;
  std::string scan = folder.write("scan.nii", nifti_of(counting_volume({100, 100, 6}), upright));
  /// Label 7 on the patient's right, on a mirrored grid of half the resolution.
  Volume halves =
      volume_of({50, 50, 3}, DType::uint8, [](const Int3& at) { return at[0] < 25 ? 7 : 0; });
  std::string mask = folder.write(
      "mask.nii", nifti_of(halves, {{{-2, 0, 0, 98.5}, {0, 2, 0, 0.5}, {0, 0, 2, 0.5}}}));
  std::string names = folder.write("names.txt", "7 255 0 0 1 1 1 \"Right half\"\n");
};

TEST(Panels, LayersAreReadReorderedHiddenAndRemoved) {
  const Files files;
  Viewer viewer({files.scan, files.mask, files.names, "--workspace", "cuda"});
  viewer.hover(viewer.in("view.z", 0.3, 0.4));
  EXPECT_EQ(viewer.text("status.layer.1"), "7 Right half");
  viewer.click("layers.1");
  EXPECT_TRUE(viewer.has("sampler.labels"));
  viewer.click("labels.fill.filled");
  EXPECT_EQ(viewer.pixel("view.z", 0.3, 0.4), 0xFF0000);
  EXPECT_NE(viewer.pixel("view.z", 0.7, 0.4), 0xFF0000);
  viewer.key("v");
  EXPECT_NE(viewer.pixel("view.z", 0.3, 0.4), 0xFF0000);
  viewer.key("v");
  viewer.drag(viewer.in("layers.1"), viewer.in("layers.0", 0.5, 0.8));
  EXPECT_EQ(viewer.text("layers.0"), "mask.nii");
  EXPECT_NE(viewer.pixel("view.z", 0.3, 0.4), 0xFF0000);
  viewer.click("layers.remove");
  EXPECT_FALSE(viewer.has("layers.1"));
  EXPECT_EQ(viewer.text("volume.name"), "scan.nii");
}

TEST(Panels, ALayerFromTheMenuThatLiesElsewhereIsAlignedByOneClick) {
  const Files files;
  Viewer viewer({files.scan, "--workspace", "cuda"});
  viewer.click("menu.file");
  viewer.click("menu.add_layer");
  viewer.fill(
      "dialog.name",
      files.folder.write("far.nii",
                         nifti_of(files.halves, {{{1, 0, 0, 900}, {0, 1, 0, 0}, {0, 0, 1, 0}}})));
  EXPECT_THAT(viewer.text("message.0"), HasSubstr("does not overlap"));
  viewer.click("message.0.align");
  EXPECT_FALSE(viewer.has("message.0"));
  viewer.key("Home");
  viewer.hover(viewer.in("view.z", 0.85, 0.8));
  EXPECT_EQ(viewer.text("status.layer.1"), "7");
}

TEST(Panels, ARefusedSecondVolumeKeepsTheFirst) {
  const Files files;
  const Viewer viewer({files.scan, "--compare", files.folder / "absent.nii"});
  EXPECT_EQ(viewer.text("volume.name"), "scan.nii");
  EXPECT_THAT(viewer.text("message.0"), HasSubstr("absent.nii"));
}

TEST(Panels, ClosingALessonBringsBackTheUsersLayers) {
  const Files files;
  Viewer viewer({files.scan, files.mask});
  viewer.key("End");
  for (const char* lesson : {"menu.half-texel", "menu.pitch"}) {
    viewer.click("menu.lessons");
    viewer.click(lesson);
  }
  viewer.click("lesson.title.close");
  EXPECT_EQ(viewer.text("layers.1"), "mask.nii");
  EXPECT_EQ(viewer.text("view.z.title"), "Axial 5");
}

}  // namespace
}  // namespace voxscope::test
