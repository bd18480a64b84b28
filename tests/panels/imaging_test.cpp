// The crop box, the lists of labels and markups, scores, and the preview of a figure.
#include "tests/panels/driver/viewer_driver.hpp"
#include "tests/support/engine_rig.hpp"

namespace voxscope::test {
namespace {

/// Label 1 is a bar that B has moved by ten voxels, and label 2 is in A alone.
struct Segmentations {
  std::string bars(const std::string& name, std::int64_t first, bool has_second) const {
    const Volume volume = volume_of({50, 50, 9}, DType::uint8, [=](const Int3& at) {
      if (at[0] >= first && at[0] < first + 20 && at[1] >= 30 && at[1] < 45) return 1;
      return has_second && at[1] >= 5 && at[1] < 15 ? 2 : 0;
    });
    return folder.write(name, nifti_of(volume, upright));
  }

  Folder folder;
  std::string scan = folder.write("scan.nii", nifti_of(counting_volume({50, 50, 9}), upright));
  std::string a = bars("a.nii", 10, true);
  std::string b = bars("b.nii", 20, false);
};

bool shows(const Viewer& viewer, Colour colour) {
  return std::ranges::count(viewer.pixels("view.z"), colour) > 100;
}

TEST(Panels, TheCropBoxIsDraggedInASliceAndIn3D) {
  Viewer viewer({"builtin:planet", "--view", "pair", "--workspace", "view"});
  viewer.click("tab.3d");
  viewer.click("rendering.crop");
  const std::string whole = viewer.text("rendering.crop.last.x");
  const std::vector<Colour> before = viewer.pixels("view.3d");
  const std::string slice = viewer.text("view.z.title");
  EXPECT_FALSE(viewer.has("view.z.crop.z.last"));
  viewer.drag(viewer.in("view.z.crop.x.last"), viewer.in("view.z"));
  EXPECT_NEAR(std::stod(viewer.text("rendering.crop.last.x")), std::stod(whole) / 2, 1.5);
  EXPECT_GT(changed(before, viewer.pixels("view.3d")), 0.02);

  const Point compass = viewer.in("view.3d.compass.x");
  viewer.drag(viewer.in("view.3d.crop.y.first"), viewer.in("view.3d"));
  EXPECT_GT(std::stod(viewer.text("rendering.crop.first.y")), std::stod(whole) / 4);
  EXPECT_EQ(viewer.in("view.3d.compass.x").y, compass.y);
  EXPECT_EQ(viewer.text("view.z.title"), slice);
  viewer.key("ctrl+z");
  EXPECT_EQ(viewer.text("rendering.crop.first.y"), "0");
}

TEST(Panels, EachLabelIsHiddenOrShownAlone) {
  const Segmentations files;
  Viewer viewer({files.scan, files.a, "--view", "single", "--workspace", "view"});
  viewer.click("layers.1");
  viewer.click("labels.fill.filled");
  const auto seen = [&] {
    const auto has = [&](std::uint32_t label) {
      return shows(viewer, solid(automatic_colour(label) & ~opaque) & ~opaque);
    };
    return std::pair(has(1), has(2));
  };
  EXPECT_EQ(seen(), std::pair(true, true));
  viewer.click("labels.1.shown");
  EXPECT_EQ(seen(), std::pair(false, true));
  viewer.click("labels.1.alone");
  EXPECT_EQ(seen(), std::pair(true, false));
  viewer.click("labels.2.shown");
  EXPECT_EQ(seen(), std::pair(true, true));
}

TEST(Panels, TwoSegmentationsAreScoredAndTheirDisagreementHasAKey) {
  const Segmentations files;
  Viewer viewer({files.scan, files.a, files.b, "--view", "single", "--workspace", "view"});
  viewer.key("i");
  viewer.click("measure.kind.scores");
  EXPECT_EQ(viewer.text("measure.label.1"), "0.5 0.333333333 10 2700 2700");
  EXPECT_EQ(viewer.text("measure.label.2"), "0 0 nan 4500 0");
  viewer.click("measure.agreement");
  EXPECT_THAT((std::array{viewer.text("key.0"), viewer.text("key.1"), viewer.text("key.2")}),
              ElementsAre("only A", "only B", "both"));
  for (const std::string swatch : {"key.0", "key.1"})
    EXPECT_TRUE(shows(viewer, viewer.pixel(swatch, 0.5, 0.5)));
  viewer.click("measure.label.1");
  EXPECT_THAT(viewer.text("status.voxel"), HasSubstr("(10, "));
}

TEST(Panels, RulersAndRegionsAreAListWithNamesThatGoesIntoATable) {
  const Segmentations files;
  Viewer viewer({files.scan, "--view", "single"});
  viewer.key("i");
  viewer.click("measure.ruler");
  viewer.click(viewer.in("view.z"));
  EXPECT_FALSE(viewer.has("markup.0"));
  for (const double y : {0.4, 0.5})
    viewer.drag(viewer.in("view.z", 0.4, y), viewer.in("view.z", y + 0.2, y));
  viewer.click("measure.box");
  viewer.drag(viewer.in("view.z", 0.4, 0.6), viewer.in("view.z", 0.5, 0.65));
  viewer.fill("markup.1.name", "=Width");
  viewer.click("markup.0.remove");
  EXPECT_FALSE(viewer.has("ruler.1"));
  viewer.click("measure.export");
  viewer.fill("dialog.name", files.folder / "table.csv");
  viewer.wait_until([&] { return exists(Path(files.folder / "table.csv")); });
  EXPECT_THAT(read_file(files.folder / "table.csv"),
              AllOf(HasSubstr("\"Box 1\",,\r\nruler,"),
                    HasSubstr("\"'=Width\"," + viewer.text("ruler").substr(0, 3))));
  viewer.send({"key", "ctrl+q"});
  viewer.wait_for([&] { return viewer.has_ended(); });
}

TEST(Panels, TheFiguresPreviewFollowsItsSettings) {
  Viewer viewer({"builtin:ramp"});
  viewer.key("ctrl+f");
  EXPECT_EQ(viewer.text("figure.preview"), "drawn");
  const auto white = [&] { return std::ranges::count(viewer.pixels("figure.preview"), 0xFFFFFF); };
  const auto before = white();
  viewer.click("figure.background.white");
  EXPECT_GT(white(), before + 5000);
  viewer.click("figure.mm");
  viewer.fill("figure.width", "5000");
  EXPECT_THAT(viewer.text("figure.preview"), HasSubstr("over the limit"));
}

}  // namespace
}  // namespace voxscope::test
