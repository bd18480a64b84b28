// The distance to the nearest of many points, by a k-d tree.
#pragma once

#include <vector>

#include "volume/geometry.hpp"

namespace voxscope {

class PointTree {
 public:
  /// There must be some.
  explicit PointTree(std::vector<dvec3> points);

  /// The search starts from `guess`, and leaves the nearest point there for the next one.
  [[nodiscard]] double distance_from(const dvec3& point, std::size_t& guess) const;

 private:
  /// The bounds of its points. Node i has the nodes 2i + 1 and 2i + 2 below it, with half each.
  struct Node {
    dvec3 low;
    dvec3 high;
  };
  struct Search;

  void build(std::size_t node, std::size_t begin, std::size_t end);
  void search(std::size_t node, std::size_t begin, std::size_t end, Search& best) const;

  std::vector<dvec3> points_;
  std::vector<Node> nodes_;
};

}  // namespace voxscope
