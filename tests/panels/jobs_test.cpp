// Finishing a job in the panels: workspaces, measuring, cases, undo and figures.
#include "tests/panels/driver/viewer_driver.hpp"
#include "tests/support/engine_rig.hpp"

namespace voxscope::test {
namespace {

using testing::EndsWith;

struct Study {
  Study() {
    for (int number = 1; number <= 3; ++number) {
      folder.write(fmt::format("scan{}.nii", number),
                   nifti_of(counting_volume({20, 20, 20}, DType::int16, -number), upright));
      const auto label_at = [number](const Int3& at) {
        return at[2] == 0 && at[0] < 10 ? number : 0;
      };
      folder.write(fmt::format("mask{}.nii", number),
                   nifti_of(volume_of({20, 20, 20}, DType::uint8, label_at), upright));
    }
  }

  Folder folder;
  std::string scan = folder / "scan1.nii";
  std::string mask = folder / "mask1.nii";
};

TEST(Panels, AScanOpensInViewUntilTheUserChoosesOtherwise) {
  const Study study;
  const Folder config;
  {
    Viewer viewer({study.scan}, &config);
    EXPECT_EQ(viewer.text("workspace.view"), "on");
    EXPECT_TRUE(viewer.has("view.x") && viewer.has("view.3d"));
    EXPECT_EQ(viewer.text("file.orientation"), "x R, y A, z S");
    for (const char* control :
         {"sampler.filter.point", "sampler.address_all.wrap", "sampler.normalized"})
      viewer.click(control);
    viewer.key("w");
    EXPECT_FALSE(viewer.has("view.3d"));
    EXPECT_EQ(viewer.text("sampler.filter"), "point");
    EXPECT_EQ(viewer.text("sampler.address_z"), "wrap");
    EXPECT_EQ(viewer.text("sampler.normalized"), "on");
  }
  EXPECT_EQ(Viewer({study.scan}, &config).text("workspace.cuda"), "on");
  EXPECT_EQ(Viewer({study.scan, "--workspace", "view"}, &config).text("workspace.view"), "on");
}

TEST(Panels, TheFirstScreenOffersTheThreeWaysIn) {
  Viewer viewer({});
  EXPECT_EQ(viewer.text("workspace.cuda"), "on");
  for (const auto& [way, title] : {std::pair("welcome.open", "Open a volume or a scene"),
                                   {"welcome.capture", "Capture a program"}}) {
    viewer.click(way);
    EXPECT_EQ(viewer.text("dialog"), title);
    viewer.key("Escape");
  }
  for (const auto& [item, title] : {std::pair("menu.how_to_capture", "Capture a program"),
                                    {"menu.how_to_follow", "Follow a simulation"}}) {
    viewer.click("menu.file");
    viewer.click(item);
    EXPECT_EQ(viewer.text("dialog"), title);
    viewer.click("dialog.cancel");
  }
  viewer.click("welcome.lesson");
  EXPECT_TRUE(viewer.has("menu.half-texel"));
  viewer.key("Escape");
  EXPECT_FALSE(viewer.has("menu.half-texel"));
}

TEST(Panels, LabelsAreMeasuredCaseByCaseAndExported) {
  const Study study;
  Viewer viewer({study.scan, study.mask});
  viewer.key("i");
  viewer.click("measure.kind.labels");
  viewer.click("measure.label.1");
  EXPECT_EQ(viewer.text("view.z.title"), "Axial 0");
  viewer.key("ctrl+Right");
  EXPECT_EQ(viewer.text("case.place"), "2 of 3");
  EXPECT_THAT(viewer.text("status.voxel"), HasSubstr("(5, 0, 0) = 3"));
  EXPECT_THAT(viewer.text("measure.label.2"), testing::StartsWith("200 200 192.5 "));
  viewer.click("measure.export");
  viewer.fill("dialog.name", study.folder / "table");
  EXPECT_EQ(read_file(study.folder / "table.csv").substr(0, 6), "label,");
  EXPECT_THAT(read_file(study.folder / "table.csv"), HasSubstr("\n2,\"\",200,200,192.5,"));
  viewer.key("ctrl+z");
  EXPECT_EQ(viewer.text("layers.1"), "mask1.nii");
  viewer.key("ctrl+shift+z");
  EXPECT_EQ(viewer.text("layers.1"), "mask2.nii");
}

TEST(Panels, ADragMeasuresAndIsUndoneInOneStep) {
  const Study study;
  Viewer viewer({study.scan, "--view", "single"});
  viewer.key("i");
  viewer.click("measure.box");
  viewer.drag(viewer.in("view.z", 0.52, 0.52), viewer.in("view.z", 0.3, 0.3));
  EXPECT_LT(std::stoi(viewer.text("measure.first.z")), 10);
  EXPECT_NE(viewer.text("measure.0.voxels"), "8,000");
  viewer.key("ctrl+z");
  EXPECT_EQ(viewer.text("measure.0.voxels"), "8,000");
  viewer.click("measure.sphere");
  viewer.click(viewer.in("view.z"));
  viewer.click("measure.centre");
  viewer.fill("measure.radius", "1");
  EXPECT_EQ(viewer.text("measure.0.voxels"), "7");
  EXPECT_EQ(viewer.text("measure.0.mean"), "4209");
  viewer.click("measure.ruler");
  viewer.drag(viewer.in("view.z", 0.3, 0.5), viewer.in("view.z", 0.7, 0.5));
  EXPECT_TRUE(viewer.has("measure.plot.0"));
}

TEST(Panels, NaNAreCountedAndVisitedAndAPositionIsTyped) {
  const Folder folder;
  const Volume volume = volume_of({9, 9, 9}, DType::float32, [](const Int3& at) {
    return at == Int3{1, 2, 3} || at == Int3{8, 8, 7} ? NAN : static_cast<double>(at[0]);
  });
  Viewer viewer({folder.write("a.npy", npy_of(volume))});
  EXPECT_EQ(viewer.text("status.not_finite"), "2 NaN");
  viewer.click("status.not_finite");
  EXPECT_EQ(viewer.text("status.voxel"), "voxel (8, 8, 7) = nan");
  viewer.key("j");
  EXPECT_EQ(viewer.text("status.voxel"), "voxel (1, 2, 3) = nan");
  viewer.key("ctrl+g");
  viewer.input({"type", "6 5 4"});
  viewer.key("Return");
  EXPECT_EQ(viewer.text("status.voxel"), "voxel (6, 5, 4) = 6");
}

TEST(Panels, TheWindowAndTheCommandMakeTheSameFigure) {
  const Study study;
  Viewer viewer({study.scan, study.mask});
  viewer.key("ctrl+f");
  viewer.fill("figure.width", "333");
  viewer.fill("figure.height", "222");
  viewer.click("figure.background.white");
  viewer.click("figure.crosshair");
  viewer.fill("dialog.name", study.folder / "window");
  viewer.key("ctrl+s");
  viewer.fill("dialog.name", study.folder / "scene");
  ASSERT_EQ(
      run_voxscope({"figure", study.folder / "scene.json", "-o", study.folder / "a.png"}).error,
      "");
  run_voxscope({"figure", study.scan, study.mask, "--size", "333,222", "--background", "white",
                "--crosshair", "--view", "four", "-o", study.folder / "b.png"});
  EXPECT_EQ(read_file(study.folder / "window.png"), read_file(study.folder / "a.png"));
  EXPECT_EQ(read_file(study.folder / "window.png"), read_file(study.folder / "b.png"));
}

TEST(Panels, ACancelledMovieLeavesTheOldFile) {
  const Study study;
  Viewer viewer({study.scan});
  viewer.key("ctrl+f");
  viewer.click("figure.movie.turn");
  viewer.fill("figure.steps", "90000");
  viewer.fill("dialog.name", study.folder.write("turn.mp4", "old"));
  viewer.send({"key", "Return"});
  viewer.wait_for(
      [&] { return viewer.has("writing.close") && viewer.in("writing.close").x > 1000; });
  const Point cancel = viewer.in("writing.close");
  viewer.input({"mousemove", std::to_string(cancel.x), std::to_string(cancel.y), "sleep", "0.5",
                "click", "1"});
  EXPECT_THAT(viewer.text("message.0"), HasSubstr("Cancelled"));
  EXPECT_EQ(read_file(study.folder / "turn.mp4"), "old");
}

TEST(Panels, TheProbeIsInRealUnits) {
  const Folder folder;
  const Volume steps =
      volume_of({4, 1, 1}, DType::int16, [](const Int3& at) { return at[0] < 2 ? -704 : -777; });
  Viewer viewer({folder.write("a.npy", npy_of(steps))});
  EXPECT_EQ(viewer.text("probe.real"), "-777");
  EXPECT_THAT(viewer.text("probe.value"), testing::StartsWith("-0.0237"));
  EXPECT_EQ(viewer.text("probe.plot"), "-777 -704");
  viewer.key("f");
  viewer.click("sampler.read_mode.normalized-float");
  viewer.fill("probe.x", "2");
  EXPECT_EQ(viewer.text("probe.exact"), "-740.5, off by -36.5");
}

TEST(Panels, ABlownUpFieldReadsWell) {
  const Folder folder;
  const std::array<double, 4> values{-1.234567e-30, 1.234567e30, INFINITY, NAN};
  const Volume field = volume_of({4, 1, 1}, DType::float32, [&](const Int3& at) {
    return values.at(static_cast<std::size_t>(at[0]));
  });
  Viewer viewer({folder.write("a.npy", npy_of(field))});
  EXPECT_EQ(viewer.text("probe.exact"), "inf, off by 0");
  viewer.fill("probe.x", "3.5");
  EXPECT_EQ(viewer.text("probe.exact"), "nan");
  viewer.fill("contrast.low", "-1.234567e-30");
  EXPECT_EQ(viewer.text("contrast.low"), "-1.23457e-30");  // One more digit would not fit.
}

TEST(Panels, AHalfTypedNumberIsNotApplied) {
  Viewer viewer({"builtin:planet"});
  viewer.click("tab.memory");
  const std::string before = viewer.text("volume.details");
  viewer.fill("layout.dims.x", "500");
  EXPECT_TRUE(viewer.has("layout.problem"));
  EXPECT_EQ(viewer.text("volume.details"), before);
  viewer.click("contrast.low");
  viewer.input({"type", "-5"});
  EXPECT_NE(viewer.text("contrast.low"), "-5");
  viewer.click("tab.sampler");
  EXPECT_EQ(viewer.text("contrast.low"), "-5");
}

TEST(Panels, MarksShowOnWhiteAndTheColourBarHidesNothing) {
  const Folder folder;
  const Volume bright =
      volume_of({50, 50, 1}, DType::uint16, [](const Int3& at) { return at[1] < 10 ? 0 : 21041; });
  const Viewer viewer({folder.write("a.npy", npy_of(bright))});
  EXPECT_EQ(viewer.text("legend.0"), "0 21041");
  EXPECT_GE(viewer.in("legend.0", 0, 0).y, viewer.in("view.z", 0, 1).y);
  Colour darkest = 0xFFFFFF;
  for (int i = 0; i < 30; ++i)
    darkest = std::min(darkest, viewer.pixel("view.z", 0.53, 0.485 + i * 0.0015));
  EXPECT_LT(darkest, 0xA00000);
}

TEST(Panels, TheFileDialogFiltersCompletesAndSelects) {
  const Study study;
  Viewer viewer({study.scan, "--view", "single"});
  viewer.key("ctrl+o");
  viewer.input({"type", "MA"});
  EXPECT_FALSE(viewer.has("dialog.entry.scan2.nii"));
  viewer.key("Tab");
  EXPECT_EQ(viewer.text("dialog.name"), "mask");
  viewer.key("Down Down Down Up");
  EXPECT_EQ(viewer.text("dialog.name"), "mask2.nii");
  viewer.key("Return");
  EXPECT_THAT(viewer.text("volume.name"), EndsWith("mask2.nii"));
}

}  // namespace
}  // namespace voxscope::test
