// Opening arrays and saving files, in the real window.
#include "tests/window/viewer_driver.hpp"

namespace voxscope::test {
namespace {

using testing::EndsWith;

std::string fixture(const std::string& name) { return source_path("tests/data/volumes") / name; }

TEST(Viewing, ANoticeOffersOtherAxesAndTheViewTabSetsAny) {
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

TEST(Viewing, ComplexDataShowsEitherPartItsMagnitudeOrItsPhase) {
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

TEST(Viewing, SavesHappenWhileAVolumePlaysAndBeforeQuitting) {
  const Folder folder;
  const std::string frames =
      folder.write("a.raw", open({.path = "builtin:planet"}).storage->text());
  Viewer viewer({frames, "--dims", "72,56,5", "--frames", "4", "--dtype", "uint8",
                 "--allow-extra-bytes", "--view", "four"});
  send_input({"key", "space"});
  for (const auto& [keys, name] : {std::pair("ctrl+s", "scene.json"), {"ctrl+e", "view.png"}}) {
    send_input({"key", keys});
    viewer.wait_for([&] { return viewer.has("dialog.name"); });
    send_input({"sleep", "1", "type", folder / name});
    send_input({"key", "Return"});
    viewer.wait_for([&] { return !viewer.has("dialog.name"); });
  }
  send_input({"key", "ctrl+q"});
  viewer.wait_for([&] { return viewer.has_ended(); });
  EXPECT_THAT(read_file(folder / "scene.json"), HasSubstr("\"four\""));
  EXPECT_THAT(read_file(folder / "view.png"), testing::StartsWith("\x89PNG"));
}

TEST(Viewing, AFailedSaveSaysSo) {
  const Folder folder;
  Viewer viewer({"builtin:ramp"});
  viewer.key("ctrl+s");
  viewer.fill("dialog.name", folder / "absent/scene.json");
  EXPECT_THAT(viewer.text("message.0"),
              AllOf(HasSubstr("Not saved"), EndsWith("No such file or directory")));
}

TEST(Viewing, DamagedPreferencesAreRepairedAndUsedAgain) {
  const Folder folder;
  folder.write("voxscope/preferences.json", "{\"rec");
  const Viewer viewer({fixture("flat.npy")}, &folder);
  EXPECT_THAT(viewer.text("message.0"), HasSubstr("preferences.json.damaged"));
  EXPECT_THAT(read_file(folder / "voxscope/preferences.json"), HasSubstr("flat.npy"));
}

}  // namespace
}  // namespace voxscope::test
