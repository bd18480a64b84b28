// Where layers lie, and the colours that they get.
#include <set>

#include "scene/comparison.hpp"
#include "scene/files/documents.hpp"
#include "scene/layer_edits.hpp"
#include "tests/support/engine_rig.hpp"
#include "volume/labels/tables.hpp"
#include "volume/writers.hpp"

namespace voxscope::test {
namespace {

using testing::IsEmpty;

class Layers : public testing::Test, protected EngineRig {
 protected:
  /// A NIfTI file whose values are a function of where its voxels lie.
  std::string scan(const std::string& name, const Int3& dims, const Affine& affine,
                   const std::function<double(const dvec3&)>& value_at) {
    const Grid grid = grid_of({.geometry = {.kind = Geometry::Kind::anatomical, .affine = affine}});
    return folder.write(
        name,
        nifti_of(volume_of(dims, DType::float32,
                           [&](const Int3& at) { return value_at(grid.world(to_vec(at) + 0.5)); }),
                 affine));
  }
  std::string slope(const std::string& name, const Int3& dims, const Affine& affine) {
    return scan(name, dims, affine,
                [](const dvec3& at) { return 0.25 + at.x + 10 * at.y + 100 * at.z; });
  }
  /// Stripes along x, each four voxels wide.
  std::string stripes(const std::string& name, DType dtype, const std::vector<double>& values) {
    return folder.write(
        name, npy_of(volume_of({4 * std::ssize(values), 8, 4}, dtype, [&](const Int3& at) {
          return values[static_cast<std::size_t>(at[0] / 4)];
        })));
  }
  std::uint32_t stripe(std::int64_t index) { return colour_at({4 * index + 2, 4, 2}); }
  Difference difference() {
    set_blend(scene, 1, Blend::difference);
    engine.settle();
    return shown.layers[1].difference.value();
  }
};

TEST_F(Layers, TheSameScanStoredAnotherWayDoesNotDiffer) {
  open({slope("ras.nii", {6, 5, 4}, upright),
        slope("turned.nii", {4, 6, 5}, {{{0, -1, 0, 5}, {0, 0, 1, 0}, {-1, 0, 0, 3}}})});
  EXPECT_THAT(difference(), testing::FieldsAre(0, 0, 0, 120, 0, 0, 0));
  EXPECT_EQ(colour_at({1, 2, 3}), colour_at({4, 2, 3}));
}

TEST_F(Layers, AFileWhoseLowestValueIsWhiteIsShownSo) {
  for (const std::string name : {"film.dcm", "turned.tif", "mapped.dcm"}) {
    open({VOXSCOPE_SOURCE_DIR "/tests/data/volumes/" + name});
    EXPECT_EQ(scene.layer().contrast.inverted, name != "mapped.dcm") << name;
  }
}

TEST_F(Layers, AMovedScanDoesDiffer) {
  const Volume volume = counting_volume({6, 5, 4});
  open({folder.write("a.nii", nifti_of(volume, upright)),
        folder.write("b.nii", nifti_of(volume, {{{1, 0, 0, 2}, {0, 1, 0, 0}, {0, 0, 1, 0}}}))});
  EXPECT_THAT(difference(), AllOf(testing::Field(&Difference::largest, 2),
                                  testing::Field(&Difference::outside, 40)));
}

TEST_F(Layers, AnObliqueCoarseGridIsInRegister) {
  open(
      {slope("a.nii", {8, 8, 8}, upright),
       slope("b.nii", {14, 14, 12}, {{{-1.6, 1.2, 0, 6}, {1.2, 1.6, 0.3, -16}, {0, 0, 2.5, -9}}})});
  EXPECT_THAT(difference(), AllOf(testing::Field(&Difference::largest, testing::Lt(0.05)),
                                  testing::Field(&Difference::compared, 512)));
}

TEST_F(Layers, UnitsAreConvertedAndASpacingCanBeCorrected) {
  const auto nrrd = [&](const std::string& name, const std::string& spacing,
                        const std::string& unit) {
    return folder.write(
        name, fmt::format("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 4 1 1\nspacings: {0} {0} "
                          "{0}\nunits: \"{1}\" \"{1}\" \"{1}\"\nencoding: raw\n\nabcd",
                          spacing, unit));
  };
  open({nrrd("a.nrrd", "1", "mm"), nrrd("b.nrrd", "500", "um")});
  EXPECT_EQ(shown.layers[1].from_reference({1.5, 0.5, 0.5}), dvec3(2.5, 0.5, 0.5));
  scene.layers[1].placement.spacing = {1000, 1000, 1000};
  EXPECT_EQ(difference().differing, 0);
}

TEST_F(Layers, OneWithoutGeometryTakesTheFirstsIfTheirSizesAgree) {
  const std::string first = folder.write(
      "a.nii",
      nifti_of(counting_volume({6, 5, 4}), {{{-2, 0, 0, 50}, {0, 3, 0, 9}, {0, 0, 1, 0}}}));
  open({first, folder.write("b.npy", npy_of(counting_volume({6, 5, 4})))});
  EXPECT_THAT(notices(), IsEmpty());
  EXPECT_EQ(difference().differing, 0);
  open({first, folder.write("c.npy", npy_of(counting_volume({3, 5, 4})))});
  EXPECT_THAT(notices(), AllOf(HasSubstr("c.npy"), HasSubstr("no geometry")));
}

TEST_F(Layers, OneThatDoesNotOverlapIsNamedAndCanBeAlignedByIndex) {
  const Volume volume = counting_volume({6, 5, 4});
  open({folder.write("a.nii", nifti_of(volume, upright)),
        folder.write("b.nii", nifti_of(volume, {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 50}}}))});
  EXPECT_EQ(shown.notices.at(0).code, Code::placement);
  EXPECT_EQ(shown.space(scene).index_range(2), (Range{0, 53}));
  scene.layers[1].placement.alignment = Alignment::index;
  EXPECT_EQ(difference().compared, 120);
  EXPECT_THAT(notices(), IsEmpty());
}

TEST_F(Layers, ReorderingKeepsTheViewAndRemovingKeepsTheCrosshairsPlace) {
  open({slope("a.nii", {8, 8, 8}, upright),
        slope("b.nii", {5, 5, 5}, {{{-2, 0, 0, 8}, {0, 2, 0, 0}, {0, 0, 2, 0}}})});
  scene.view.crosshair = {2.5, 4.5, 6.5};
  move_layer(scene, 0, 1);
  engine.update();
  EXPECT_EQ(shown.reference(scene).name, "a.nii");
  engine.remove(1);
  engine.update();
  EXPECT_EQ(shown.reference(scene).grid.world(shown.space(scene).crosshair()), dvec3(2, 4, 6));
}

TEST_F(Layers, LabelsAreRecognizedAndScansAreNot) {
  const std::string labels = stripes("labels.npy", DType::uint8, {0, 3, 9, 4, 1, 7});
  const std::string mask = stripes("mask.npy", DType::float32, {0, 1, 0, 0, 1, 0});
  const std::string ramp = folder.write(
      "ramp.npy",
      npy_of(volume_of({24, 8, 9}, DType::uint8, [](const Int3& at) { return at[2]; })));
  open({labels, mask, ramp, stripes("chances.npy", DType::float32, {0, 0.5, 1, 0, 1, 0})});
  std::vector<bool> found;
  std::ranges::transform(shown.layers, std::back_inserter(found), &ShownLayer::is_labels);
  EXPECT_THAT(found, ElementsAre(true, true, false, false));
}

TEST_F(Layers, LabelsAreExactTo32BitsAndNeverBlended) {
  for (const DType dtype : {DType::uint32, DType::int64, DType::float64}) {
    open({"builtin:ramp"});
    Scene labels = scene_for(
        {.path = stripes("a.npy", dtype, {16777216, 16777217, 4294967294, 4294967295, 0})});
    labels.layer().is_labels = true;
    labels.layer().labels.fill = LabelFill::filled;
    labels.view = {.texel_grid = false, .slab_layers = 3};
    engine.loader().open({.scene = labels});
    const std::vector<std::uint32_t> pixels = pixels_of(slice_job({150, 70}));
    EXPECT_EQ(std::set(pixels.begin(), pixels.end()).size(), 5) << name_of(dtype);
    scene.layer().labels.only = 4294967295;
    EXPECT_EQ(stripe(2), 0x0B0D10);
    EXPECT_NE(stripe(3), 0x0B0D10);
  }
}

TEST_F(Layers, LabelsThatDoNotFitAreShownAsValuesWithANotice) {
  open({stripes("a.npy", DType::float64, {0, 1e20})});
  scene.layer().is_labels = true;
  engine.settle();
  EXPECT_FALSE(shown.layers[0].is_labels);
  EXPECT_THAT(notices(), HasSubstr("do not fit in 64 bits"));
}

TEST_F(Layers, LabelsTakeATablesColoursFilledOutlinedAndIn3D) {
  open({stripes("a.npy", DType::int16, {0, 2, 5, 0})});
  scene.layer().labels.table =
      folder.write("names.txt", "2 Left-Thalamus 0 118 14 0\n5 Other 255 0 0 0\n");
  EXPECT_EQ(stripe(1), 0x00760E);
  scene.layer().labels.fill = LabelFill::outlined;
  EXPECT_EQ(stripe(1), 0x0B0D10);
  EXPECT_THAT(pixels_of(slice_job({150, 70})), testing::Contains(solid(0x00760E)));
  scene.rendering.shaded = false;
  const auto colours_in_3d = [&] {
    const std::vector<std::uint32_t> pixels = pixels_of(volume_picture(scene, shown, {40, 40}));
    return std::set(pixels.begin(), pixels.end());
  };
  // Outlined labels are a quarter opaque, but for where they meet.
  std::set expected{view_background, solid(0x00760E), solid(0xFF0000), solid(0x082810),
                    solid(0x480A0C)};
  EXPECT_EQ(colours_in_3d(), expected);
  scene.layer().labels.fill = LabelFill::filled;
  expected = {view_background, solid(0x00760E), solid(0xFF0000)};
  EXPECT_EQ(colours_in_3d(), expected);
  scene.rendering.shaded = true;
  EXPECT_GT(colours_in_3d().size(), 10);
}

TEST(LabelTables, EachKindGivesItsNamesAndColours) {
  const std::string snap =
      "\xEF\xBB\xBF# IDX -R- -G- -B- -A-- VIS MSH LABEL\r\n 0 0 0 0 0 0 0 \"Clear Label\"\r\n 7 "
      "255 0 51 0.5 1 1 \"Lobe #2\"\r\n";
  for (const auto& [text, name, has_colour] :
       {std::tuple<std::string, std::string, bool>{snap, "Lobe #2", true},
        {"#No. Label Name:\n\n7\tctx-lh-3   255 0 51 0  # old\n", "ctx-lh-3", true},
        {"7 Area 4 255 0 51 255", "Area 4", true},
        {"3 a\r7 Left lung 2\r", "Left lung 2", false}}) {
    const LabelEntry entry = parse_label_table(text).at(7);
    EXPECT_EQ(entry.name, name);
    EXPECT_EQ(entry.colour, has_colour ? std::optional(colour_of(0xFF0033)) : std::nullopt);
  }
  EXPECT_THAT(refusal([] { parse_label_table("1 a\nindex name\n"); }), HasSubstr("line 2"));
}

TEST_F(Layers, ASignedMapIsCentredOnZeroAndClearBelowItsThreshold) {
  open({stripes("base.npy", DType::float32, {9, 9, 9, 9, 9, 9, 9, 9}),
        stripes("z.npy", DType::float32, {-4, -1, -0.5, NAN, 0.2, 0.5, 1.5, 8})});
  Layer& map = scene.layers[1];
  ASSERT_TRUE(map.contrast.is_centred());
  map.contrast = {.window = Range{-4, 8}, .map = ColourMap::blue_red, .threshold = 1};
  map.opacity = 1;
  map.sampler.filter = Filter::point;
  EXPECT_EQ(stripe(0), 0x053061);
  EXPECT_EQ(stripe(7), 0x67001F);
  for (const int hidden : {2, 3, 4, 5}) EXPECT_EQ(stripe(hidden), 0xFFFFFF);
  EXPECT_GT(stripe(1) & 255, stripe(1) >> 16);
  EXPECT_LT(stripe(6) & 255, stripe(6) >> 16);
}

TEST_F(Layers, LogAndGammaBendTheGreys) {
  open({stripes("a.npy", DType::float32, {1e-6, 1e-4, 1e-2, 0.25, 1})});
  scene.layer().contrast = {.window = Range{1e-6, 1}, .logarithmic = true};
  EXPECT_EQ(stripe(1), 0x555555);
  EXPECT_EQ(stripe(2), 0xAAAAAA);
  scene.layer().contrast = {.window = Range{0, 1}, .gamma = 0.25};
  EXPECT_EQ(stripe(3), 0xB4B4B4);
}

TEST_F(Layers, ContrastStaysPutThroughTime) {
  const std::vector<float> fading{0, 100, 0, 50, 0, 20};
  open({folder.write("a.npy",
                     encode_npy(std::as_bytes(std::span(fading)), DType::float32, {3, 1, 1, 2}))});
  scene.layer().sampler.filter = Filter::point;
  scene.frame = 2;
  EXPECT_EQ(colour_at({1, 0, 0}), 0x333333);
}

TEST_F(Layers, EachBlendShowsWhatItSays) {
  open({stripes("a.npy", DType::float32, {0.4, 0.4, 0.4, 0.4}),
        stripes("b.npy", DType::float32, {0.2, 0.2, 0.2, 0.2})});
  for (Layer& layer : scene.layers) layer.contrast = {.window = Range{0, 1}};
  Layer& top = scene.layers[1];
  top.opacity = 0.5;
  EXPECT_EQ(stripe(0), 0x4D4D4D);
  top.opacity = 1;
  top.blend = Blend::add;
  EXPECT_EQ(stripe(0), 0x999999);
  top.blend = Blend::split;
  EXPECT_EQ(std::pair(stripe(1), stripe(2)), std::pair(0x666666U, 0x333333U));
  top.blend = Blend::checkerboard;
  EXPECT_NE(colour_at({7, 4, 2}), colour_at({9, 4, 2}));
  top.blend = Blend::difference;
  EXPECT_EQ(stripe(0), 0x67001F);
  top.visible = false;
  EXPECT_EQ(stripe(0), 0x666666);
}

TEST_F(Layers, RgbShowsAsColour) {
  const std::vector<std::uint8_t> pixel{200, 30, 90};
  Opening opening =
      layer_opening({.path = folder.write("a.npy", encode_npy(std::as_bytes(std::span(pixel)),
                                                              DType::uint8, {1, 1, 1, 3})),
                     .axes = "zyxc"});
  engine.loader().open(opening);
  EXPECT_EQ(colour_at({}), 0xC81E5A);
}

TEST_F(Layers, ChannelsHaveTheirOwnNamesColoursAndContrast) {
  open({source_path("tests/data/volumes/stained.ome.tif")});
  EXPECT_THAT(names(), ElementsAre("DAPI", "GFP"));
  // The second is a hundred times as dim.
  EXPECT_EQ(colour_at({0, 0, 0}), 0x0000FF);
  EXPECT_EQ(colour_at({6, 0, 0}), 0x00FF00);
  open({source_path("tests/data/volumes/stained-imagej.tif")});
  EXPECT_EQ(colour_at({0, 0, 0}), 0x0000FF);
}

TEST_F(Layers, AChannelsNameFollowsItsComponentUnlessTheUserGaveIt) {
  open({source_path("tests/data/volumes/stained.ome.tif")});
  scene.layers[0].component = 1;
  scene.layers[1].name = "mine";
  scene.layers[1].component = 0;
  engine.settle();
  EXPECT_THAT(names(), ElementsAre("GFP", "mine"));
}

TEST_F(Layers, ASegmentAloneIsWholeWhereItOverlapsAnother) {
  open({source_path("tests/data/ordinary-files/seg-nrrd-layers/overlapping.seg.nrrd")});
  const ShownLayer& layer = shown.layers[0];
  std::int64_t at = 0;
  while (layer.labels_at(voxel_at(layer.grid.dims, at)).size() < 2) ++at;
  const Int3 in_both = voxel_at(layer.grid.dims, at);
  std::set<std::uint32_t> colours;
  for (const Label label : {1, 2}) {
    scene.layer().labels.only = label;
    const std::uint32_t colour = colour_at(in_both);
    EXPECT_EQ(solid(colour), shown.layers[0].colour_of(label, {}));
    colours.insert(colour);
  }
  EXPECT_EQ(colours.size(), 2);
}

TEST_F(Layers, ASceneKeepsALabelOf64Bits) {
  open({"builtin:ramp"});
  for (const Label label : {Label{UINT64_MAX}, Label{INT64_MIN}}) {
    scene.layer().labels.only = label;
    EXPECT_TRUE(scene_from_json(scene_to_json(scene)).layer().labels.only == label);
  }
}

TEST_F(Layers, AStainForNucleiIsBlueIfTheFileGivesNoColours) {
  folder.write("a.zarr/0/.zarray",
               R"({"zarr_format": 2, "shape": [3, 1, 2, 2], "chunks": [3, 1, 2, 2],
      "order": "C", "dtype": "|u1", "fill_value": 9, "compressor": null})");
  folder.write("a.zarr/.zattrs",
               R"({"multiscales": [{"axes": ["c", "z", "y", "x"], "datasets": [{"path": "0"}]}],
      "omero": {"channels": [{"label": "GFP"}, {"label": "Hoechst 33342"}, {"label": "actin"}]}})");
  open({folder / "a.zarr"});
  ASSERT_THAT(names(), ElementsAre("GFP", "Hoechst 33342", "actin"));
  EXPECT_EQ(scene.layers[0].contrast.tint, colour_of(0x00FF00));
  EXPECT_EQ(scene.layers[1].contrast.tint, colour_of(0x0080FF));
  EXPECT_EQ(scene.layers[2].contrast.tint, colour_of(0xFF00FF));
}

TEST_F(Layers, TwinsShareWhatTheyAreNotComparedIn) {
  open({"builtin:planet"});
  set_compare_mode(scene, CompareMode::flip);
  scene.layer().contrast.gamma = 2;
  engine.settle();
  EXPECT_EQ(scene.layers[0].contrast.gamma, 2);
  EXPECT_NE(scene.layers[0].sampler, scene.layers[1].sampler);
  EXPECT_EQ(shown.layers[0].textures, shown.layers[1].textures);
}

TEST_F(Layers, ASecondSegmentationHasOtherColoursAndALabelTakesTheUsersOwn) {
  const auto mask = [&](const std::string& name, std::int64_t first) {
    const Volume half = volume_of({8, 8, 8}, DType::uint8,
                                  [=](const Int3& at) { return at[0] / 4 == first ? 1 : 0; });
    return folder.write(name, nifti_of(half, upright));
  };
  open({mask("a.nii", 0), mask("b.nii", 1)});
  for (Layer& layer : scene.layers)
    layer = {.source = layer.source,
             .is_labels = true,
             .labels = {.fill = LabelFill::filled},
             .id = layer.id};
  EXPECT_NE(colour_at({1, 4, 4}), colour_at({6, 4, 4}));
  scene.layers[1].labels.colours = {{1, colour_of(0x123456)}};
  EXPECT_EQ(colour_at({6, 4, 4}), 0x123456);
  EXPECT_EQ(scene_from_json(scene_to_json(scene)).layers[1].labels, scene.layers[1].labels);
}

}  // namespace
}  // namespace voxscope::test
