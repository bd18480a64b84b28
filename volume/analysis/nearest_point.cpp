#include "volume/analysis/nearest_point.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <bit>
#include <span>

namespace voxscope {
namespace {

constexpr std::size_t leaf_size = 24;

double squared(const dvec3& way) { return dot(way, way); }

}  // namespace

struct PointTree::Search {
  dvec3 from;
  std::size_t nearest;
  double squared_distance;
};

PointTree::PointTree(std::vector<dvec3> points)
    : points_(std::move(points)), nodes_(2 * std::bit_ceil(points_.size() / leaf_size + 1)) {
  build(0, 0, points_.size());
}

void PointTree::build(std::size_t node, std::size_t begin, std::size_t end) {
  const std::span own = std::span(points_).subspan(begin, end - begin);
  Node bounds{own[0], own[0]};
  for (const dvec3& point : own) bounds = {min(bounds.low, point), max(bounds.high, point)};
  nodes_[node] = bounds;
  if (own.size() <= leaf_size) return;
  const dvec3 sides = bounds.high - bounds.low;
  const std::size_t axis = sides.x >= std::max(sides.y, sides.z) ? 0 : (sides.y >= sides.z ? 1 : 2);
  std::ranges::nth_element(own, own.begin() + std::ssize(own) / 2, {},
                           [axis](const dvec3& point) { return point[axis]; });
  build(2 * node + 1, begin, (begin + end) / 2);
  build(2 * node + 2, (begin + end) / 2, end);
}

void PointTree::search(std::size_t node, std::size_t begin, std::size_t end, Search& best) const {
  if (end - begin <= leaf_size) {
    for (std::size_t i = begin; i < end; ++i) {
      const double found = squared(points_[i] - best.from);
      if (found < best.squared_distance) best = {best.from, i, found};
    }
    return;
  }
  const auto gap_to = [&](std::size_t below) {
    return squared(clamp(best.from, nodes_[below].low, nodes_[below].high) - best.from);
  };
  const std::array gaps{gap_to(2 * node + 1), gap_to(2 * node + 2)};
  const std::array ends{begin, (begin + end) / 2, end};
  const std::size_t nearer = gaps[1] < gaps[0] ? 1 : 0;
  for (const std::size_t half : {nearer, 1 - nearer}) {
    if (gaps[half] < best.squared_distance)
      search(2 * node + 1 + half, ends[half], ends[half + 1], best);
  }
}

double PointTree::distance_from(const dvec3& point, std::size_t& guess) const {
  Search best{point, guess, squared(points_[guess] - point)};
  search(0, 0, points_.size(), best);
  guess = best.nearest;
  return std::sqrt(best.squared_distance);
}

}  // namespace voxscope
