// The window as a CUDA programmer uses it.
#include "scene/files/documents.hpp"
#include "tests/panels/driver/viewer_driver.hpp"

namespace voxscope::test {
namespace {

constexpr Colour hatch = 0x8C3338;

double hatched(const Viewer& viewer) {
  const std::vector<Colour> pixels = viewer.pixels("view.z");
  // Three pixels in ten of a hatched area have this colour.
  return static_cast<double>(std::ranges::count(pixels, hatch)) / 0.3 /
         static_cast<double>(pixels.size());
}

TEST(Panels, EveryToggleChangesThePictureAndChangesItBack) {
  Viewer viewer({});
  const std::vector<Colour> start = viewer.pixels("view.z");
  const std::vector<std::pair<std::string, std::string>> toggles{
      {"sampler.filter.point", "sampler.filter.linear"},
      {"sampler.address_all.wrap", "sampler.address_all.mirror"},
      {"sampler.address_all.clamp", "sampler.address_all.mirror"},
      {"sampler.address_all.border", "sampler.address_all.mirror"},
      {"sampler.normalized", "sampler.advice.address.fix"},
      {"sampler.half_texel", "sampler.advice.coordinates.fix"},
      {"sampler.units.texels", "sampler.advice.coordinates.fix"},
      {"sampler.interpolation.cubic", "sampler.interpolation.hardware"}};
  for (const auto& [change, undo] : toggles) {
    viewer.click(change);
    EXPECT_GT(changed(start, viewer.pixels("view.z")), 0.1) << change;
    viewer.click(undo);
    EXPECT_EQ(changed(start, viewer.pixels("view.z")), 0) << undo;
  }
}

TEST(Panels, ARefusedSettingIsExplainedAndBlanksNothing) {
  Viewer viewer({"builtin:checkerboard", "--filter", "linear"});
  const std::vector<Colour> start = viewer.pixels("view.z");
  viewer.click("sampler.read_mode.element");
  EXPECT_THAT(viewer.text("sampler.advice.read_mode"), HasSubstr("cudaErrorInvalidFilterSetting"));
  EXPECT_EQ(changed(start, viewer.pixels("view.z")), 0);
  viewer.click("sampler.advice.read_mode.fix");
  viewer.fill("slice.block.x", "512");
  EXPECT_THAT(viewer.text("slice.advice"), HasSubstr("8192 threads; the limit is 1024"));
  EXPECT_EQ(changed(start, viewer.pixels("view.z")), 0);
  viewer.click("slice.advice.fix");
  EXPECT_FALSE(viewer.has("slice.advice"));
}

TEST(Panels, PixelsThatNoThreadWroteAreHatched) {
  Viewer viewer({"--grid", "20,100,1"});
  const int width = viewer.in("view.z", 1, 0).x - viewer.in("view.z", 0, 0).x;
  EXPECT_NEAR(hatched(viewer), 1 - 320.0 / width, 0.02);
  viewer.click("slice.uncovered.fix");
  EXPECT_LT(hatched(viewer), 0.001);
}

TEST(Panels, OneLaunchIsInEffectAndBothTabsTellOfIt) {
  Viewer viewer({"builtin:planet", "--grid", "10,200,1"});
  const std::vector<Colour> cut_short = viewer.pixels("view.z");
  const std::string written = viewer.text("slice.written");
  EXPECT_THAT(written, Not(HasSubstr("100%")));
  viewer.click("tab.launch");
  EXPECT_EQ(viewer.text("slice.written"), written);
  EXPECT_FALSE(viewer.has("launch.written"));
  viewer.click("launch.kernel.volume");
  viewer.click("tab.sampler");
  EXPECT_THAT(viewer.text("launch.written"), HasSubstr("100%"));
  EXPECT_FALSE(viewer.has("slice.written"));
  const std::vector<Colour> copied = viewer.pixels("view.z");
  viewer.click("launch.kernel.slice");
  EXPECT_EQ(changed(viewer.pixels("view.z"), cut_short), 0);
  viewer.click("slice.uncovered.fix");
  viewer.click("launch.kernel.volume");
  EXPECT_EQ(changed(viewer.pixels("view.z"), copied), 0);
}

TEST(Panels, NormalizingSaysWhyThePictureStays) {
  Viewer viewer({"builtin:planet"});
  viewer.click("sampler.address_all.clamp");
  EXPECT_THAT(viewer.text("sampler.same_picture"), HasSubstr("picture is the same"));
  viewer.click("sampler.address_all.wrap");
  EXPECT_FALSE(viewer.has("sampler.same_picture"));
}

TEST(Panels, ALessonLeadsToTheNext) {
  Viewer viewer({"--lesson", lessons()[0].name});
  viewer.click("lesson.next");
  EXPECT_EQ(viewer.text("lesson.title"), lessons()[1].title);
}

TEST(Panels, TheProbeFollowsThePointerOrATypedCoordinate) {
  Viewer viewer({"builtin:ramp", "--address", "clamp"});
  viewer.hover(viewer.in("view.z", 0.47, 0.53));
  EXPECT_THAT(viewer.text("status.voxel"), HasSubstr("(3, 3, 2) = 233"));
  EXPECT_EQ(viewer.text("probe.value"), "233");
  viewer.key("Page_Down");
  viewer.click(viewer.in("view.z", 0.47, 0.53), 5);
  EXPECT_EQ(viewer.text("probe.value"), "33");
  viewer.fill("probe.x", "-4");
  EXPECT_THAT(viewer.text("probe.steps.x"), HasSubstr("clamp: -4 → 0"));
  viewer.click("tab.code");
  EXPECT_THAT(viewer.text("code.program"), HasSubstr("It prints 30 "));
  viewer.click("tab.layout");
  EXPECT_EQ(viewer.text("layout.host"), "0 + 0 × 96 + 3 × 16 + 0 × 2 = 48");
  EXPECT_EQ(viewer.text("layout.hex"), "1e00");
  EXPECT_THAT(viewer.text("layout.device"), HasSubstr("× 512 +"));
}

TEST(Panels, SamplersAreComparedAndPickedFromTheGallery) {
  Viewer viewer({"builtin:checkerboard", "--filter", "linear"});
  viewer.key("c c c");
  // Eight-bit weights on steps of 255 are off by about one.
  EXPECT_THAT(std::stod(viewer.text("compare.view.largest")),
              AllOf(testing::Gt(0.3), testing::Lt(4)));
  viewer.key("c 7");
  viewer.click("tile.wrap.point");
  EXPECT_EQ(viewer.text("sampler.address_all"), "wrap");
  EXPECT_EQ(viewer.text("sampler.filter"), "point");
  EXPECT_TRUE(viewer.has("view.z"));
}

TEST(Panels, APastedLaunchShowsWhatItWrites) {
  Viewer viewer({"builtin:ramp"});
  viewer.key("o Home");
  viewer.click("tab.launch");
  viewer.fill("launch.paste", "k<<<(6,6,6),(512,512,512)>>>");
  EXPECT_THAT(viewer.text("launch.paste.notes"), HasSubstr("comma operator"));
  EXPECT_THAT(viewer.text("launch.written"), HasSubstr("8 of 192"));
  const double five_rows = hatched(viewer);
  EXPECT_GT(five_rows, 0.4);
  viewer.fill("launch.paste", "<<<dim3(512,512,512),dim3(6,6,6)>>>");
  EXPECT_EQ(viewer.text("launch.threads"), "28,991,029,248");
  EXPECT_TRUE(viewer.has("launch.trimmed"));
  EXPECT_LT(hatched(viewer), 0.001);
  viewer.hover(viewer.in("view.z", 0.92, 0.45));
  EXPECT_EQ(viewer.text("launch.writers"), "blockIdx (1, 0, 0)  threadIdx (1, 2, 0)");
}

TEST(Panels, APasteAsksForItsNamesAndLeavesNoStaleResult) {
  Viewer viewer({"builtin:ramp"});
  viewer.click("tab.launch");
  viewer.fill("launch.paste", "k<<<(n + 63) / 64, 64>>>");
  EXPECT_THAT(viewer.text("launch.written"), HasSubstr("192 of 192"));
  EXPECT_EQ(viewer.text("launch.flat"), "on");
  viewer.fill("launch.extent.x", "100");
  EXPECT_EQ(viewer.text("launch.value.n"), "2400");
  EXPECT_EQ(viewer.text("launch.grid.x"), "38");
  viewer.fill("launch.paste", "k<<<2, threads>>>");
  EXPECT_THAT(viewer.text("launch.paste.problem"), HasSubstr("a value for threads"));
  EXPECT_FALSE(viewer.has("launch.written"));
  viewer.fill("launch.name.threads", "32");
  EXPECT_THAT(viewer.text("launch.written"), HasSubstr("64 of 2,400"));
}

TEST(Panels, ATypedTextureIsReadByEveryKind) {
  Viewer viewer({});
  viewer.key("ctrl+t");
  viewer.input({"type", "1 2;3 8"});
  viewer.click("typed.open");
  EXPECT_EQ(viewer.text("sampler.kind"), "tex2D");
  viewer.fill("probe.x", "1");
  viewer.fill("probe.y", "1");
  EXPECT_FALSE(viewer.has("probe.z"));
  for (const auto& [kind, value] : {std::pair("tex2Dgather", "3"),
                                    {"tex1DLayered", "5.5"},
                                    {"tex1Dfetch", "8"},
                                    {"tex2D, pitched", "3.5"},
                                    {"tex2DLod", "8"}}) {
    viewer.click("sampler.kind");
    viewer.click(fmt::format("sampler.kind.{}", kind));
    EXPECT_EQ(viewer.text("probe.value"), value) << kind;
    for (const char* tab : {"tab.code", "tab.layout", "tab.probe"}) viewer.click(tab);
  }
  const std::vector<Colour> sharp = viewer.pixels("view.z");
  viewer.click(viewer.in("sampler.lod", 0.9, 0.5));
  EXPECT_EQ(viewer.text("probe.value"), "3.5");
  EXPECT_GT(changed(sharp, viewer.pixels("view.z")), 0.1);
}

TEST(Panels, TheFastestBlockIsFoundAndApplied) {
  NEEDS_GPU();
  Viewer viewer({});
  viewer.click("tab.launch");
  viewer.click("launch.kernel.volume");
  viewer.fill("launch.block.x", "3");
  EXPECT_TRUE(viewer.has("launch.occupancy"));
  viewer.click("launch.search");
  viewer.wait_until([&] { return viewer.has("launch.fastest"); });
  viewer.click(viewer.in("launch.voxel"), 5, 10);
  const std::string fastest = viewer.text("launch.plot.fastest");
  viewer.click("launch.fastest");
  EXPECT_EQ(fmt::format("{}×{}×{}", viewer.text("launch.block.x"), viewer.text("launch.block.y"),
                        viewer.text("launch.block.z")),
            fastest);
}

TEST(Panels, EveryLessonHighlightsItsControlAndHasTwoStates) {
  Viewer viewer({});
  EXPECT_TRUE(viewer.has("welcome.lesson"));
  for (const Lesson& lesson : lessons()) {
    viewer.click("menu.lessons");
    viewer.click("menu." + lesson.name);
    EXPECT_EQ(viewer.text("highlight"), lesson.control);
    EXPECT_LT(viewer.in("highlight", 1, 1).y, 700) << lesson.name;
    const std::string broken = viewer.text("lesson.outcome");
    viewer.click("lesson.fixed");
    EXPECT_NE(viewer.text("lesson.outcome"), broken);
  }
}

}  // namespace
}  // namespace voxscope::test
