// The edges of the rules for overflows, tensors and the order of work.
#include <bitset>
#include <cfloat>
#include <random>

#include "capture/reading/items.hpp"
#include "capture/reading/nonfinite.hpp"
#include "capture/reading/work_clocks.hpp"
#include "tests/capture/story.hpp"

namespace voxscope::test {
namespace {

using namespace story;
using Floats = std::vector<float>;

/// For a launch that reads `in` and writes `out`, with one more argument.
std::optional<Verdict::Doubt> overflow_in(const Floats& in, const Floats& out, float argument = 1) {
  const std::string input = bytes_of(in);
  const std::string before(4 * out.size(), 0);
  const std::string after = bytes_of(out);
  const std::vector<JudgedArray> arrays{{Numbers::float32, input, input},
                                        {Numbers::float32, before, after}};
  const auto verdict =
      judge_infinities({{.parameters = {{0, 4}}}, bytes_of(Floats{argument}), nullptr, arrays});
  return verdict ? std::optional(verdict->doubt) : std::nullopt;
}

TEST(Overflows, NeedALargeValueAndAreNoMask) {
  using enum Verdict::Doubt;
  EXPECT_EQ(overflow_in({1e30F, 1}, {INFINITY, 1}), none);
  EXPECT_EQ(overflow_in({-1e30F, 1}, {-INFINITY, 1}), none);
  EXPECT_EQ(overflow_in({100, 1}, {INFINITY, 2.7F}), none);
  EXPECT_EQ(overflow_in({0, 1}, {INFINITY, 1}), no_large_value);
  EXPECT_EQ(overflow_in({500, 1}, {-INFINITY, 1}), std::nullopt);
  EXPECT_EQ(overflow_in({1e30F, 1}, {-INFINITY, 1}, -INFINITY), std::nullopt);
  EXPECT_EQ(overflow_in({-FLT_MAX, 1e30F}, {-INFINITY, 1}), std::nullopt);
  // A mask among its inputs does not hide it.
  EXPECT_EQ(overflow_in({-INFINITY, 1e30F}, {-INFINITY, INFINITY}), none);
}

TEST(Overflows, RandomWordsAndHalvesOfDoublesAreNoFloats) {
  std::mt19937 random(1);
  Words noise(4000);
  std::ranges::generate(noise, std::ref(random));
  std::vector<double> doubles(2000);
  std::ranges::generate(doubles, [&] { return std::normal_distribution()(random); });
  const Floats floats(doubles.begin(), doubles.end());
  const auto numbers_in = [](std::string bytes) {
    bytes.replace(0, 4, bytes_of(Words{gpu_nan}));
    return likely_numbers({Numbers::unknown, std::string(bytes.size(), 0), bytes});
  };
  EXPECT_EQ(numbers_in(bytes_of(noise)), Numbers::no_floats);
  EXPECT_EQ(numbers_in(bytes_of(doubles)), Numbers::float64);
  EXPECT_EQ(numbers_in(bytes_of(floats)), Numbers::float32);
}

TEST(Tensors, HaveTheirFrameworksShapeAndBfloat16IsWidened) {
  Story story;
  Words words(128, 0x3F803F80);
  const Id tensor =
      story.allocate(words, MemoryKind::device, {"B2", {2, 1, 3, 4, 5}, {120, 120, 40, 10, 2}});
  words[(60 + 40 + 5 + 3) / 2] = 0x40007FFF;
  story.launch("log", {1, 1, 1}, {120, 1, 1}, {tensor}, words);
  story.copy_back(tensor);
  const Capture capture = story.finish();
  Progress progress;
  EXPECT_THAT(examine(capture, progress).findings.at(0).text,
              HasSubstr("tensor 1 (bfloat16[2, 1, 3, 4, 5]), which is argument 1. The first is at "
                        "[1, 0, 2, 1, 3], which is voxel (3, 1, 5) of 5×4×6"));
  const Volume volume = read_dataset(capture, "1/tensor-1/after");
  EXPECT_EQ(describe(volume.layout), "5×4×6 float32");
  EXPECT_TRUE(std::isnan(volume.view().stored({3, 1, 5})));
  EXPECT_EQ(volume.view().stored({4, 1, 5}), 2);
  EXPECT_EQ(volume.view().stored({0, 0, 0}), 1);
}

TEST(WorkOrder, AgreesWithAGraphOfAllThatWaits) {
  constexpr std::size_t count = 40;
  const std::array<Queue, 5> queues{
      {{Ordering::legacy_stream}, {10, true}, {11, true}, {12}, {13}}};
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    WorkClocks clocks;
    std::map<Id, std::bitset<count>> awaited;  // By a queue, an event or the host.
    std::vector<Queue> queue_of;
    while (queue_of.size() < count) {
      const Queue& queue = queues[random() % queues.size()];
      const Id event = 20 + random() % 2;
      // The recorder adds the default stream's part in these by itself.
      const Id own = queues[3 + random() % 2].id;
      const std::array<Ordering, 3> orderings{
          {{0, own, event, true}, {0, event, own}, {0, event, Ordering::host}}};
      if (const std::size_t choice = random() % 6; choice < orderings.size()) {
        const Ordering& it = orderings[choice];
        clocks.add(it);
        awaited[it.later] = awaited[it.earlier] | (it.replaces ? 0 : awaited[it.later]);
        continue;
      }
      for (const Queue& other : queues) {
        if ((queue.is_blocking && other.id == Ordering::legacy_stream) ||
            (other.is_blocking && queue.id == Ordering::legacy_stream))
          awaited[queue.id] |= awaited[other.id];
      }
      clocks.add_work(queue, queue_of.size());
      for (std::size_t earlier = 0; earlier < queue_of.size(); ++earlier)
        ASSERT_EQ(clocks.precedes(earlier, queue_of[earlier].id, queue.id),
                  awaited[queue.id][earlier] || awaited[Ordering::host][earlier])
            << seed;
      awaited[queue.id].set(queue_of.size());
      queue_of.push_back(queue);
    }
  }
}

}  // namespace
}  // namespace voxscope::test
