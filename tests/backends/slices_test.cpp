#include <fstream>

#include "sampling/explain/explain.hpp"
#include "sampling/explain/verify.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

class Slices : public OnBackend {};
ON_BOTH_BACKENDS(Slices);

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

void expect_pixels_equal_model(const std::vector<std::uint32_t>& pixels, const VoxelView& view,
                               const SliceJob& job) {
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

void expect_slice_equals_model(Backend& backend, const VoxelView& view, const SliceJob& job) {
  expect_pixels_equal_model(slice_pixels(*upload(backend, view), job), view, job);
}

TEST_P(Slices, ObliqueSlicesEqualTheModel) {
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

TEST_P(Slices, MagnifiedSlicesInsideTheVolumeEqualTheModel) {
  Random random(6);
  on_each_path([&] {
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
  });
}

TEST_P(Slices, RowsBetweenTheSameTexelsEqualTheModel) {
  Random random(8);
  on_each_path([&] {
    for (const TexelType type : all_values<TexelType>()) {
      for (std::size_t round = 0; round < 24; ++round) {
        const Int3 dims{round == 5 ? 1 : 7, round == 7 ? 1 : 6, round == 9 ? 1 : 5};
        const VoxelView view =
            random_volume(dims, type, static_cast<int>(random() % value_styles), random).view();
        const std::size_t down = round % 3;
        const std::size_t right = (down + 1 + random() % 2) % 3;
        const std::size_t across = 3 - down - right;
        const float step = std::array{0.25F, -0.25F, 0.17F, -0.3F}[random() % 4];
        SliceJob job =
            oblique_job(view, {.filter = random() % 5 == 0 ? Filter::point : Filter::linear,
                               .address = all_axes(static_cast<Address>(round % 4)),
                               .normalized = round % 8 < 6,
                               .border = 0.3});
        job.width = 61;
        job.height = 41;
        job.plane = {.origin = along(down, step > 0 ? -2 : 8.5F) + along(right, -1.2F) +
                               along(across, round % 5 < 2 ? 2.5F : 1.8F),
                     .right = along(right, 0.15F) + along(across, round % 5 == 4 ? 0.03F : 0),
                     .down = along(down, step)};
        expect_slice_equals_model(backend(), view, job);
      }
    }
  });
}

TEST_P(Slices, PlanesOfAnySizeEqualTheModel) {
  Random random(9);
  on_each_path([&] {
    for (int apart = 0; apart < 48; ++apart) {
      // Around 1, around the least exponent that needs no lifting, and at the edge of the
      // subnormals.
      const int highest =
          std::array{0, 0, 0, -108, -145}[static_cast<std::size_t>(apart % 5)] + apart % 4;
      // Few bits make ties, and in every other slice the values are smaller by a power of two.
      const VoxelView view =
          volume_of({9, 5, 5}, DType::float32, [&](const Int3& at) {
            const double value =
                (random() % 4 == 0 ? -1 : 1) *
                static_cast<double>(random() % (apart % 3 == 0 ? 1 << 19 : 1 << 24));
            return std::ldexp(value, highest - (at[2] % 2 == 0 ? 0 : apart));
          }).view();
      SliceJob job = oblique_job(view, {.filter = Filter::linear});
      job.height = 20;
      job.plane = {.origin = {0.6F, 0.6F, 0.6F},
                   .right = {0.05F, 0.004F, 0.011F},
                   .down = {0.01F, 0.15F, 0.1F}};
      expect_slice_equals_model(backend(), view, job);
    }
  });
}

TEST(CpuSlices, AnAxisTooLongForTheVectorsEqualsTheModel) {
  Random random(10);
  const VoxelView view = random_volume({140'000, 2, 1}, TexelType::uint8, 0, random).view();
  SliceJob job = oblique_job(view, {.filter = Filter::linear, .normalized = true});
  job.plane = {.origin = {139'980, 0, 0.5F}, .right = {0.2F, 0, 0}, .down = {0, 0.05F, 0}};
  expect_slice_equals_model(cpu(), view, job);
}

TEST_P(Slices, AnyLayoutEqualsTheModel) {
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

TEST_P(Slices, PixelsThatNoThreadWritesAreMarked) {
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

TEST_P(Slices, SlabsLeaveOutWhatIsOutsideOrNaN) {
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

TEST_P(Slices, CubicIsTheBSplineAndExactIsTrilinear) {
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
  NEEDS_GPU();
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

TEST_P(Slices, VoxelsBeyond32BitIndicesAreRight) {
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
  EXPECT_THAT(sample_bits(*texture, {}, far_apart), ElementsAre(0, 77));

  // Slowly through z, and so fast that a row's texels are more than 2^32 bytes apart.
  for (const float step : {0.01F, 7.3F}) {
    job = oblique_job(view, {.filter = Filter::linear});
    job.plane = {.origin = Float3{2046.9F, 1000.2F, 1099.4F},
                 .right = {0, 0.001F, -step},
                 .down = {0.008F, 0.01F, -0.01F}};
    const auto sloping = slice_pixels(*texture, job);
    EXPECT_NE(sloping[0], 0);
    expect_pixels_equal_model(sloping, view, job);
  }
}

}  // namespace
}  // namespace voxscope::test
