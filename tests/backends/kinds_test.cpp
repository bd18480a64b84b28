// The other kinds of texture. tests/data/README.md describes the recordings.
#include <nlohmann/json.hpp>

#include "sampling/explain/advice.hpp"
#include "sampling/explain/explanation_text.hpp"
#include "sampling/explain/verify.hpp"
#include "sampling/texture_source.hpp"
#include "tests/support/support.hpp"
#include "volume/analysis/mipmaps.hpp"

namespace voxscope::test {
namespace {

using nlohmann::json;
using Fetch = std::function<std::vector<Results>(const TextureData&, const Descriptor&,
                                                 std::span<const Arguments>)>;

Sampler recorded_sampler(const json& texture, const json& run) {
  Sampler sampler{
      .filter = enum_named<Filter>(run["filter"].get<std::string>()).value(),
      .address = all_axes(enum_named<Address>(run["address"].get<std::string>()).value()),
      .normalized = run["normalized"],
      .read_mode = run["read_mode"] == "element" ? ReadMode::element : ReadMode::normalized_float,
      .kind = enum_named<TextureKind>(texture["kind"].get<std::string>()).value(),
      .channels = texture["channels"],
      .mip = {.filter = enum_named<Filter>(run.value("mip_filter", "point")).value()}};
  for (int channel = 0; const double border : run["border"]) sampler.border_of(channel++) = border;
  return sampler;
}

void expect_recorded_kinds(const Fetch& fetch) {
  const Path all = source_path("tests/data/hardware-kinds");
  std::int64_t agreeing = 0;
  for (const json& texture : json::parse(read_file(all / "cases.json"))) {
    const Path folder = all / texture["name"].get<std::string>();
    std::vector<Volume> levels;
    for (int i = 0; i < texture["levels"]; ++i)
      levels.push_back(
          open({.path = folder / fmt::format("level{}.npy", i), .axes = texture["axes"]}));
    const VoxelView expected = open({.path = folder / "results.npy", .axes = "zyx"}).view();
    for (std::int64_t row = 0; const json& run : texture["runs"]) {
      const Sampler sampler = recorded_sampler(texture, run);
      const TextureData data =
          texture_data(sampler, {.volume = levels.data(), .mipmaps = std::span(levels).subspan(1)});
      const Descriptor descriptor = requested_descriptor(sampler, data.resource().type);
      const std::vector<double> numbers =
          values_of(open({.path = folder / (sampler.normalized ? "normalized_coords.npy"
                                                               : "texel_coords.npy")})
                        .view());
      const std::size_t count = argument_names(sampler.kind).size();
      std::vector<Arguments> calls;
      for (std::size_t i = 0; i < numbers.size(); i += count)
        calls.push_back(arguments_from(sampler.kind, std::span(numbers).subspan(i, count)));
      for (std::int64_t i = 0; const Results& results : fetch(data, descriptor, calls)) {
        ASSERT_EQ(data.result_count(), expected.dims()[0]);
        for (int k = 0; k < data.result_count(); ++k) {
          ASSERT_TRUE(same_result(result_type(data.resource().type, descriptor.read_mode),
                                  results.at(static_cast<std::size_t>(k)),
                                  load_texel(expected, {k, i, row})))
              << texture["name"] << run << ", fetch " << i;
        }
        ++i;
        ++agreeing;
      }
      ++row;
    }
  }
  EXPECT_EQ(agreeing, 111'200);
}

TEST(Recordings, TheModelGivesEveryResultOfEveryKind) {
  expect_recorded_kinds(
      [](const TextureData& data, const Descriptor& descriptor, std::span<const Arguments> calls) {
        std::vector<Results> results;
        for (const Arguments& call : calls)
          results.push_back(model_results(data, descriptor, call));
        return results;
      });
}

class Kinds : public OnBackend {
 protected:
  static double fetch(const Volume& volume, const Sampler& sampler, const Arguments& call) {
    Progress unwatched;
    const std::vector<Volume> levels =
        build_mipmaps(volume, coordinate_count(sampler.kind), unwatched);
    const auto texture =
        backend().upload(texture_data(sampler, {.volume = &volume, .mipmaps = levels}), unwatched);
    return float_of(backend().sample(*texture, requested_descriptor(sampler, TexelType::float32),
                                     {&call, 1})[0][0]);
  }
};
ON_BOTH_BACKENDS(Kinds);

TEST_P(Kinds, EveryRecordedResult) {
  expect_recorded_kinds(
      [](const TextureData& data, const Descriptor& descriptor, std::span<const Arguments> calls) {
        Progress unwatched;
        return backend().sample(*backend().upload(data, unwatched), descriptor, calls);
      });
}

TEST_P(Kinds, ALayerOutOfRangeIsTheLastAndAnIndexGivesZero) {
  const Volume volume = counting_volume({1, 1, 3}, DType::float32, 5);
  for (const std::int32_t index : {-1, 3, INT32_MAX, INT32_MIN}) {
    EXPECT_EQ(fetch(volume, {.kind = TextureKind::layered_2d}, {.index = index}), 7);
    EXPECT_EQ(fetch(volume, {.kind = TextureKind::linear}, {.index = index}), 0);
  }
}

TEST_P(Kinds, Tex1DTakesHalfOfTheBorderOfY) {
  const Volume row = make_volume({2, 1, 1}, DType::float32, std::vector{2.0, 4.0});
  Sampler sampler{.filter = Filter::linear,
                  .address = all_axes(Address::border),
                  .kind = TextureKind::array_1d};
  EXPECT_EQ(fetch(row, sampler, {1.5F}), 2);
  EXPECT_EQ(fetch(row, review(sampler, TexelType::float32).at(0).fixed, {1.5F}), 4);
  sampler.kind = TextureKind::layered_1d;
  EXPECT_EQ(fetch(row, sampler, {1.5F}), 4);
}

TEST_P(Kinds, TheLevelOfDetailIsBiasedThenClampedAndHasEightBits) {
  // At the first texel, level 0 holds 0 and level 1 holds 256.
  const Volume square = make_volume({2, 2, 1}, DType::float32, std::vector{0.0, 0.0, 0.0, 1024.0});
  const auto at = [&](MipSettings mip, float lod) {
    return fetch(square, {.normalized = true, .kind = TextureKind::mipmapped_2d, .mip = mip},
                 {.lod = lod});
  };
  EXPECT_EQ(at({.filter = Filter::linear}, 0.3F), 76);
  EXPECT_EQ(at({.filter = Filter::linear, .bias = 0.25}, 0.25F), 128);
  EXPECT_EQ(at({.filter = Filter::linear, .bias = 0.5, .max_level = 0.25}, 0.25F), 64);
  EXPECT_EQ(at({}, 0.49F), 0);
  EXPECT_EQ(at({}, 0.5F), 256);
  EXPECT_EQ(at({}, 9), 256);
}

TEST_P(Kinds, SeveralLevelsSpanOneWhateverTheDescriptorSays) {
  const Volume row = counting_volume({2, 1, 1}, DType::float32, 5);
  const Sampler sampler{.kind = TextureKind::mipmapped_2d};
  EXPECT_EQ(fetch(row, sampler, {0.75F}), 6);
  Progress unwatched;
  const auto one_level = backend().upload(texture_data(sampler, {.volume = &row}), unwatched);
  EXPECT_EQ(float_of(backend().sample(*one_level, {}, std::array{Arguments{0.75F}})[0][0]), 5);
}

TEST_P(Kinds, ASliceEqualsTheModelAtEachPixel) {
  Random random(3);
  for (const TextureKind kind : all_values<TextureKind>()) {
    for (int round = 0; round < 12; ++round) {
      const TexelType type = std::array{TexelType::float32, TexelType::uint8, TexelType::int16}.at(
          static_cast<std::size_t>(round % 3));
      Volume volume = random_volume({36, 6, round < 9 ? 5 : 1}, type, 0, random);
      volume.layout = packed_layout({9, 6, volume.layout.dims[2]}, dtype_of(type), 1, 4);
      const Sampler sampler{
          .filter = static_cast<Filter>(round % 2),
          .address = all_axes(static_cast<Address>(random() % 4)),
          .normalized = random() % 2 == 0,
          .border = 0.5,
          .kind = kind,
          .channels = 1 << round / 4,
          .other_borders = {0.25, 0.75, 1},
          .mip = {.filter = static_cast<Filter>(random() % 2), .lod = 0.2 * round},
          .gathered = round % 4};
      Progress unwatched;
      const std::vector<Volume> levels = build_mipmaps(volume, coordinate_count(kind), unwatched);
      const TextureData data = texture_data(
          sampler,
          {.volume = &volume, .mipmaps = levels, .component = round % 4, .voxel = {0, 2, 3}});
      SliceJob job =
          storage_slice(volume.layout.dims, static_cast<std::size_t>(2 - round % 3), 0.25, 3);
      job.sampling = resolve(sampler, volume.view());
      for (int i = 0;
           const std::uint32_t pixel : slice_pixels(*backend().upload(data, unwatched), job)) {
        const Arguments call =
            job.sampling.call(job.sampling.map(job.plane.at(i % job.width, i / job.width)));
        ASSERT_EQ(float_of(pixel),
                  explain(data, job.sampling.descriptor, call, sampler.gathered).value)
            << name_of(kind) << ", round " << round << ", pixel " << i;
        ++i;
      }
    }
  }
}

TEST(Resources, AreRefusedAtTheMeasuredSizes) {
  using enum texture_unit::Kind;
  for (const auto& [kind, most] : {std::pair(array_1d, Int3{131072, 1, 1}),
                                   {array_2d, {131072, 65536, 1}},
                                   {pitch_2d, {131072, 65000, 1}},
                                   {linear, {1 << 30, 1, 1}},
                                   {layered_2d, {32768, 32768, 2048}},
                                   {gather, {32768, 32768, 1}},
                                   {array_3d, {16384, 16384, 16384}}}) {
    EXPECT_EQ(resource_problem({.kind = kind, .extent = most}), std::nullopt);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Int3 over = most;
      ++over[axis];
      EXPECT_THAT(resource_problem({.kind = kind, .extent = over}).value_or(""),
                  HasSubstr("cudaErrorInvalidValue"));
    }
  }
  EXPECT_THAT(resource_problem({.channels = 3}).value(),
              HasSubstr("cudaErrorInvalidChannelDescriptor"));
}

TEST(Mipmaps, EachTexelIsTheMeanOfThoseThatItCovers) {
  Progress unwatched;
  const std::vector<Volume> levels = build_mipmaps(counting_volume({5, 2, 2}), 2, unwatched);
  ASSERT_EQ(levels.size(), 2);
  EXPECT_THAT(values_of(levels[0].view()), ElementsAre(3, 5.5, 13, 15.5));
  EXPECT_THAT(values_of(levels[1].view()), ElementsAre(4.25, 14.25));
}

}  // namespace
}  // namespace voxscope::test
