#include "session/event_rows.hpp"

#include <random>

#include "tests/capture/story.hpp"

namespace voxscope::test {
namespace {

using capture::Repeat;

/// Each letter is a call.
std::shared_ptr<const capture::Capture> capture_of(std::string_view calls) {
  story::Story story;
  for (const char letter : calls) story.add({.call = {letter}});
  return std::make_shared<capture::Capture>(story.finish());
}

std::string repeated(const std::string& step, int count) {
  std::string all;
  while (count-- > 0) all += step;
  return all;
}

std::string text_of(const EventRows& list) {
  std::string text;
  for (const EventRows::Row& row : list.rows()) {
    using enum EventRows::Row::Kind;
    text += row.kind == entry ? fmt::format("{} ", row.entry)
                              : fmt::format("{}{} ", row.kind == repeat ? "x" : "+", row.steps);
  }
  return text;
}

TEST(EventRows, TheOuterLoopIsFound) {
  EXPECT_THAT(repeats_in(*capture_of("xy" + repeated("aaaabcb", 5) + "ccc")),
              ElementsAre(Repeat{2, 7, 5}, Repeat{37, 1, 3}));
  EXPECT_THAT(repeats_in(*capture_of("abcabc")), testing::IsEmpty());
}

TEST(EventRows, RepeatsAreTrueAndEveryEventIsInOneRow) {
  std::mt19937 random(5);
  for (int round = 0; round < 40; ++round) {
    std::string calls;
    while (calls.size() < 300) {
      std::string step(1 + random() % 6, 0);
      for (char& letter : step) letter = static_cast<char>('a' + random() % 3);
      calls += repeated(step, static_cast<int>(1 + random() % 9));
    }
    const auto capture = capture_of(calls);
    for (const Repeat& it : repeats_in(*capture))
      ASSERT_EQ(calls.substr(it.begin, it.end() - it.begin),
                repeated(calls.substr(it.begin, it.length), static_cast<int>(it.steps)));
    EventRows list(capture, {});
    const std::size_t shown = random() % calls.size();
    list.show(shown);
    EXPECT_EQ(list.rows().at(list.row_of(shown).value()).entry, shown);
    std::size_t next = 0;
    for (const EventRows::Row& row : list.rows()) {
      ASSERT_EQ(row.entry, next);
      using enum EventRows::Row::Kind;
      if (row.kind != repeat)
        next += row.kind == entry ? 1 : row.steps * list.loop(row).repeat.length;
    }
    EXPECT_EQ(next, calls.size());
  }
}

TEST(EventRows, StepsFoldAndASearchKeepsItsMatches) {
  EventRows list(capture_of("x" + repeated("ab", 8) + "Z"),
                 {.findings = {{.kind = capture::FindingKind::race, .event = 3}}});
  EXPECT_EQ(text_of(list), "0 1 x8 2 3 +7 18 ");
  list.show(8);
  EXPECT_EQ(text_of(list), "0 1 x8 2 3 +2 8 9 +4 18 ");
  list.toggle(0);
  EXPECT_EQ(list.rows().size(), 20);
  list.search(" z");
  EXPECT_EQ(text_of(list), "18 ");
  list.search("RACE");
  EXPECT_EQ(text_of(list), "0 4 ");
  EXPECT_EQ(list.neighbour_of(0, true), 4);
  EXPECT_EQ(list.neighbour_of(9, false), 4);
}

}  // namespace
}  // namespace voxscope::test
