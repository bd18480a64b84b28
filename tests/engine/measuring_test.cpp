// Figures in regions and under labels, curves, and places to go to.
#include <random>

#include "engine/measuring/landmarks.hpp"
#include "engine/measuring/measurer.hpp"
#include "tests/support/engine_rig.hpp"
#include "volume/writers.hpp"

namespace voxscope::test {
namespace {

using testing::DoubleNear;
using testing::FieldsAre;

class Measuring : public testing::Test, protected EngineRig {
 protected:
  /// By way of the background, as in the window.
  Measurer::Outcome measured(Measure kind) {
    update_until([&] {
      measurer.update(MeasureChoice{kind}, scene, shown, engine.scheduler());
      return measurer.outcome().is_current;
    });
    return measurer.outcome();
  }
  std::vector<Measurement::Row> rows(Measure kind) { return measured(kind).measurement->rows; }
  /// Two frames of 3×1×1.
  void open_series(const std::vector<float>& values) {
    open({folder.write(
        "series.npy", encode_npy(std::as_bytes(std::span(values)), DType::float32, {2, 1, 1, 3}))});
  }
  Destination go(Landmark landmark, const Destination& from = {}) {
    scene.frame = from.frame.value_or(0);
    engine.settle();
    return find_landmark(landmark, shown.chosen(scene), from.position, false, progress);
  }

  Measurer measurer;
  Progress progress;
};

TEST(Moments, AreTheSameHoweverTheValuesAreSplitAndKeepTheirDigits) {
  std::mt19937 random(18);
  for (const double offset : {0.0, 1e9}) {
    std::vector<double> values(1000);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = offset + static_cast<double>(i % 4);
    std::ranges::shuffle(values, random);
    Moments moments;
    for (std::span<const double> rest = values; !rest.empty();) {
      const std::size_t count = std::min<std::size_t>(1 + random() % 40, rest.size());
      moments.add(rest.first(count));
      rest = rest.subspan(count);
    }
    EXPECT_THAT(moments.summary(),
                FieldsAre(offset, offset + 3, DoubleNear(offset + 1.5, 1e-9), 0, 0, testing::_));
    EXPECT_NEAR(moments.deviation(), std::sqrt(1.25), 1e-9);
  }
  Moments extreme;
  extreme.add(std::array<double, 4>{1.7e308, NAN, -1.7e308, INFINITY});
  EXPECT_THAT(extreme.summary(), FieldsAre(-1.7e308, 1.7e308, 0, 1, 1, testing::_));
  EXPECT_DOUBLE_EQ(extreme.deviation(), 1.7e308);
  EXPECT_EQ(extreme.voxels(), 4);
}

TEST_F(Measuring, ABoxAndASphereHoldTheVoxelsWhoseCentresLieInThem) {
  const Affine tall{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 2, 0}}};
  const Affine fine_and_mirrored{{{-0.5, 0, 0, 9.25}, {0, 1, 0, 0}, {0, 0, 2, 0}}};
  open({folder.write("a.nii", nifti_of(counting_volume({10, 10, 10}), tall)),
        folder.write("b.nii", nifti_of(counting_volume({20, 10, 10}, DType::float32, 0.5),
                                       fine_and_mirrored))});
  EXPECT_EQ(rows(Measure::region)[0].values.voxels(), 1000);

  scene.markups = {{.box = Box{{1, 2, 8}, {2, 4, 50}}}, {.sphere = Sphere{{5.5, 5.5, 5.5}, 2}}};
  const std::vector<Measurement::Row> found = rows(Measure::region);
  ASSERT_EQ(found.size(), 4);
  EXPECT_THAT(found[0].values.summary(), FieldsAre(821, 942, 881.5, 0, 0, testing::_));
  EXPECT_EQ(found[0].volume, 24);
  EXPECT_EQ(found[1].values.voxels(), 24);
  EXPECT_EQ(found[1].volume, 24);
  // Thirteen in its own slice, and one in each of the next two.
  EXPECT_EQ(found[2].values.voxels(), 15);
  EXPECT_THAT(found[2].values.summary(),
              FieldsAre(455, 655, DoubleNear(555, 1e-12), 0, 0, testing::_));

  engine.set_reference(1);
  engine.update();
  EXPECT_THAT(*scene.markups[0].box, FieldsAre(Int3{14, 2, 8}, Int3{17, 4, 50}));
  EXPECT_DOUBLE_EQ(scene.markups[1].sphere->radius, 2);
}

TEST_F(Measuring, EachLabelHasARowThatLeadsIntoIt) {
  const Volume ring = volume_of({9, 9, 3}, DType::uint8, [](const Int3& at) {
    return std::max(std::abs(at[0] - 4), std::abs(at[1] - 4)) == 4 ? 7 : 0;
  });
  open({folder.write("a.nii", nifti_of(counting_volume({9, 9, 3}), upright))});
  EXPECT_THAT(measured(Measure::labels).problem.value().text, HasSubstr("No layer has labels"));
  open({folder / "a.nii", folder.write("ring.nii", nifti_of(ring, upright))});
  scene.layers[1].is_labels = true;
  scene.layers[1].labels.table = folder.write("names.txt", "7 =1+1\n");
  engine.settle();
  const Measurement table = *measured(Measure::labels).measurement;
  ASSERT_EQ(table.rows.size(), 1);
  EXPECT_EQ(shown.layers[1].view.real(voxel_of(table.rows[0].place)), 7);
  EXPECT_THAT(to_csv(table), HasSubstr("\r\n7,\"'=1+1\",96,96,121,"));
}

TEST_F(Measuring, AProfileGoesThroughEachLayersOwnSampler) {
  open({folder.write("a.nii", nifti_of(counting_volume({4, 4, 4}),
                                       {{{3, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}))});
  EXPECT_THAT(measured(Measure::profile).problem.value().text, HasSubstr("Ruler"));
  scene.markups = {{.ruler = Ruler{{{0.5, 0.5, 0.5}, {4.5, 0.5, 0.5}}}}};
  const Measurement linear = *measured(Measure::profile).measurement;
  EXPECT_EQ(linear.steps.back(), 12);
  EXPECT_EQ(linear.steps[16], 0.75);
  EXPECT_EQ(linear.curves[0].values[16], 0.25);
  EXPECT_TRUE(std::isnan(linear.curves[0].values.back()));
  scene.layer().sampler.filter = Filter::point;
  EXPECT_EQ(measured(Measure::profile).measurement->curves[0].values[16], 0);
}

TEST_F(Measuring, TimeIsPlottedAtTheCrosshairAndEachFrameCountsItsNaN) {
  open_series({1, 2, 3, NAN, 5, -INFINITY});
  EXPECT_THAT(measured(Measure::time).measurement->curves[0].values, ElementsAre(2, 5));
  EXPECT_EQ(to_csv(*measurer.outcome().measurement), "\"frame\",\"series.npy\"\r\n0,2\r\n1,5\r\n");
  EXPECT_THAT(shown.layers[0].summary.value(), FieldsAre(1, 3, 2, 0, 0, testing::_));
  scene.frame = 1;
  engine.settle();
  EXPECT_THAT(shown.layers[0].summary.value(), FieldsAre(5, 5, 5, 1, 1, testing::_));
}

TEST_F(Measuring, TheNextNaNIsFoundThroughTimeAndThenFromTheStart) {
  open_series({1, 9, -3, NAN, INFINITY, NAN});
  const auto at = [](double x, std::optional<std::int64_t> frame) {
    return FieldsAre(dvec3(x, 0.5, 0.5), 0, frame, testing::_);
  };
  EXPECT_THAT(go(Landmark::maximum), at(1.5, std::nullopt));
  EXPECT_THAT(go(Landmark::minimum), at(2.5, std::nullopt));
  const Destination first = go(Landmark::first_nan);
  EXPECT_THAT(first, at(0.5, 1));
  const Destination second = go(Landmark::next_nan, first);
  EXPECT_THAT(second, at(2.5, 1));
  EXPECT_THAT(go(Landmark::next_nan, second), at(0.5, 1));
  EXPECT_THAT(go(Landmark::next_infinity, second), at(1.5, 1));
  open_series({1, 9, -3, 0, 5, -INFINITY});
  EXPECT_THAT(go(Landmark::first_nan), at(2.5, 1));
  open({"builtin:ramp"});
  EXPECT_THAT(refusal([&] { go(Landmark::next_nan); }), HasSubstr("no NaN"));
}

TEST_F(Measuring, APositionIsTypedInVoxelsOrInTheWorld) {
  open({folder.write("a.nii", nifti_of(counting_volume({8, 8, 8}),
                                       {{{-2, 0, 0, 10}, {0, 2, 0, -4}, {0, 0, 2, 0}}}))});
  const auto typed = [&](std::string_view text, bool is_in_world) {
    return typed_position(text, is_in_world, shown.layers[0], shown.layers[0].grid);
  };
  for (const char* text : {"1,2,3", " (1, 2, 3) ", "[1 2\t+3]"})
    EXPECT_EQ(typed(text, false), dvec3(1.5, 2.5, 3.5));
  EXPECT_EQ(typed("8, 0, 6", true), dvec3(1.5, 2.5, 3.5));
  EXPECT_THAT(refusal([&] { typed("1,2,8", false); }), HasSubstr("outside"));
  for (const char* text : {"", "1,2", "1,5 2,5 3,5", "1,2,nan", "1,2,x"})
    EXPECT_THAT(refusal([&] { typed(text, false); }), HasSubstr("three numbers")) << text;
}

}  // namespace
}  // namespace voxscope::test
