// Where two runs part.
#include <random>
#include <set>

#include "capture/diff/parting.hpp"
#include "scene/files/json_fields.hpp"
#include "tests/capture/story.hpp"

namespace voxscope::test {
namespace {

using namespace story;

constexpr Int3 single{1, 1, 1};

/// The program is told whether it is run B, whose addresses are others.
RunDiff diff_of(const std::function<void(Story&, bool)>& program, double tolerance = 0) {
  Story a;
  Story b(std::uint64_t{0x7F} << 40);
  program(a, false);
  program(b, true);
  Progress progress;
  return compare_runs(a.finish(), b.finish(), tolerance, progress);
}

RunDiff diff_of_results(const std::string& name, const Words& in_a, const Words& in_b,
                        double tolerance = 0) {
  return diff_of(
      [&](Story& story, bool is_b) {
        const Words& result = is_b ? in_b : in_a;
        story.launch(name, single, single, {story.allocate(Words(result.size()))}, result);
      },
      tolerance);
}

Json diff_command(const std::string& a, const std::string& b, int status = 0) {
  const Path folder = source_path("tests/data/captures");
  const Finished result = run_voxscope(
      {"diff", folder / (a + ".vxcap"), folder / (b + ".vxcap"), "--json", "--tolerance", "0"});
  EXPECT_EQ(result.status, status) << result.error;
  return Json::parse(result.out);
}

TEST(RunDiff, RecordedRunsPartForTheirCauses) {
  for (const auto& [name, cause] : {std::pair("comma_operator", "launch"),
                                    {"block_too_large", "launch"},
                                    {"blur", "arguments"},
                                    {"two_address_modes", "arguments"},
                                    {"null_pointer", "arguments"},
                                    {"count_in_elements", "inputs"},
                                    {"freed_texture", "inputs"},
                                    {"exact_weights", "kernel"}}) {
    const std::string path = std::string("checked/") + name;
    EXPECT_EQ(diff_command(path, path + "-mended", 3)["first"]["cause"], cause) << name;
  }
  Json first = diff_command("comma_operator", "checked/comma_operator-mended", 3)["first"];
  first.erase("text");
  EXPECT_EQ(first, Json::parse(R"json({"event_a": 3, "event_b": 3,
    "kernel": "copy(float const*, float*, int, int, int)", "differing": 20, "largest": 24.0,
    "cause": "launch", "dataset_a": "3/buffer-2/after", "dataset_b": "3/buffer-2/after"})json"));
}

TEST(RunDiff, RunsOfOneProgramOnOtherDaysAreEqual) {
  for (const std::string name :
       {"indirect", "texture_kinds", "streams", "new_nan", "blur-mended"}) {
    const Json json = diff_command(name, "checked/" + name);
    EXPECT_TRUE(json["first"].is_null() && json["complete"] == true && json["equal"] > 0) << json;
  }
}

TEST(RunDiff, WhatWasNotSavedIsNeverCalledEqual) {
  EXPECT_EQ(diff_command("over_budget", "comma_operator", 3)["unseen"], 1);
  EXPECT_EQ(diff_command("graph", "checked/graph", 3)["complete"], false);
  const RunDiff diff = diff_of([](Story& story, bool is_b) {
    const Id out = story.allocate({0});
    for (std::uint32_t step = 1; step <= 3; ++step) {
      story.is_saving = step != 2;
      story.launch("k(int*)", single, single, {out}, {is_b && step == 3 ? 9 : step});
    }
  });
  EXPECT_EQ(diff.first.value().events.a, 3);
  EXPECT_FALSE(diff.is_complete);
  EXPECT_THAT(texts_of(diff.notices), testing::Contains(HasSubstr("The first is event 2")));
}

TEST(RunDiff, PointersAndWhatALaunchLeftAloneAreNoDifference) {
  for (const std::uint32_t shift : {0U, 4U}) {
    const RunDiff diff = diff_of([&](Story& story, bool is_b) {
      const std::uint64_t address = story.address_of(story.allocate({0, 0})) + (is_b ? shift : 0);
      const std::uint32_t stale = is_b ? 7 : 8;
      story.launch("k(Node*)", single, single, {story.allocate({0, 0, stale, 0})},
                   {static_cast<std::uint32_t>(address), static_cast<std::uint32_t>(address >> 32),
                    stale, 5});
    });
    EXPECT_EQ(diff.first.has_value(), shift != 0);
  }
}

TEST(RunDiff, ValuesDifferByTheirTypeAndTheTolerance) {
  EXPECT_TRUE(diff_of_results("k(float*)", {one}, {one + 1}).first);
  EXPECT_FALSE(diff_of_results("k(float*)", {one}, {one + 1}, 1e-6).first);
  EXPECT_FALSE(diff_of_results("k(float*)", {gpu_nan}, {0x7FC00000}).first);
  EXPECT_EQ(diff_of_results("k(float*)", {gpu_nan}, {one}, 9).first.value().difference.mismatches,
            1);
  EXPECT_TRUE(diff_of_results("k(long*)", {1, 1 << 30}, {2, 1 << 30}).first);
  EXPECT_TRUE(diff_of_results("k", {one, one, ~0U}, {one, one, ~1U}, 0.5).first);
  EXPECT_TRUE(diff_of_results("k", {one, one, 1}, {one, one, 2}, 0.5).first);
  EXPECT_TRUE(diff_of_results("k(float*)", {one, one}, {one, one, one}).first);
  EXPECT_THAT(diff_of_results("k(int*)", {1}, {2}).verdict(), HasSubstr("may use atomics"));
}

TEST(RunDiff, TheCountIsThatOfTheValuesThatDiffer) {
  std::mt19937 random(3);
  for (const std::size_t size : {1U, 33U, 16'385U, 300'001U}) {
    Words a(size);
    std::ranges::generate(a, [&] { return static_cast<std::uint32_t>(random() % 3); });
    Words b = a;
    std::set<std::size_t> places{size - 1};
    for (int i = 0; i < 20; ++i) places.insert(random() % size);
    for (const std::size_t place : places) b[place] += 5;
    const Difference found = diff_of_results("k(int*)", a, b).first.value().difference;
    EXPECT_EQ(found.differing, places.size());
    EXPECT_EQ(found.largest, 5);
  }
}

TEST(RunDiff, AnExtraLaunchHidesNoLaterDifference) {
  for (const std::uint32_t last : {2U, 3U}) {
    const RunDiff diff = diff_of([&](Story& story, bool is_b) {
      const Id out = story.allocate({0});
      story.launch("first(int*)", single, single, {out}, {1});
      if (is_b) story.launch("log(int*)", single, single, {story.allocate({0})}, {1});
      story.launch("last(int*)", single, single, {out}, {is_b ? last : 2});
    });
    EXPECT_THAT(diff.verdict(),
                HasSubstr(last == 2 ? "log() at event 3 of B is launched in that run alone"
                                    : "last(), at event 2 of A and event 4 of B"));
  }
}

}  // namespace
}  // namespace voxscope::test
