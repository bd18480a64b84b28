// The time axis, plots through it, and the search for what is not finite.
#include "tests/panels/driver/viewer_driver.hpp"

namespace voxscope::test {
namespace {

TEST(Panels, ASeriesIsScrubbedPlottedAndSearched) {
  const Folder folder;
  for (const int step : {0, 10, 20, 30}) {
    folder.write(fmt::format("u_{}.npy", step),
                 npy_of(volume_of({8, 8, 8}, DType::float32, [step](const Int3& at) -> double {
                   if (step == 10 && at == Int3{1, 1, 1}) return INFINITY;
                   return step >= 20 && at == Int3{5, 6, 7} ? NAN
                                                            : step + static_cast<double>(at[0]);
                 })));
  }
  Viewer viewer({folder.path(), "--workspace", "view"});
  viewer.key("bracketright");
  EXPECT_EQ(viewer.text("scrub.time"), "step 10");
  EXPECT_THAT(viewer.text("status.voxel"), HasSubstr("= 14"));

  viewer.key("ctrl+g");
  viewer.key("Escape");
  viewer.click("measure.kind.time");
  EXPECT_EQ(viewer.text("measure.plot.0"), "4 34");
  viewer.click("measure.followed.regions");
  EXPECT_THAT(viewer.text("measure.plot.0"), testing::StartsWith("3.5 33.49"));
  viewer.click(viewer.in("measure.plot.0", 0.95, 0.4));
  EXPECT_EQ(viewer.text("scrub.time"), "step 30");

  viewer.click("go.first_nan");
  EXPECT_EQ(viewer.text("scrub.time"), "step 20");
  EXPECT_THAT(viewer.text("status.voxel"), HasSubstr("(5, 6, 7) = nan"));
  viewer.key("shift+j");
  EXPECT_THAT(viewer.text("status.voxel"), HasSubstr("(1, 1, 1) = inf"));
}

TEST(Panels, AWatchedFileThatIsNotThereYetShowsNoExample) {
  const Folder folder;
  Viewer viewer({folder / "u.npy", "--watch"});
  EXPECT_FALSE(viewer.has("view.z"));
  EXPECT_THAT(viewer.text("message.0"), HasSubstr("as soon as it can"));
  folder.write("u.npy", npy_of(counting_volume({8, 8, 8})));
  viewer.wait_until([&] { return viewer.has("view.z"); });
}

}  // namespace
}  // namespace voxscope::test
