#include "sampling/explain/explain.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

class Samples : public OnBackend {
 protected:
  static double tex(const Int3& dims, DType dtype, const std::vector<double>& values,
                    const Descriptor& descriptor, Float3 at) {
    const std::uint32_t bits = sample_bits(
        *upload(backend(), make_volume(dims, dtype, values).view()), descriptor, {&at, 1})[0];
    return result_value(result_type(texel_type(dtype), descriptor.read_mode), bits);
  }
  static double floats(const Int3& dims, const std::vector<double>& values,
                       const Descriptor& descriptor, Float3 at) {
    return tex(dims, DType::float32, values, descriptor, at);
  }
};
ON_BOTH_BACKENDS(Samples);

constexpr Descriptor linear{.filter = Filter::linear};

TEST_P(Samples, TheCornerOfAllOnes) {
  const Descriptor wrap{.filter = Filter::linear, .address = all_axes(Address::wrap)};
  const Descriptor border{.filter = Filter::linear, .address = all_axes(Address::border)};
  EXPECT_EQ(floats({2, 2, 1}, {1, 1, 1, 1}, wrap, {0, 0, 0.5F}), 1);
  EXPECT_EQ(floats({2, 2, 1}, {1, 1, 1, 1}, border, {0, 0, 0.5F}), 0.25);
  EXPECT_EQ(floats({2, 2, 2}, std::vector<double>(8, 1), border, {0, 0, 0}), 0.125);
}

TEST_P(Samples, PointFilteringAtWholeNumbersCopiesTheInput) {
  const Descriptor descriptor{.address = {Address::wrap, Address::wrap, Address::clamp}};
  const std::vector<double> values = values_of(counting_volume({8, 8, 8}).view());
  EXPECT_EQ(floats({8, 8, 8}, values, descriptor, {3, 2, 1}), 83);
  EXPECT_EQ(floats({8, 8, 8}, values, descriptor, {9, 0, 0}), 7);
}

TEST_P(Samples, AnIndexLiesBetweenTwoTexels) {
  EXPECT_EQ(floats({2, 1, 1}, {0.2, 1.5}, linear, {1, 0.5F, 0.5F}), 0.85F);
  EXPECT_EQ(floats({2, 1, 1}, {0.2, 1.5}, linear, {1.5F, 0.5F, 0.5F}), 1.5);
}

TEST_P(Samples, WeightsHaveEightBits) {
  EXPECT_EQ(
      floats({2, 1, 1}, {1, 2}, {.filter = Filter::linear, .normalized = true}, {0.3F, 0.5F, 0.5F}),
      1.1015625);
}

TEST_P(Samples, SixteenBitDataGivesWholeNumbers) {
  const Descriptor descriptor{.filter = Filter::linear, .read_mode = ReadMode::normalized_float};
  EXPECT_EQ(tex({2, 1, 1}, DType::uint16, {11, 12}, descriptor, {1, 0.5F, 0.5F}), 12.0F / 65535);
}

TEST_P(Samples, AZeroedAddressModeWraps) {
  const Descriptor descriptor{.address = {Address::clamp, Address::clamp, Address{}},
                              .normalized = true};
  EXPECT_EQ(floats({1, 1, 4}, {5, 6, 7, 8}, descriptor, {0, 0, 1.1F}), 5);
}

TEST_P(Samples, CoordinatesInTheWrongUnitsReadACorner) {
  EXPECT_EQ(floats({4, 1, 1}, {5, 6, 7, 8}, {.normalized = true}, {1.5F, 0, 0}), 8);
  EXPECT_EQ(floats({4, 1, 1}, {5, 6, 7, 8}, {}, {0.9F, 0, 0}), 5);
}

TEST_P(Samples, BordersAreCutToTheTexelType) {
  const auto border = [](DType dtype, ReadMode mode, float value) {
    return tex({1, 1, 1}, dtype, {1},
               {.address = all_axes(Address::border), .read_mode = mode, .border = value},
               {-1, 0, 0});
  };
  EXPECT_EQ(border(DType::uint8, ReadMode::normalized_float, 0.5F), 127.0F / 255);
  EXPECT_EQ(border(DType::float16, ReadMode::element, 70000), 65504);
  EXPECT_EQ(border(DType::int16, ReadMode::element, float_of(0x1234FFFE)), -2);
  EXPECT_EQ(border(DType::uint32, ReadMode::element, 1), 0x3F800000);
}

TEST_P(Samples, AnInfinityCountsEvenWhenItsWeightRoundsToZero) {
  const Float3 at{0.5F + 1.0F / 256, 0.5F + 1.0F / 256, 0.5F};
  EXPECT_EQ(floats({2, 2, 1}, {1, 1, 1, INFINITY}, linear, at), INFINITY);
  EXPECT_EQ(floats({2, 2, 1}, {1, 1, 1, INFINITY}, linear, {at.x, 0.5F, 0.5F}), 1);
}

TEST_P(Samples, AResultIsRoundedBeforeItIsFlushed) {
  const double almost_twice_the_least = float_of(0x00FFFFFF);
  EXPECT_EQ(floats({2, 1, 1}, {0, almost_twice_the_least}, linear, {1, 0.5F, 0.5F}), 0x1p-126);
  EXPECT_EQ(floats({2, 1, 1}, {0, 0x1.8p-126}, linear, {1, 0.5F, 0.5F}), 0);
}

}  // namespace
}  // namespace voxscope::test
