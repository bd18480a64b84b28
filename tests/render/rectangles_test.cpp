#include "render/rectangles.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace voxscope::test {
namespace {

std::ptrdiff_t count_at(const std::vector<Rectangle>& rectangles, int x, int y) {
  return std::ranges::count_if(rectangles, [&](const Rectangle& r) {
    return x >= r.left && x < r.right && y >= r.bottom && y < r.top;
  });
}

TEST(Rectangles, WhatIsLeftHoldsEachOtherPixelOnce) {
  std::mt19937 random(1);
  const auto coordinate = [&] { return static_cast<int>(random() % 16) - 2; };
  const std::vector<Rectangle> window{{0, 0, 12, 10}};
  for (int round = 0; round < 100; ++round) {
    std::vector<Rectangle> holes(random() % 12);
    std::vector<Rectangle> rest = window;
    for (Rectangle& hole : holes) {
      hole = {coordinate(), coordinate(), coordinate(), coordinate()};
      rest = cut_out(rest, hole);
    }
    for (int y = -2; y < 14; ++y) {
      for (int x = -2; x < 14; ++x)
        ASSERT_EQ(count_at(rest, x, y), count_at(holes, x, y) > 0 ? 0 : count_at(window, x, y));
    }
  }
}

}  // namespace
}  // namespace voxscope::test
