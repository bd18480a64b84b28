// Opening arrays and saving files, in the panels.
#include "tests/panels/driver/viewer_driver.hpp"

namespace voxscope::test {
namespace {

using testing::EndsWith;

std::string fixture(const std::string& name) { return source_path("tests/data/volumes") / name; }

TEST(Panels, ANoticeOffersOtherAxesAndTheViewTabSetsAny) {
  Viewer viewer({fixture("channels-last.npy")});
  EXPECT_EQ(viewer.text("volume.details"), "3×7×6 uint8, 5 frames");
  viewer.click("message.0.axes");
  EXPECT_EQ(viewer.text("volume.details"), "7×6×5 uint8, 3 components");
  EXPECT_FALSE(viewer.has("message.0"));
  viewer.click("tab.view");
  viewer.click("view.axis.0");
  viewer.click("view.axis.0.time");
  EXPECT_EQ(viewer.text("volume.details"), "7×6×1 uint8, 3 components, 5 frames");
  viewer.click("view.axes.restore");
  EXPECT_EQ(viewer.text("volume.details"), "3×7×6 uint8, 5 frames");
}

TEST(Panels, ADismissedNoticeCanBeReadAgain) {
  Viewer viewer({fixture("channels-last.npy")});
  const std::string notice = viewer.text("message.0");
  viewer.click("message.0.close");
  EXPECT_FALSE(viewer.has("message.0"));
  viewer.click("menu.help");
  viewer.click("menu.log");
  EXPECT_EQ(viewer.text("log.0"), "channels-last.npy: " + notice);
  EXPECT_FALSE(viewer.has("log.1"));
}

TEST(Panels, ComplexDataShowsEitherPartItsMagnitudeOrItsPhase) {
  Viewer viewer({fixture("wave.npy")});
  const auto shown = [&](const std::string& choice) {
    viewer.click("scrub.derived");
    viewer.click("scrub.derived." + choice);
    const std::string text = viewer.text("status.voxel");
    return std::stod(text.substr(text.find('=') + 1));
  };
  const double magnitude = shown("Magnitude");
  const double imaginary = shown("Imaginary");
  const double phase = shown("Phase");
  const double real = shown("Real");
  EXPECT_NE(real, imaginary);
  EXPECT_DOUBLE_EQ(magnitude, std::hypot(real, imaginary));
  EXPECT_DOUBLE_EQ(phase, std::atan2(imaginary, real));
}

TEST(Panels, SavesHappenWhileAVolumePlaysAndBeforeQuitting) {
  const Folder folder;
  const std::string frames =
      folder.write("a.raw", open({.path = "builtin:planet"}).storage->text());
  Viewer viewer({frames, "--dims", "72,56,5", "--frames", "4", "--dtype", "uint8",
                 "--allow-extra-bytes", "--view", "four"});
  viewer.send({"key", "space"});
  for (const auto& [keys, name] : {std::pair("ctrl+s", "scene.json"), {"ctrl+e", "view.png"}}) {
    viewer.send({"key", keys});
    viewer.wait_for([&] { return viewer.has("dialog.name"); });
    viewer.send({"sleep", "0.2", "type", folder / name});
    viewer.send({"key", "Return"});
    viewer.wait_for([&] { return !viewer.has("dialog.name"); });
  }
  viewer.send({"key", "ctrl+q"});
  viewer.wait_for([&] { return viewer.has_ended(); });
  EXPECT_THAT(read_file(folder / "scene.json"), HasSubstr("\"four\""));
  EXPECT_THAT(read_file(folder / "view.png"), testing::StartsWith("\x89PNG"));
}

TEST(Panels, AUrlThatCannotBeReadIsRefusedWithoutItsSecret) {
  Viewer viewer({"builtin:ramp"});
  for (const char* url : {"https://me:secret@[oops/a.nii", "http://me:secret@host:port/a.nii"}) {
    viewer.key("ctrl+o");
    viewer.fill("dialog.name", url);
    EXPECT_THAT(viewer.text("message.0"),
                AllOf(HasSubstr("URL cannot be read"), testing::Not(HasSubstr("secret"))));
  }
}

TEST(Panels, AFailedSaveSaysSo) {
  const Folder folder;
  Viewer viewer({"builtin:ramp"});
  viewer.key("ctrl+s");
  viewer.fill("dialog.name", folder / "absent/scene.json");
  EXPECT_THAT(viewer.text("message.0"),
              AllOf(HasSubstr("Not saved"), EndsWith("No such file or directory")));
}

TEST(Panels, DamagedPreferencesAreRepairedAndUsedAgain) {
  const Folder folder;
  folder.write("voxscope/preferences.json", "{\"rec");
  const Viewer viewer({fixture("flat.npy")}, &folder);
  EXPECT_THAT(viewer.text("message.0"), HasSubstr("preferences.json.damaged"));
  EXPECT_THAT(read_file(folder / "voxscope/preferences.json"), HasSubstr("flat.npy"));
}

}  // namespace
}  // namespace voxscope::test
