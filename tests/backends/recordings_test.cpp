// Results recorded on an H200; tests/data/README.md describes the files.
#include <nlohmann/json.hpp>

#include "sampling/explain/explain.hpp"
#include "sampling/explain/verify.hpp"
#include "tests/support/stand_in_gpu.hpp"

namespace voxscope::test {
namespace {

using nlohmann::json;

json recorded(const char* list) {
  return json::parse(read_file(source_path("tests/data/hardware/cases.json")))[list];
}

template <class E>
E named(std::string name) {
  std::ranges::replace(name, '_', '-');
  return enum_named<E>(name).value();
}

using Sampling = std::function<std::vector<std::uint32_t>(const VoxelView&, const Descriptor&,
                                                          std::span<const Float3>)>;

void expect_all_recordings(const Sampling& sample) {
  std::int64_t agreeing = 0;
  for (const json& entry : recorded("samples")) {
    const auto table = [&](const std::string& name) {
      return open({.path = source_path("tests/data/hardware") / entry["group"].get<std::string>() /
                           name})
          .view();
    };
    const Descriptor descriptor{
        .filter = named<Filter>(entry["filter"]),
        .address = {named<Address>(entry["address"][0]), named<Address>(entry["address"][1]),
                    named<Address>(entry["address"][2])},
        .normalized = entry["normalized"],
        .read_mode = named<ReadMode>(entry["read_mode"]),
        .border = entry["border"]};
    const VoxelView points =
        table(descriptor.normalized ? "normalized_coords.npy" : "texel_coords.npy");
    const VoxelView expected = table("results.npy");
    const std::span coordinates(reinterpret_cast<const Float3*>(points.address({})),
                                static_cast<std::size_t>(points.dims()[1]));
    std::int64_t i = 0;
    for (const std::uint32_t result : sample(table("volume.npy"), descriptor, coordinates)) {
      const std::uint32_t bits = load_texel(expected, {i++, entry["row"], 0});
      ASSERT_TRUE(same_result(named<ResultType>(entry["result_type"]), result, bits))
          << entry << ", sample " << i - 1;
      ++agreeing;
    }
  }
  EXPECT_EQ(agreeing, 352'800);
}

TEST(Recordings, TheModelGivesEveryResult) {
  expect_all_recordings(
      [](const VoxelView& view, const Descriptor& descriptor, std::span<const Float3> coordinates) {
        std::vector<std::uint32_t> results;
        for (const Float3 at : coordinates)
          results.push_back(trace_fetch(view, descriptor, at).result);
        return results;
      });
}

TEST(Recordings, DescriptorsAreRefusedAsCudaRefusesThem) {
  const json entries = recorded("descriptors");
  ASSERT_EQ(entries.size(), 32);
  for (const json& entry : entries) {
    const Descriptor descriptor{.filter = named<Filter>(entry["filter"]),
                                .read_mode = named<ReadMode>(entry["read_mode"])};
    EXPECT_EQ(cuda_error_name(validate(named<TexelType>(entry["dtype"]), descriptor)),
              entry["status"].get<std::string>())
        << entry;
  }
}

class Recorded : public OnBackend {};
ON_BOTH_BACKENDS(Recorded);

TEST_P(Recorded, EveryResult) {
  expect_all_recordings(
      [](const VoxelView& view, const Descriptor& descriptor, std::span<const Float3> coordinates) {
        return sample_bits(*upload(backend(), view), descriptor, coordinates);
      });
}

TEST_P(Recorded, Launches) {
  const json entries = recorded("launches");
  ASSERT_EQ(entries.size(), 19);
  for (const json& entry : entries) {
    const bool valid =
        launch_problems({.grid = entry["grid"], .block = entry["block"]}, backend().limits())
            .empty();
    // They were recorded with CUDA 13.
    EXPECT_EQ(valid ? "cudaSuccess" : "cudaErrorInvalidValue", entry["status"]) << entry;
  }
}

TEST_P(Recorded, FreshInputsEqualTheModel) {
  on_each_path([] {
    const Verdict verdict = verify(backend(), 1'500'000, 7, [](double) {});
    EXPECT_EQ(verdict.configurations, 12672);
    EXPECT_EQ(verdict.mismatches, 0) << (verdict.smallest ? mismatch_text(*verdict.smallest) : "");
  });
}

TEST(Verify, FindsAndSimplifiesAFault) {
  // This back end holds plain 3D textures mirrored in x.
  struct Mirrored : StandInGpu {
    std::unique_ptr<Texture> upload(const TextureData& data, Progress& progress) override {
      if (data.kind != TextureKind::array_3d || data.channels > 1)
        return StandInGpu::upload(data, progress);
      const VoxelView& view = data.shown();
      const std::int64_t size = size_of(view.layout.dtype);
      std::vector<std::byte> bytes(view.storage->bytes().size());
      for (std::int64_t i = 0; i < voxel_count(view.dims()); ++i) {
        const auto [x, y, z] = voxel_at(view.dims(), i);
        view.copy_run({view.dims()[0] - 1 - x, y, z}, 1, bytes.data() + i * size);
      }
      return StandInGpu::upload(volume_of_bytes(view.dims(), view.layout.dtype, bytes).view(),
                                progress);
    }
  };
  const Verdict verdict = verify(*std::make_shared<Mirrored>(), 120'000, 1, [](double) {});
  EXPECT_GT(verdict.mismatches, 1000);
  const Mismatch& smallest = verdict.smallest.value();
  EXPECT_LE(voxel_count(smallest.data.shown().dims()), 8);
  EXPECT_THAT(mismatch_text(smallest), AllOf(HasSubstr("The back end gave"), HasSubstr("tex3D(")));
}

}  // namespace
}  // namespace voxscope::test
