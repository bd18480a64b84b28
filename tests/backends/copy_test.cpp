#include <numeric>
#include <random>

#include "engine/launch_run.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

class Copies : public OnBackend {
 protected:
  static CopyResult copy(Backend& on, KernelShape shape) {
    const VoxelView view = counting_volume(shape.extent, DType::float32, 1).view();
    Progress unwatched;
    shape.launch = launch_to_run(shape);
    return on.copy(*upload(on, view), {.shape = shape, .sampling = resolve({}, view)}, unwatched);
  }
};
ON_BOTH_BACKENDS(Copies);

TEST_P(Copies, TheCommaOperatorWritesOnlyTheFirstRow) {
  const CopyResult result =
      copy(backend(), {.extent = {4, 3, 2}, .launch = {.grid = {6, 1, 1}, .block = {512, 1, 1}}});
  std::vector<double> expected(24);
  std::iota(expected.begin(), expected.begin() + 4, 1);
  EXPECT_EQ(values_of(to_volumes(result, {4, 3, 2}, {}).buffer.view()), expected);
}

TEST_P(Copies, AbsurdLaunchesEndAndWriteEverything) {
  for (const Loop loop : all_values<Loop>()) {
    for (const bool guarded : {true, false}) {
      const KernelShape shape{.extent = {4, 3, 2},
                              .launch = {.grid = {512, 512, 512}, .block = {6, 6, 6}},
                              .loop = loop,
                              .guarded = guarded};
      EXPECT_EQ(std::ranges::count(copy(backend(), shape).writes, 0U), 0);
    }
  }
}

TEST_P(Copies, StrayWritesDamageTheNextRow) {
  const Int3 extent{100, 2, 1};
  const CopyVolumes volumes = to_volumes(
      copy(
          backend(),
          {.extent = extent, .launch = {.grid = {4, 2, 1}, .block = {32, 1, 1}}, .guarded = false}),
      extent, {});
  EXPECT_EQ(volumes.dropped, 28);
  EXPECT_EQ(volumes.buffer.view().real({27, 1, 0}), 100);
  EXPECT_EQ(volumes.buffer.view().real({28, 1, 0}), 129);
  EXPECT_EQ(std::ranges::count(values_of(volumes.coverage.view()),
                               static_cast<double>(Written::by_a_stray)),
            28);
}

TEST_P(Copies, TheAnalysisEqualsWhatRuns) {
  std::mt19937 random(11);
  const auto up_to = [&](unsigned most) {
    return Int3{static_cast<std::int64_t>(1 + random() % most),
                static_cast<std::int64_t>(1 + random() % most),
                static_cast<std::int64_t>(1 + random() % most)};
  };
  for (int round = 0; round < 400; ++round) {
    const KernelShape shape{.extent = up_to(9),
                            .launch = {.grid = up_to(3), .block = up_to(5)},
                            .loop = static_cast<Loop>(round % 5),
                            .guarded = round % 2 == 0};
    SCOPED_TRACE(launch_text(shape.launch) + dims_text(shape.extent));
    const CopyResult result = copy(backend(), shape);
    const Coverage coverage = analyse(shape, {});
    ASSERT_EQ(count_text(coverage.unwritten),
              std::to_string(std::ranges::count(result.writes, 0U)));
    ASSERT_EQ(count_text(coverage.writes),
              std::to_string(
                  std::accumulate(result.writes.begin(), result.writes.end(), result.dropped)));
    ASSERT_EQ(result.marks, copy(cpu(), shape).marks);
    for (std::size_t i = 0; i < result.writes.size(); ++i) {
      ASSERT_EQ(static_cast<std::uint32_t>(
                    writers_of(shape, voxel_at(shape.extent, static_cast<std::int64_t>(i))).count),
                result.writes[i]);
    }
  }
}

TEST(BlockSearch, TimesEveryLegalShapeAndSortsThem) {
  NEEDS_GPU();
  const VoxelView view = counting_volume({64, 48, 40}).view();
  Progress unwatched;
  const auto timings =
      time_blocks(*upload(*gpu(), view),
                  {.shape = {.extent = view.dims()}, .sampling = resolve({}, view)}, unwatched);
  // Powers of two with 32 to 1024 threads, and z up to 64.
  EXPECT_EQ(timings.size(), 231);
  EXPECT_TRUE(std::ranges::is_sorted(
      timings, {}, [](const BlockTiming& entry) { return entry.timing.milliseconds; }));
  for (const BlockTiming& entry : timings)
    EXPECT_THAT(entry.timing.occupancy, AllOf(testing::Gt(0), testing::Le(1)));
}

}  // namespace
}  // namespace voxscope::test
