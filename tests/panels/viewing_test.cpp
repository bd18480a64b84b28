// The window as someone with a scan or a simulation uses it.
#include <set>

#include "app/ui/actions.hpp"
#include "tests/panels/driver/viewer_driver.hpp"

namespace voxscope::test {
namespace {

constexpr Colour white = 0xFFFFFF;
constexpr Colour black = 0;

Volume bright_where(const std::function<bool(const Int3&)>& is_bright, double brightness = 100) {
  return volume_of({100, 100, 6}, DType::float32,
                   [&](const Int3& at) { return is_bright(at) ? brightness : 0; });
}

void through_dialog(Viewer& viewer, const std::string& keys, const std::string& path) {
  viewer.key(keys);
  viewer.fill("dialog.name", path);
}

TEST(Panels, ThePatientsRightIsWhereItsLabelSays) {
  const Folder folder;
  for (const double direction : {1, -1}) {
    const Volume right_is_bright =
        bright_where([&](const Int3& at) { return (at[0] >= 50) == (direction > 0); });
    Viewer viewer({folder.write(
        "head.nii",
        nifti_of(right_is_bright, {{{direction, 0.1, 0, 0}, {0, 1, 0, 0}, {0, 0, 3, 0}}}))});
    EXPECT_EQ(viewer.text("view.z.left"), "R");
    EXPECT_EQ(viewer.pixel("view.z", 0.3, 0.4), white);
    EXPECT_EQ(viewer.pixel("view.z", 0.7, 0.4), black);
    viewer.click("tab.view");
    viewer.click("view.orientation.neurological");
    EXPECT_EQ(viewer.text("view.z.left"), "L");
    EXPECT_EQ(viewer.pixel("view.z", 0.7, 0.4), white);
    viewer.click("view.orientation.storage");
    EXPECT_EQ(viewer.pixel("view.z", 0.7, 0.4), viewer.text("view.z.right") == "R" ? white : black);
  }
}

TEST(Panels, NaNAndInfinitiesHaveTheirOwnColours) {
  const Folder folder;
  const Volume volume = volume_of({100, 100, 1}, DType::float32, [](const Int3& at) {
    return std::array<double, 5>{NAN, INFINITY, -INFINITY, 0,
                                 7}[static_cast<std::size_t>(at[0] / 20)];
  });
  const Viewer viewer({folder.write("a.npy", npy_of(volume))});
  std::vector<Colour> found;
  for (const double x : {0.13, 0.3, 0.5, 0.7, 0.87})
    found.push_back(viewer.pixel("view.z", x, 0.3));
  EXPECT_THAT(found, ElementsAre(0xD926BF, 0xFF8C00, 0x00BFF2, black, white));
}

TEST(Panels, TheBarUnderTheViewsTakesClicks) {
  Viewer viewer({"builtin:planet"});
  viewer.click("scrub.x");
  viewer.click(viewer.in("scrub.slice", 0.99));
  EXPECT_EQ(viewer.text("view.x.title"), "x 143, outside");
  viewer.click("scrub.ruler");
  EXPECT_EQ(viewer.text("scrub.ruler"), "on");
  viewer.click("scrub.arrangement");
  viewer.click("scrub.arrangement.Three slices");
  EXPECT_TRUE(viewer.has("view.y"));
  viewer.click("scrub.play");
  viewer.wait_until([&] { return viewer.text("view.x.title") != "x 143, outside"; });
}

TEST(Panels, HandlesOnTheHistogramsChangeThePictures) {
  Viewer viewer({"builtin:planet", "--view", "pair"});
  const auto drag_left = [&](const std::string& handle, const std::string& view) {
    const std::vector<Colour> before = viewer.pixels(view);
    const Point at = viewer.in(handle);
    viewer.drag(at, {at.x - 60, at.y});
    return changed(before, viewer.pixels(view));
  };
  EXPECT_GT(drag_left("contrast.high_handle", "view.z"), 0.5);
  viewer.click("tab.3d");
  EXPECT_GT(drag_left("rendering.point.0", "view.3d"), 0.05);
}

TEST(Panels, TheSameBytesAreReadAnotherWayOrDiagnosed) {
  Viewer viewer({"builtin:ramp"});
  viewer.click("tab.memory");
  viewer.click("layout.byte_order.big");
  EXPECT_THAT(viewer.text("status.voxel"), testing::EndsWith("= 59904"));
  viewer.fill("layout.row_pitch", "32");
  EXPECT_THAT(viewer.text("layout.problem"), HasSubstr("needs 752 bytes, but there are 384"));
  viewer.click("layout.restore");
  EXPECT_THAT(viewer.text("status.voxel"), testing::EndsWith("= 234"));
}

TEST(Panels, LinkedViewsFollowAClickInASliceOrOnASurface) {
  Viewer viewer({"builtin:planet", "--view", "four"});
  viewer.click(viewer.in("view.z", 0.4, 0.5));
  EXPECT_EQ(viewer.text("view.x.title"), "x 23");
  viewer.key("Right");
  EXPECT_EQ(viewer.text("view.x.title"), "x 24");
  viewer.click(viewer.in("view.3d", 0.52, 0.52));
  // The near side of the planet, whose radius is 11 around slice 20.
  EXPECT_NEAR(std::stod(viewer.text("view.z.title").substr(2)), 10.5, 2);
  const std::vector<Colour> before = viewer.pixels("view.3d");
  viewer.drag(viewer.in("view.3d"), viewer.in("view.3d", 0.8, 0.5));
  EXPECT_GT(changed(before, viewer.pixels("view.3d")), 0.05);
  viewer.click(viewer.in("view.y"), 1, 2);
  EXPECT_FALSE(viewer.has("view.z"));
  viewer.key("6");
  EXPECT_TRUE(viewer.has("tile.11"));
}

TEST(Panels, AWatchedFileIsReloadedAndAHalfWrittenOneIsSurvived) {
  const Folder folder;
  const std::string left = npy_of(bright_where([](const Int3& at) { return at[0] < 50; }));
  const std::string right = npy_of(bright_where([](const Int3& at) { return at[0] >= 50; }));
  Viewer viewer({folder.write("a.npy", left), "--watch"});
  viewer.key("End");
  folder.write("a.npy", right.substr(0, 5000));
  viewer.wait_until([&] { return viewer.has("message.0"); });
  EXPECT_THAT(viewer.text("message.0"), HasSubstr("truncated"));
  viewer.key("Page_Down");
  EXPECT_EQ(viewer.pixel("view.z", 0.3, 0.4), white);
  folder.write("a.npy", right);
  viewer.wait_until([&] { return !viewer.has("message.0"); });
  EXPECT_EQ(viewer.pixel("view.z", 0.3, 0.4), black);
  EXPECT_EQ(viewer.text("view.z.title"), "z 4");
}

TEST(Panels, AMappedFileThatIsCutShortIsNotShownAsZeros) {
  const Folder folder;
  Viewer viewer({folder.write("a.npy", npy_of(counting_volume({100, 100, 6})))});
  folder.write("a.npy", "");
  viewer.key("End");
  EXPECT_THAT(viewer.text("view.truncated"), HasSubstr("a.npy"));
}

TEST(Panels, ASecondVolumeShowsItsLargestError) {
  const Folder folder;
  Viewer viewer(
      {folder.write("gpu.npy",
                    npy_of(bright_where([](const Int3& at) { return at == Int3{7, 8, 1}; }, 0.25))),
       "--compare",
       folder.write("reference.npy", npy_of(bright_where([](const Int3&) { return false; })))});
  EXPECT_EQ(viewer.text("compare.volume.largest"), "0.25");
  viewer.click("compare.go");
  EXPECT_THAT(viewer.text("status.voxel"), HasSubstr("(7, 8, 1) = 0.25"));
  viewer.key("b");
  EXPECT_THAT(viewer.text("status.voxel"), testing::EndsWith("= 0"));
}

TEST(Panels, ARawDumpWithAnUnknownPitchIsImported) {
  const Folder folder;
  Viewer viewer({folder.write("dump.bin", open({.path = "builtin:pitched"}).storage->text())});
  EXPECT_EQ(viewer.text("import.row_pitch"), "1024");
  const std::vector<Colour> straight = viewer.pixels("import.preview");
  viewer.fill("import.row_pitch", "1020");
  EXPECT_GT(changed(straight, viewer.pixels("import.preview")), 0.2);
  viewer.click("import.find_pitch");
  viewer.click("import.accept");
  EXPECT_EQ(viewer.text("volume.details"), "160×120×9 float32");
}

TEST(Panels, AFailedLoadKeepsTheVolumeAndAChoiceIsOffered) {
  const Folder folder;
  Viewer viewer({"builtin:ramp"});
  through_dialog(viewer, "ctrl+o", folder.write("bad.nii", "not a scan"));
  EXPECT_THAT(viewer.text("message.0"), HasSubstr("bad.nii"));
  EXPECT_EQ(viewer.text("volume.name"), "Numbered ramp");
  through_dialog(viewer, "ctrl+o", source_path("tests/data/volumes/several.h5"));
  viewer.click("dialog.choice.1");
  const std::string first_frame = viewer.text("probe.value");
  viewer.key("bracketright");
  EXPECT_EQ(std::stod(viewer.text("probe.value")), std::stod(first_frame) + 1);
}

TEST(Panels, ScenesExportsAndRecentFilesAreSaved) {
  const Folder folder;
  const std::string input = folder.write("a.npy", npy_of(counting_volume({4, 3, 2})));
  {
    Viewer viewer({input}, &folder);
    viewer.key("f x");
    through_dialog(viewer, "ctrl+s", folder / "scene");
    through_dialog(viewer, "ctrl+e", folder / "figure.png");
    viewer.click("menu.file");
    viewer.click("menu.export_slice_values");
    viewer.fill("dialog.name", folder / "slice");
  }
  EXPECT_THAT(read_file(folder / "figure.png"), testing::StartsWith("\x89PNG"));
  EXPECT_THAT(values_of(open({.path = folder / "slice.npy"}).view()),
              ElementsAre(2, 6, 10, 14, 18, 22));
  Viewer viewer({folder / "scene.json"}, &folder);
  EXPECT_EQ(viewer.text("sampler.filter"), "point");
  EXPECT_TRUE(viewer.has("view.x"));
  viewer.click("menu.file");
  viewer.click("menu.recent");
  EXPECT_EQ(viewer.text("menu.recent.0"), input);
}

TEST(Panels, NoTwoActionsShareAKey) {
  std::set<std::pair<ImGuiKeyChord, char>> keys;
  for (const Action& action : actions()) {
    const std::pair key(action.shortcut.chord, action.shortcut.character);
    EXPECT_TRUE(keys.insert(key).second || key == decltype(key)()) << action.title;
  }
}

}  // namespace
}  // namespace voxscope::test
