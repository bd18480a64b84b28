#pragma once

#include <imgui.h>

#include "render/rectangles.hpp"
#include "scene/world.hpp"

namespace voxscope {

/// A place on the screen, in the window's units.
struct Area {
  ImVec2 low;
  ImVec2 size;

  [[nodiscard]] ImVec2 high() const { return low + size; }
  /// In the framebuffer's pixels, which may be finer.
  [[nodiscard]] dvec2 pixels() const;
  [[nodiscard]] dvec2 to_pixel(ImVec2 point) const;
  [[nodiscard]] ImVec2 to_screen(const dvec2& pixel) const;
  /// In those pixels, from the window's bottom left.
  [[nodiscard]] Rectangle in_window() const;
};

}  // namespace voxscope
