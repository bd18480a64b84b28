#include "sampling/explain/advice.hpp"
#include "sampling/explain/explanation_text.hpp"
#include "tests/support/support.hpp"
#include "voxscope/texture_unit.hpp"

namespace voxscope::test {
namespace {

TEST(Sampler, EveryRefusalHasAFixThatWorks) {
  int refusals = 0;
  for (const TexelType type : all_values<TexelType>()) {
    const VoxelView view = counting_volume({2, 2, 2}, dtype_of(type)).view();
    for (int choice = 0; choice < 18; ++choice) {
      Sampler sampler{.filter = static_cast<Filter>(choice % 2),
                      .interpolation = static_cast<Interpolation>(choice / 6)};
      if (choice / 2 % 3 != 0) sampler.read_mode = static_cast<ReadMode>(choice / 2 % 3 - 1);
      EXPECT_EQ(validate(type, resolve(sampler, view).descriptor), texture_unit::Status::success);
      for (const Advice& advice : review(sampler, type)) {
        ++refusals;
        EXPECT_THAT(advice.message, testing::StartsWith("cudaError"));
        EXPECT_THAT(review(advice.fixed, type), testing::IsEmpty());
      }
    }
  }
  EXPECT_GT(refusals, 30);
}

TEST(Sampler, SilentChangesAreExplainedAndFixed) {
  const auto only_advice = [](const Sampler& sampler, TexelType type) {
    const std::vector<Advice> advice = review(sampler, type);
    EXPECT_THAT(review(advice.at(0).fixed, type), testing::IsEmpty());
    return advice.at(0).message;
  };
  const std::array border{Address::border, Address::border, Address::border};
  EXPECT_THAT(
      only_advice({.address = {Address::clamp, Address::wrap, Address::clamp}}, TexelType::float32),
      HasSubstr("Wrap acts as clamp"));
  EXPECT_THAT(only_advice({.address = border, .border = 200}, TexelType::uint8),
              HasSubstr("200 reads as 0"));
  EXPECT_THAT(
      only_advice({.filter = Filter::linear, .address = border, .border = 200}, TexelType::uint8),
      HasSubstr("200 reads as 1"));
  EXPECT_THAT(
      only_advice({.normalized = true, .units = CoordinateUnits::texels}, TexelType::float32),
      HasSubstr("spans 0 to 1"));
  EXPECT_THAT(only_advice({.half_texel_offset = false}, TexelType::float32),
              HasSubstr("half a texel"));
}

TEST(Model, CoordinatePrecisionChangesAtTheMeasuredLengths) {
  using texture_unit::coordinate_bits;
  EXPECT_THAT(coordinate_bits({8192, 8192, 2300}), ElementsAre(21, 21, 21));
  EXPECT_THAT(coordinate_bits({3, 8193, 3}), ElementsAre(22, 22, 21));
  EXPECT_THAT(coordinate_bits({3, 3, 2301}), ElementsAre(22, 22, 22));
}

TEST(Model, ItsTextureRefusesAsCudaDoes) {
  const std::array<std::uint8_t, 2> texels{10, 20};
  EXPECT_EQ(texture_unit::Texture(texels.data(), TexelType::uint8, {2, 1, 1}, {})
                .tex3d<unsigned>(1, 0, 0),
            20);
  EXPECT_THAT(
      [&] {
        texture_unit::Texture(texels.data(), TexelType::uint8, {2, 1, 1},
                              {.filter = Filter::linear});
      },
      testing::ThrowsMessage<std::invalid_argument>("cudaErrorInvalidFilterSetting"));
}

TEST(Model, ItsTextureTakesAnyKind) {
  const std::array<float, 4> texels{1, 2, 3, 4};
  const texture_unit::Texture layers(
      {.kind = TextureKind::layered_2d, .extent = {1, 1, 2}, .channels = 2}, {texels.data()}, {});
  EXPECT_THAT(layers.fetch({.index = 1}), ElementsAre(3, 4, 0, 0));
  EXPECT_THAT([&] { texture_unit::Texture({.channels = 3}, {texels.data()}, {}); },
              testing::ThrowsMessage<std::invalid_argument>("cudaErrorInvalidChannelDescriptor"));
}

TEST(Explanation, ShowsTheWayToAWrappedTexel) {
  const Descriptor descriptor{.filter = Filter::linear,
                              .address = {Address::wrap, Address::clamp, Address::clamp},
                              .normalized = true};
  const Explanation about =
      explain(counting_volume({4, 1, 1}).view(), descriptor, {0.05F, 0.5F, 0.5F});
  EXPECT_THAT(axis_steps(about, 0).lines,
              ElementsAre(HasSubstr("× 4 = 0.1999"), HasSubstr("-1 + 179/256"), "wrap: -1 → 3"));
  EXPECT_EQ(about.value, 3 * 77 / 256.0);
  EXPECT_NEAR(about.exact, 0.9, 1e-6);
}

}  // namespace
}  // namespace voxscope::test
