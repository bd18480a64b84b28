// `voxscope diff`, and that commands read a scene as the window's engine does.
#include <nlohmann/json.hpp>

#include "scene/files/documents.hpp"
#include "scene/files/json_fields.hpp"
#include "tests/support/engine_rig.hpp"
#include "volume/writers.hpp"

namespace voxscope::test {
namespace {

using nlohmann::json;
using testing::FieldsAre;

class Diff : public testing::Test {
 protected:
  static json figures(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"diff", "--json"});
    return json::parse(run_voxscope(arguments).out);
  }
  std::string series(const std::string& name, const std::vector<float>& values) const {
    return folder.write(name,
                        encode_npy(std::as_bytes(std::span(values)), DType::float32, {2, 1, 1, 3}));
  }

  Folder folder;
  Volume counting = counting_volume({6, 5, 4});
  std::string a = folder.write("a.nii", nifti_of(counting, upright));
};

TEST_F(Diff, FindsTheLargestErrorInAnyFrameAndChecksATolerance) {
  const std::string reference = series("reference.npy", {1, 2, 3, 4, 5, NAN});
  const std::string output = series("output.npy", {1, 2.25, 3, 4, 4.5, NAN});
  const json found = figures({output, reference});
  EXPECT_EQ(found["largest"], 0.5);
  EXPECT_EQ(found["differing"], 2);
  EXPECT_DOUBLE_EQ(found["rms"], std::sqrt(0.3125 / 6));
  EXPECT_EQ(found["at"], json({1, 0, 0}));
  EXPECT_EQ(found["frame"], 1);
  EXPECT_EQ(run_voxscope({"diff", output, reference}).status, 0);
  EXPECT_EQ(run_voxscope({"diff", output, reference, "--tolerance", "0.5"}).status, 0);
  EXPECT_THAT(run_voxscope({"diff", output, reference, "--tolerance", "0.3"}),
              FieldsAre(3, HasSubstr("1 of 6"), testing::_));
  EXPECT_EQ(run_voxscope({"diff", series("nan.npy", {NAN, 2, 3, 4, 5, NAN}), reference,
                          "--tolerance", "1e30"})
                .status,
            3);
}

TEST_F(Diff, GoesByTheWorldUnlessToldOtherwise) {
  const Volume mirrored = volume_of({6, 5, 4}, DType::float32, [&](const Int3& at) {
    return counting.view().real({5 - at[0], at[1], at[2]});
  });
  const std::string las =
      folder.write("las.nii", nifti_of(mirrored, {{{-1, 0, 0, 5}, {0, 1, 0, 0}, {0, 0, 1, 0}}}));
  EXPECT_EQ(figures({a, las})["differing"], 0);
  EXPECT_EQ(figures({a, las, "--by-index"})["largest"], 5);
  const std::string near =
      folder.write("near.nii", nifti_of(counting, {{{1, 0, 0, 0.25}, {0, 1, 0, 0}, {0, 0, 1, 0}}}));
  EXPECT_EQ(figures({a, near})["largest"], 0.25);
  const std::string far =
      folder.write("far.nii", nifti_of(counting, {{{1, 0, 0, 30}, {0, 1, 0, 0}, {0, 0, 1, 0}}}));
  EXPECT_THAT(run_voxscope({"diff", a, far}), FieldsAre(1, "", HasSubstr("--by-index")));
  const std::string part = folder.write("part.nii", nifti_of(counting_volume({6, 5, 2}), upright));
  EXPECT_THAT(run_voxscope({"diff", a, part, "--tolerance", "0"}),
              FieldsAre(3, HasSubstr("60 more of A lie outside B"), ""));
}

TEST_F(Diff, TakesARawDumpOnEitherSideAndAll64Bits) {
  const std::string raw = folder.write("out.bin", counting.storage->text());
  EXPECT_EQ(figures({a, raw, "--dims", "6,5,4", "--dtype", "float32"})["compared"], 120);
  EXPECT_EQ(figures({raw, a, "--dims", "6,5,4", "--dtype", "float32"})["differing"], 0);
  EXPECT_THAT(run_voxscope({"diff", a, raw, "--dims", "5,6,4", "--dtype", "float32"}),
              FieldsAre(1, "", HasSubstr("5×6×4")));
  const auto large = [&](const std::string& name, std::int64_t value) {
    return folder.write(name, bytes_of<std::int64_t>({value}));
  };
  EXPECT_EQ(figures({large("x.bin", INT64_MAX), large("y.bin", INT64_MAX - 1), "--dims", "1,1,1",
                     "--dtype", "int64"})["largest"],
            1);
}

TEST(Agreement, CommandsShowAScenesFrameAxisSlabAndMode) {
  EngineRig rig;
  Scene saved =
      scene_for({.path = rig.folder.write("a.raw", counting_volume({4, 3, 8}).storage->text()),
                 .raw = RawLayout{.dims = {4, 3, 8}, .dtype = DType::float32}});
  saved.layer().reinterpretation =
      RawLayout{.dims = {4, 3, 2}, .dtype = DType::float32, .frames = 4};
  saved.frame = 3;
  saved.view = {.axis = 0, .crosshair = Double3{1.5, 0.5, 0.5}, .slab_layers = 3};
  saved.rendering.mode = RayMode::mip;
  save_scene(saved, rig.folder / "s.json", {});
  rig.engine.loader().open({.scene = load_scene(rig.folder / "s.json")});
  rig.engine.settle();
  EXPECT_EQ(rig.shown.layers[0].view.real({}), 72);
  const auto written = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {rig.folder / "s.json", "-o", rig.folder / "out.npy"});
    EXPECT_EQ(run_voxscope(arguments).status, 0);
    return values_of(open({.path = rig.folder / "out.npy"}).view());
  };
  EXPECT_THAT(written({"slice"}), ElementsAre(74, 78, 82, 86, 90, 94));

  Progress unwatched;
  const Drawn drawn =
      draw_picture(volume_picture(rig.scene, rig.shown, {30, 20}), cpu(), {}, unwatched);
  const std::vector<std::uint32_t> in_window = cpu().download(drawn.images[0].pixels);
  const std::vector<double> rendered = written({"render", "--size", "30,20"});
  ASSERT_EQ(rendered.size(), in_window.size());
  // The window does not tell values below its contrast apart.
  const double floor = get<RayLayer>(drawn.job.parts[0].job).look.floor;
  for (std::size_t i = 0; i < rendered.size(); ++i)
    ASSERT_EQ(pixel_of(static_cast<float>(rendered[i] < floor ? floor : rendered[i])),
              pixel_of(float_of(in_window[i])));
  EXPECT_EQ(std::ranges::max(rendered, {},
                             [](double value) { return std::isnan(value) ? 0 : value; }) > 90,
            true);
}

TEST(Diagnostics, JsonHasWhatStandardErrorSaysWithItsCode) {
  const std::string path = source_path("tests/data/volumes/channels-last.npy");
  const Finished result = run_voxscope({"info", path, "--json"});
  const Json told = Json::parse(result.out)["diagnostics"];
  ASSERT_EQ(told.size(), 1);
  EXPECT_EQ(told[0]["code"], "axes-in-doubt");
  EXPECT_EQ(told[0]["level"], "warning");
  EXPECT_EQ(told[0]["source"], path);
  EXPECT_EQ(result.error,
            fmt::format("voxscope: {}: {}\n", path, told[0]["text"].get<std::string>()));
}

}  // namespace
}  // namespace voxscope::test
