// Drawing on the CPU, by OpenGL's rules, so that a frame looks as it does in the window.
#pragma once

#include <imgui.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace voxscope {

/// RGBA bytes, with the top row first.
struct Raster {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;
  std::uint64_t version = 0;  ///< Of a picture. No two uploads give the same.

  void resize(int columns, int rows) {
    width = columns;
    height = rows;
    pixels.resize(static_cast<std::size_t>(columns) * static_cast<std::size_t>(rows));
  }
  [[nodiscard]] std::uint32_t* row(int y) { return pixels.data() + std::ptrdiff_t{y} * width; }
  [[nodiscard]] const std::uint32_t* row(int y) const {
    return pixels.data() + std::ptrdiff_t{y} * width;
  }
};

/// Pixels, counted from the top left. `right` and `bottom` are not part of it.
struct Patch {
  int left, top, right, bottom;

  [[nodiscard]] bool is_empty() const { return left >= right || top >= bottom; }
  bool operator==(const Patch&) const = default;
};

inline Patch overlap(const Patch& one, const Patch& other) {
  return {std::max(one.left, other.left), std::max(one.top, other.top),
          std::min(one.right, other.right), std::min(one.bottom, other.bottom)};
}

/// The top left part of a raster, and the place in the frame that it is stretched over.
struct Backdrop {
  std::shared_ptr<const Raster> raster;  ///< Its surface may be replaced before it is drawn.
  int width;
  int height;
  Patch place;
};

/// As shaders/present.frag does it.
void draw_backdrop(const Backdrop& backdrop, const Patch& clip, Raster& frame);
/// The command's texture is the font's, or the address of a raster.
void draw_triangle(const ImDrawVert& a, const ImDrawVert& b, const ImDrawVert& c,
                   const ImDrawCmd& command, const Patch& clip, Raster& frame);

}  // namespace voxscope
