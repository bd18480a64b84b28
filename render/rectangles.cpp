#include "render/rectangles.hpp"

#include <algorithm>

namespace voxscope {

std::vector<Rectangle> cut_out(const std::vector<Rectangle>& pieces, const Rectangle& hole) {
  std::vector<Rectangle> rest;
  for (const Rectangle& piece : pieces) {
    const Rectangle both{std::max(piece.left, hole.left), std::max(piece.bottom, hole.bottom),
                         std::min(piece.right, hole.right), std::min(piece.top, hole.top)};
    if (both.is_empty()) {
      rest.push_back(piece);
      continue;
    }
    rest.push_back({piece.left, piece.bottom, piece.right, both.bottom});
    rest.push_back({piece.left, both.top, piece.right, piece.top});
    rest.push_back({piece.left, both.bottom, both.left, both.top});
    rest.push_back({both.right, both.bottom, piece.right, both.top});
  }
  std::erase_if(rest, [](const Rectangle& piece) { return piece.is_empty(); });
  return rest;
}

}  // namespace voxscope
