#pragma once

#include <vector>

namespace voxscope {

/// Pixels of the window, counted from its bottom left as in OpenGL. `right` and `top` are not part
/// of it.
struct Rectangle {
  int left, bottom, right, top;

  [[nodiscard]] int width() const { return right - left; }
  [[nodiscard]] int height() const { return top - bottom; }
  [[nodiscard]] bool is_empty() const { return width() <= 0 || height() <= 0; }
};

/// What is left of `pieces` around `hole`.
std::vector<Rectangle> cut_out(const std::vector<Rectangle>& pieces, const Rectangle& hole);

}  // namespace voxscope
