#include <fstream>

#include "cpu/batch_sampler.hpp"
#include "sampling/explain.hpp"
#include "sampling/verify.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

constexpr auto all_axes(Address mode) { return std::array{mode, mode, mode}; }

class Samples : public OnBackend {
 protected:
  static double tex(const Int3& dims, DType dtype, const std::vector<double>& values,
                    const Descriptor& descriptor, Float3 at) {
    const std::uint32_t bits =
        upload(backend(), make_volume(dims, dtype, values).view())->sample(descriptor, {&at, 1})[0];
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

SliceJob oblique_job(const VoxelView& view, const Sampler& sampler) {
  return {.width = 150,
          .height = 67,
          .plane = {.origin = {-3.3F, -2.1F, -1.7F},
                    .right = {0.113F, 0.007F, 0.051F},
                    .down = {0.02F, 0.217F, 0.033F}},
          .sampling = resolve(sampler, view),
          .slab = {.step = {0.1F, 0, 0.9F}},
          .launch = LaunchSettings{}.over({150, 67, 1})};
}

void expect_slice_equals_model(Backend& backend, const VoxelView& view, const SliceJob& job) {
  const auto pixels = slice_pixels(*upload(backend, view), job);
  const ResultType type = result_type(texel_type(view), job.sampling.descriptor.read_mode);
  auto pixel = pixels.begin();
  for (int row = 0; row < job.height; ++row) {
    for (int column = 0; column < job.width; ++column) {
      const auto bits =
          trace_fetch(view, job.sampling.descriptor, job.sampling.map(job.plane.at(column, row)))
              .result;
      ASSERT_EQ(*pixel++, pixel_of(static_cast<float>(result_value(type, bits))))
          << describe(view.layout) << " at " << column << "," << row;
    }
  }
}

TEST_P(Samples, ObliqueSlicesEqualTheModel) {
  Random random(3);
  for (const TexelType type : all_values<TexelType>()) {
    for (int style = 0; style < value_styles; ++style) {
      const VoxelView view = random_volume({11, 9, 6}, type, style, random).view();
      const Sampler sampler{.filter = style == 7 ? Filter::point : Filter::linear,
                            .address = all_axes(static_cast<Address>(style % 4)),
                            .normalized = style % 3 != 1,
                            .border = 0.3};
      expect_slice_equals_model(backend(), view, oblique_job(view, sampler));
    }
  }
}

TEST_P(Samples, MagnifiedSlicesInsideTheVolumeEqualTheModel) {
  Random random(6);
  const auto check = [&] {
    for (const TexelType type : all_values<TexelType>()) {
      for (int style = 0; style < value_styles; ++style) {
        const VoxelView view = random_volume({45, 14, 20}, type, style, random).view();
        SliceJob job = oblique_job(view, {.filter = Filter::linear, .normalized = style % 3 == 0});
        const float across = static_cast<float>(style + 1) * (style % 2 == 0 ? 0.04F : -0.11F);
        job.plane = {.origin = {across > 0 ? 0.2F : 44.9F, 0.1F, 0.3F},
                     .right = {across, 0.01F, 0.1F},
                     .down = {0.01F, 0.2F, 0.07F}};
        expect_slice_equals_model(backend(), view, job);
      }
    }
  };
  if (backend().is_gpu()) return check();
  for_each_simd_target(check);
}

TEST_P(Samples, AnyLayoutEqualsTheModel) {
  Random random(4);
  const Volume bytes = random_volume({40000, 1, 1}, TexelType::uint8, 0, random);
  for (const DType dtype :
       {DType::uint8, DType::int16, DType::float16, DType::float32, DType::int64, DType::float64}) {
    for (const ByteOrder order : all_values<ByteOrder>()) {
      const RawLayout raw{.dims = {11, 9, 6},
                          .dtype = dtype,
                          .byte_order = order,
                          .offset = 3,
                          .axis_order = order == ByteOrder::big ? AxisOrder::xyz : AxisOrder::zxy,
                          .row_pitch = 301,
                          .record_stride = dtype == DType::int16 ? 0 : 13,
                          .allow_extra_bytes = true};
      const VoxelView view = reinterpret(bytes, raw).view();
      expect_slice_equals_model(backend(), view, oblique_job(view, {.filter = Filter::linear}));
    }
  }
}

TEST_P(Samples, PixelsThatNoThreadWritesAreMarked) {
  const VoxelView view = counting_volume({7, 5, 3}).view();
  SliceJob job = storage_slice(view.dims(), 2, 1);
  job.sampling = resolve({}, view);
  job.launch = {.grid = {2, 1, 1}, .block = {2, 3, 1}};
  const auto texture = upload(backend(), view);
  const auto pixels = slice_pixels(*texture, job);
  EXPECT_EQ(std::ranges::count(pixels, unwritten_pixel), 35 - 12);
  EXPECT_EQ(float_of(pixels[2 * 7 + 3]), 35 + 17);
  job.launch = {.grid = {2147483647, 65535, 65535}, .block = {32, 32, 1}};
  EXPECT_EQ(float_of(slice_pixels(*texture, job).back()), 69);
}

TEST_P(Samples, SlabsLeaveOutWhatIsOutsideOrNaN) {
  const VoxelView view =
      make_volume({1, 1, 4}, DType::float32, std::vector<double>{3, NAN, 9, 100}).view();
  const auto texture = upload(backend(), view);
  SliceJob job = storage_slice(view.dims(), 2, 0);
  job.sampling = resolve({}, view);
  job.slab.layers = 5;
  for (const auto& [mode, expected] :
       {std::pair{SlabMode::maximum, 9}, {SlabMode::minimum, 3}, {SlabMode::mean, 6}}) {
    job.slab.mode = mode;
    EXPECT_EQ(float_of(slice_pixels(*texture, job)[0]), expected);
  }
}

TEST_P(Samples, CubicIsTheBSplineAndExactIsTrilinear) {
  const VoxelView view = volume_of({5, 5, 5}, DType::float32, [](const Int3& at) {
                           return at == Int3{2, 2, 2} ? 216 : 0;
                         }).view();
  const auto texture = upload(backend(), view);
  SliceJob job = storage_slice(view.dims(), 2, 2);
  job.sampling = resolve({.interpolation = Interpolation::cubic}, view);
  const auto spline = slice_pixels(*texture, job);
  // The spline's weights at a centre are 1/6, 4/6 and 1/6; the hardware's have eight bits.
  EXPECT_NEAR(float_of(spline[12]), 64, 0.5);
  EXPECT_NEAR(float_of(spline[13]), 16, 0.5);
  job = storage_slice(view.dims(), 2, 2.001);
  job.sampling = resolve({.normalized = true, .interpolation = Interpolation::exact}, view);
  EXPECT_NEAR(float_of(slice_pixels(*texture, job)[12]), 216 * 0.999, 1e-3);
}

TEST(BothBackends, CompoundSlicesAreIdentical) {
  SKIP_WITHOUT_GPU();
  Random random(5);
  for (const TexelType type : all_values<TexelType>()) {
    for (const Interpolation interpolation : all_values<Interpolation>()) {
      for (const SlabMode mode : all_values<SlabMode>()) {
        const VoxelView view =
            random_volume({11, 9, 6}, type, static_cast<int>(random() % value_styles), random)
                .view();
        SliceJob job = oblique_job(view, {.filter = Filter::linear,
                                          .address = all_axes(Address::mirror),
                                          .normalized = true,
                                          .interpolation = interpolation});
        job.slab.mode = mode;
        job.slab.layers = 11;
        job.launch = LaunchSettings{.block = {32, 32, 1}}.over({job.width, job.height, 1});
        ASSERT_EQ(slice_pixels(*upload(*gpu(), view), job), slice_pixels(*upload(cpu(), view), job))
            << name_of(type) << name_of(interpolation);
      }
    }
  }
}

TEST_P(Samples, VoxelsBeyond32BitIndicesAreRight) {
  const Folder folder;
  const Int3 dims{2048, 2048, 1100};
  const std::string path = folder.write("huge.raw", "");
  std::filesystem::resize_file(path, static_cast<std::uintmax_t>(voxel_count(dims)));
  const Int3 marked{2047, 1000, 1099};
  std::fstream(path, std::ios::in | std::ios::out).seekp(linear_index(dims, marked)).put(77);
  const VoxelView view = open({.path = path, .raw = RawLayout{.dims = dims}}).view();
  const auto texture = upload(backend(), view);
  SliceJob job = storage_slice({2048, 1024, 1100}, 2, 1099);
  job.sampling = resolve({.filter = Filter::linear}, view);
  const auto pixels = slice_pixels(*texture, job);
  EXPECT_EQ(real_value(view, job.sampling.descriptor, float_of(pixels[1000 * 2048 + 2047])), 77);
  EXPECT_EQ(std::ranges::count(pixels, 0U), std::ssize(pixels) - 1);
  const std::vector<Float3> far_apart{{0, 0, 0}, {2047.5F, 1000.5F, 1099.5F}};
  EXPECT_THAT(texture->sample({}, far_apart), ElementsAre(0, 77));
}

}  // namespace
}  // namespace voxscope::test
