#include <random>

#include "sampling/launch/coverage.hpp"
#include "sampling/launch/struct_loop.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

TEST(Launch, EveryBrokenLimitIsNamed) {
  EXPECT_THAT(launch_problems({.grid = {6, 6, 6}, .block = {512, 512, 512}}, {}),
              ElementsAre("block z is 512; the limit is 64",
                          "the block has 134217728 threads; the limit is 1024"));
  EXPECT_THAT(launch_problems({.grid = {5, 0, 1}}, {}),
              ElementsAre("grid y is 0; it must be at least 1"));
  EXPECT_THAT(launch_problems({.grid = {1, 65536, 1}, .block = {1, 1, 85}}, {}),
              ElementsAre(HasSubstr("65535"), HasSubstr("64")));
}

TEST(Launch, TheNearestValidOneIsValidAndReachesAsFar) {
  std::mt19937_64 random(2);
  const auto size = [&] {
    return static_cast<std::int64_t>(random() % (std::uint64_t{1} << random() % 33));
  };
  for (int round = 0; round < 2000; ++round) {
    const Launch launch{.grid = {size(), size(), size()}, .block = {size(), size(), size()}};
    const Launch valid = nearest_valid(launch, {});
    ASSERT_THAT(launch_problems(valid, {}), testing::IsEmpty()) << launch_text(launch);
    if (launch_problems(launch, {}).empty()) ASSERT_EQ(valid, launch);
  }
  EXPECT_EQ(nearest_valid({.grid = {1, 65536, 1}}, {}),
            (Launch{.grid = {1, 32768, 1}, .block = {1, 2, 1}}));
}

TEST(Launch, CountsAreExactAtAnySize) {
  const Coverage coverage =
      analyse({.extent = {4, 3, 2}, .launch = {.grid = {512, 512, 512}, .block = {6, 6, 6}}}, {});
  EXPECT_EQ(count_text(coverage.threads), "28991029248");
  EXPECT_EQ(count_text(coverage.idle_threads), "28991029224");
  const Int3 most{max_dim3, max_dim3, max_dim3};
  EXPECT_EQ(thread_count_text({.grid = most, .block = most}),
            "6277101726617670944954607416215071121746690847213956890625");
}

TEST(Launch, WritersAreNamed) {
  const KernelShape unguarded{
      .extent = {100, 4, 1}, .launch = {.grid = {4, 4, 1}, .block = {32, 1, 1}}, .guarded = false};
  EXPECT_EQ(count_text(analyse(unguarded, {}).stray_writes), "112");
  const Writers writers = writers_of(unguarded, {3, 2, 0});
  ASSERT_EQ(writers.first.size(), 2);
  EXPECT_THAT(writers.first[0], testing::FieldsAre(Int3{0, 2, 0}, Int3{3, 0, 0}, false));
  EXPECT_THAT(writers.first[1], testing::FieldsAre(Int3{3, 1, 0}, Int3{7, 0, 0}, true));
}

TEST(Launch, AStandInIsBoundedAndStillCovers) {
  const Int3 extent{512, 512, 512};
  for (const Loop loop : all_values<Loop>()) {
    for (const Launch& launch : {Launch{.grid = {2147483647, 65535, 65535}, .block = {8, 8, 8}},
                                 Launch{.grid = {512, 512, 512}, .block = {6, 6, 6}}}) {
      KernelShape shape{.extent = extent, .launch = launch, .loop = loop, .guarded = false};
      shape.launch = launch_to_run(shape);
      const Coverage coverage = analyse(shape, {});
      EXPECT_TRUE(coverage.unwritten == 0 && coverage.writes <= 9 * product(extent))
          << launch_text(shape.launch);
    }
  }
}

TEST(Launch, AFlatIndexCoversAllAxesAndSharedMemoryHasALimit) {
  KernelShape shape{.extent = {100, 100, 100},
                    .launch = {.grid = {3907, 1, 1}, .block = {256, 1, 1}},
                    .loop = Loop::flat,
                    .shared_bytes = 49152};
  EXPECT_EQ(count_text(analyse(shape, {}).unwritten), "0");
  EXPECT_EQ(count_text(analyse(shape, {}).idle_threads), "192");
  ++shape.shared_bytes;
  EXPECT_THAT(analyse(shape, {}).problems, ElementsAre(HasSubstr("49153 bytes")));
}

TEST(StructLoop, ALoopFromOneMissesSpillsAndOverruns) {
  const RecordAnalysis analysis =
      analyse(StructLoop{.first_index = 1, .last_index = 8, .copy_bytes = 256});
  EXPECT_EQ(analysis.size, 32);
  EXPECT_EQ(analysis.bytes[0], ByteFate::missed);
  EXPECT_EQ(analysis.bytes[8], ByteFate::spilled_into);
  EXPECT_EQ(analysis.bytes[32], ByteFate::overrun);
  EXPECT_THAT(analysis.copy_problem.value(), AllOf(HasSubstr("256 bytes"), HasSubstr("32 bytes")));
}

TEST(StructLoop, IsPaddedAsTheCompilerPadsIt) {
  struct Mixed {
    std::array<char, 3> a;
    std::array<double, 1> b;
    std::array<std::int16_t, 1> c;
  };
  const RecordAnalysis analysis = analyse(StructLoop{
      .fields = {{"a", DType::int8, 3}, {"b", DType::float64, 1}, {"c", DType::int16, 1}},
      .last_index = 0});
  EXPECT_EQ(analysis.size, sizeof(Mixed));
  EXPECT_THAT(analysis.offsets, ElementsAre(0, offsetof(Mixed, b), offsetof(Mixed, c)));
}

}  // namespace
}  // namespace voxscope::test
