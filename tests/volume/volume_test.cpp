#include "tests/support/support.hpp"
#include "volume/analysis/difference.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/readers/builtin.hpp"
#include "volume/readers/raw/raw_guess.hpp"

namespace voxscope::test {
namespace {

TEST(Statistics, NaNAndInfinitiesAreCountedAndLeftOut) {
  const Summary summary =
      Statistics::quick(make_volume({6, 1, 1}, DType::float32,
                                    std::vector<double>{NAN, 2, INFINITY, -4, 8, -INFINITY})
                            .view())
          .summary();
  EXPECT_THAT(summary, testing::FieldsAre(-4, 8, 2, 1, 2, std::nullopt));
}

TEST(Statistics, ContrastIgnoresOutliersButNotALoneImpulse) {
  const Volume spiked = volume_of({40, 40, 10}, DType::float32, [](const Int3& at) {
    return at == Int3{3, 3, 3} ? 1e30 : static_cast<double>(at[0]);
  });
  EXPECT_EQ(Statistics::quick(spiked.view()).automatic_contrast(), (Range{0, 39}));
  EXPECT_EQ(Statistics::quick(make_builtin("impulse").view()).automatic_contrast(), (Range{0, 1}));
}

TEST(RawLayout, PitchAxisOrderAndRecordsPlaceEachVoxel) {
  const Volume bytes = counting_volume({240, 1, 1}, DType::uint8);
  const auto at = [&](RawLayout raw, const Int3& voxel) {
    raw.allow_extra_bytes = true;
    return reinterpret(bytes, raw).view().real(voxel);
  };
  EXPECT_EQ(at({.dims = {4, 3, 2}, .axis_order = AxisOrder::zyx}, {1, 2, 1}), 1 * 6 + 2 * 2 + 1);
  EXPECT_EQ(
      at({.dims = {5, 2, 1}, .offset = 7, .row_pitch = 64, .record_stride = 12, .field_offset = 4},
         {3, 1, 0}),
      7 + 64 + 36 + 4);
  EXPECT_EQ(at({.dims = {2, 2, 2},
                .dtype = DType::uint16,
                .byte_order = ByteOrder::big,
                .slice_pitch = 100},
               {0, 0, 1}),
            100 * 256 + 101);
}

TEST(RawLayout, AWrongSizeGivesBothByteCounts) {
  const Volume bytes = counting_volume({32, 1, 1}, DType::uint8);
  EXPECT_THAT(refusal([&] { reinterpret(bytes, {.dims = {256, 1, 1}}); }),
              AllOf(HasSubstr("256 bytes"), HasSubstr("32")));
  EXPECT_THAT(refusal([&] { reinterpret(bytes, {.dims = {16, 1, 1}}); }),
              AllOf(HasSubstr("16 bytes"), HasSubstr("32")));
  EXPECT_THAT(refusal([&] { reinterpret(bytes, {.dims = {1 << 23, 1 << 23, 1 << 23}}); }),
              HasSubstr("limit"));
}

TEST(RawGuess, FromTheNameTheSizeAndTheBytes) {
  EXPECT_EQ(guess_raw_layouts("Foot_64X32x16_UINT16.raw", 65536).at(0),
            (RawLayout{.dims = {64, 32, 16}, .dtype = DType::uint16}));
  EXPECT_EQ(guess_raw_layouts("dump.bin", 108000).at(0),
            (RawLayout{.dims = {30, 30, 30}, .dtype = DType::float32}));
  EXPECT_EQ(guess_from_content(make_builtin("pitched")),
            (RawLayout{.dims = {160, 120, 9}, .dtype = DType::float32, .row_pitch = 1024}));
}

TEST(Difference, LocatesTheLargestErrorAndPrefersALoneNaN) {
  const Volume reference = counting_volume({5, 4, 3});
  std::vector<double> values = values_of(reference.view());
  values[7] += 1;
  values[41] -= 3;
  Progress unwatched;
  Difference difference = compare_volumes(make_volume({5, 4, 3}, DType::float64, values).view(),
                                          reference.view(), {}, unwatched);
  EXPECT_THAT(difference, testing::FieldsAre(3, 41, 10, 60, 2, 0, 0));
  values[50] = NAN;
  difference = compare_volumes(make_volume({5, 4, 3}, DType::float64, values).view(),
                               reference.view(), {}, unwatched);
  EXPECT_EQ(difference.largest_at, 50);
}

TEST(Storage, ReadingAFileThatWasCutShortIsNoticedAndSurvived) {
  const Folder folder;
  const std::string path = folder.write("a.npy", npy_of(counting_volume({64, 64, 8})));
  const Volume mapped = open({.path = path});
  const Volume copy = snapshot(mapped);
  std::filesystem::resize_file(path, 100);
  EXPECT_EQ(mapped.view().real({63, 63, 7}), 0);
  EXPECT_FALSE(mapped.storage->intact());
  EXPECT_EQ(copy.view().real({63, 63, 7}), 32767);
}

TEST(Writing, NeverReplacesAnInputUnderAnyName) {
  const Folder folder;
  const std::vector<Path> inputs{folder.write("in.npy", "precious")};
  std::filesystem::create_symlink(inputs[0], folder / "link.npy");
  EXPECT_THAT(refusal([&] { write_file(folder / "link.npy", "x", inputs); }),
              HasSubstr("input file"));
  EXPECT_THAT(refusal([&] { write_file(folder / "no/such/folder.npy", "x"); }),
              HasSubstr("No such file"));
  EXPECT_EQ(read_file(inputs[0]), "precious");
}

}  // namespace
}  // namespace voxscope::test
