// The rules of the checks, on traces that are made up for them, and on nvcc's machine code.
#include <random>
#include <set>

#include "replay/checks/access_rules.hpp"
#include "replay/checks/poison.hpp"
#include "replay/kernel_code.hpp"
#include "tests/replay/simulation.hpp"

namespace voxscope::test {
namespace {

using namespace replay;

constexpr std::uint64_t base = 1 << 20;
constexpr std::uint64_t other_warp = 32;
constexpr std::uint64_t other_block = numbers_in_a_block;

Access load(std::uint64_t thread, std::uint64_t word, std::uint16_t barriers = 0) {
  return {base + 4 * word, ~0U, thread, 0, barriers, 4, Access::reads};
}
Access store(std::uint64_t thread, std::uint64_t word, std::uint64_t value,
             std::uint16_t barriers = 0) {
  return {base + 4 * word, value, thread, 0, barriers, 4, Access::writes};
}
Access atomic(std::uint64_t thread, std::uint64_t word) {
  return {base + 4 * word, 0, thread, 0, 0, 4, Access::reads | Access::writes};
}
Access strong(Access access) {
  access.flags |= Access::strong;
  return access;
}

/// The memory has 256 bytes of zeros.
std::vector<Mishap> mishaps_in(std::vector<Access> accesses, const Ordering& ordering = {},
                               const Spans* unwritten = nullptr) {
  const Trace trace{
      .memories = {{.begin = base, .end = base + 256, .was_read = 1, .was_written = 1}},
      .accesses = std::move(accesses)};
  return find_mishaps(trace, ordering,
                      std::array{StartingState{[] { return std::string(256, 0); }, unwritten}});
}

bool races(std::vector<Access> accesses, const Ordering& ordering = {}) {
  return !mishaps_in(std::move(accesses), ordering).empty();
}

TEST(RaceRules, ThreadsRaceOnlyIfTheirOrderCouldMatter) {
  EXPECT_TRUE(races({store(0, 0, 1), store(1, 0, 2)}));
  EXPECT_TRUE(races({store(0, 0, 0), store(1, 0, 2)}));
  EXPECT_TRUE(races({store(0, 0, 1), load(1, 0), store(1, 1, 1)}));
  EXPECT_TRUE(races({load(1, 0), store(0, 0, 1), store(1, 1, 1)}));
  EXPECT_FALSE(races({load(0, 0), store(0, 0, 1), load(0, 0), store(0, 0, 2)}));
  EXPECT_FALSE(races({store(0, 0, 1), store(1, 0, 1), load(1, 0)}));
  EXPECT_FALSE(races({store(0, 0, 0), load(1, 0), store(1, 1, 1)}));
  EXPECT_FALSE(races({store(0, 0, 1), load(1, 0)})) << "that thread has no result";
}

TEST(RaceRules, BarriersOrderOnlyTheirOwnThreads) {
  EXPECT_FALSE(races({store(0, 0, 1), store(other_warp, 0, 2, 1)}));
  EXPECT_TRUE(races({store(0, 0, 1, 1), store(other_warp, 0, 2, 1)}));
  EXPECT_TRUE(races({store(0, 0, 1), store(other_block, 0, 2, 1)}));
  EXPECT_FALSE(races({store(0, 0, 1, many_barriers), store(1, 0, 2, many_barriers)}));
  EXPECT_FALSE(races({store(0, 0, 1), store(1, 0, 2)}, {.syncs_warps = true}));
  EXPECT_TRUE(races({store(0, 0, 1), store(other_warp, 0, 2)}, {.syncs_warps = true}));
}

TEST(RaceRules, ASignalOrdersBlocksOnlyWithAFence) {
  const std::vector handover{store(0, 0, 1), atomic(1, 1), atomic(other_block + 1, 1),
                             store(other_block, 0, 2)};
  EXPECT_FALSE(races(handover, {.has_fences = true}));
  EXPECT_TRUE(races(handover));
  EXPECT_TRUE(
      races({atomic(0, 1), store(0, 0, 1), atomic(other_block, 1), store(other_block, 0, 2)},
            {.has_fences = true}));
  EXPECT_TRUE(
      races({store(0, 0, 1), atomic(0, 1), store(other_block, 0, 2)}, {.has_fences = true}));
  EXPECT_FALSE(races({strong(load(other_block, 1)), store(0, 0, 1), strong(store(0, 1, 1)),
                      store(other_block, 0, 2)},
                     {.has_fences = true}));
}

TEST(RaceRules, AtomicsRaceOnlyWithAPlainWrite) {
  EXPECT_FALSE(races({load(0, 0), atomic(1, 0), load(2, 0), atomic(0, 0), atomic(2, 0)}));
  EXPECT_TRUE(races({store(0, 0, 0), atomic(other_block, 0)}));
  EXPECT_TRUE(races({atomic(other_block, 0), store(0, 0, 0)}));
}

TEST(RaceRules, EachByteCountsByItself) {
  const auto byte = [](std::uint64_t thread, std::uint64_t offset) {
    return Access{base + offset, 7, thread, 0, 0, 1, Access::writes};
  };
  EXPECT_FALSE(races({byte(0, 0), byte(1, 1)}));
  EXPECT_FALSE(races({store(0, 0, 0x0700), byte(1, 1)}));
  EXPECT_TRUE(races({store(0, 0, 0x0007), byte(1, 1)}));
  const auto wide = [](std::uint64_t used) {
    return Access{base, used, 1, 0, 0, 16, Access::reads};
  };
  EXPECT_TRUE(races({store(0, 3, 1), wide(0xFFFF), store(1, 9, 1)}));
  EXPECT_FALSE(races({store(0, 3, 1), wide(0x0FFF), store(1, 9, 1)}));
}

// Between barriers, each word has one owner. One more write by another thread must be the only
// finding.
TEST(RaceRules, GeneratedProgramsHaveExactlyThePlantedRace) {
  std::mt19937 random(26);
  for (int round = 0; round < 300; ++round) {
    std::vector<Access> accesses;
    std::uint64_t value = 0;
    const bool is_planted = round % 2 == 0;
    const std::uint64_t planted_word = random() % 64;
    for (std::uint16_t barriers = 0; barriers < 3; ++barriers) {
      std::vector<Access> part;
      for (std::uint64_t word = 0; word < 64; ++word) {
        const std::uint64_t owner = word / 32 * other_block + random() % 64;
        const bool has_race = is_planted && barriers == 1 && word == planted_word;
        const bool is_shared = !has_race && random() % 3 == 0;
        for (int i = 0; i < 3; ++i)
          part.push_back(is_shared || i == 0 ? load(is_shared ? owner + i : owner, word, barriers)
                                             : store(owner, word, ++value, barriers));
        if (has_race) part.push_back(store(owner + 1 + random() % 100, word, ++value, barriers));
      }
      std::ranges::shuffle(part, random);
      accesses.insert(accesses.end(), part.begin(), part.end());
    }
    const std::vector<Mishap> found = mishaps_in(accesses);
    ASSERT_EQ(found.size(), is_planted ? 1 : 0) << round;
    if (is_planted)
      ASSERT_EQ(std::pair(found[0].offset, found[0].count),
                std::pair(static_cast<std::int64_t>(4 * planted_word), std::int64_t{1}));
  }
}

TEST(AccessRules, OnlyAReadBeforeEveryWriteIsUninitialized) {
  Spans unwritten;
  unwritten.append({8, 16});
  EXPECT_TRUE(
      mishaps_in({load(0, 1), store(0, 2, 0), load(0, 2), load(0, 4)}, {}, &unwritten).empty());
  const std::vector<Mishap> found =
      mishaps_in({atomic(0, 3), load(1, 2), store(1, 2, 1)}, {}, &unwritten);
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].kind, capture::BadAccess::Kind::uninitialized_read);
  EXPECT_EQ(found[0].offset, 8);
  EXPECT_EQ(found[0].count, 2);
}

TEST(Spans, AgreeWithAListOfBytes) {
  std::mt19937 random(2);
  Spans spans;
  std::vector<bool> bytes(80);
  for (int round = 0; round < 2000; ++round) {
    Spans replaced;
    Spans with;
    for (std::int64_t at = static_cast<std::int64_t>(random() % 80); at < 80 && random() % 12 != 0;
         at += random() % 4 == 0 ? 2 : 1) {
      replaced.append({at, at + 1});
      if (bytes[at] = random() % 3 != 0; bytes[at]) with.append({at, at + 1});
    }
    spans.replace(replaced, with);
    for (std::int64_t at = 0; at < 79; ++at) {
      ASSERT_EQ(spans.holds({at, at + 1}), bytes[at]);
      ASSERT_EQ(spans.holds({at, at + 2}), bytes[at] && bytes[at + 1]);
    }
  }
}

TEST(Poison, IsToldFromTheProgramsOwnBytes) {
  const auto follow = [](std::string_view recorded, std::string_view poisoned) {
    const PoisonTrace found = follow_poison(recorded, poisoned);
    std::string text = found.has_spread ? "spread" : "";
    for (const Span& span : found.unwritten.all())
      text += fmt::format(" {}-{}", span.begin, span.end);
    return text;
  };
  EXPECT_EQ(follow("abc00000abcd", "abc@@@@@abcd"), " 3-8");
  EXPECT_EQ(follow("@@@@abc@0000", "@@@@abc@@@@@"), " 8-12");
  EXPECT_EQ(follow("0000abcd", "@@a@abcd"), "spread");
  // The top byte of a small float is the poison's too.
  EXPECT_EQ(follow("abcd0000", "abcd@@a@"), "spread");
}

TEST_F(SimulatedGpu, MachineCodeShowsItsFencesAtomicsAndVariables) {
  for (const int architecture : {75, 90, 120}) {
    SCOPED_TRACE(architecture);
    const auto bytes = std::make_shared<const std::string>(
        read_file(simulated_folder() / fmt::format("sm_{}.cubin", architecture)));
    const auto traits = [&](const char* kernel) {
      const KernelCode code(bytes, kernel);
      return fmt::format("{}{}{}{}{}", code.has_fences ? "fence " : "",
                         code.has_atomics ? "atomic " : "",
                         code.has_strong_accesses ? "strong " : "", code.syncs_warps ? "warp " : "",
                         code.syncs_clusters ? "cluster " : "");
    };
    EXPECT_EQ(traits("resample") + traits("combine") + traits("cached_copy"), "");
    for (const char* kernel : {"resample", "sample_by_table", "paint", "fetch_by_index"})
      EXPECT_TRUE(KernelCode(bytes, kernel).uses_textures) << kernel;
    for (const char* kernel : {"combine", "exchange", "float_atomic_result"})
      EXPECT_FALSE(KernelCode(bytes, kernel).uses_textures) << kernel;
    EXPECT_EQ(traits("wait_for"), "fence ");
    EXPECT_EQ(traits("volatile_copy"), "strong ");
    EXPECT_EQ(traits("warp_barrier"), "warp ");
    for (const char* kernel : {"integer_atomic", "float_atomic", "float_atomic_result", "exchange"})
      EXPECT_EQ(traits(kernel), "atomic ") << kernel;
    if (architecture >= 90) EXPECT_THAT(traits("cluster_barrier"), HasSubstr("cluster"));

    const capture::Cubin cubin(*bytes);
    EXPECT_EQ(cubin.architecture, architecture);
    std::set<std::string> variables;
    for (const auto& it : cubin.variables)
      variables.insert(
          fmt::format("{} {} {} {}", it.name, it.size, it.is_constant, it.initial.size()));
    EXPECT_THAT(variables, ElementsAre("counters 12 false 0", "gain 4 true 4"));
  }
}

TEST_F(SimulatedGpu, DamagedMachineCodeIsReadWithinItsBytes) {
  std::mt19937 random(3);
  const std::string whole = read_file(simulated_folder() / "sm_90.cubin");
  for (int round = 0; round < 300; ++round) {
    std::string bytes =
        whole.substr(0, round % 3 == 0 ? random() % whole.size() + 1 : whole.size());
    for (int i = 0; i < 200; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    for (const auto& function : capture::Cubin(bytes).functions)
      ASSERT_LE(function.instructions.size(), bytes.size());
  }
}

}  // namespace
}  // namespace voxscope::test
