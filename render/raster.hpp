// A frame drawn on the CPU, by OpenGL's rules, so that it looks as it does in the window.
#pragma once

#include <imgui.h>

#include <cstdint>
#include <span>

#include "render/rectangles.hpp"

namespace voxscope {

/// RGBA bytes, with the top row first.
struct Raster {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;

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

/// The top left part of a raster, and the place in the frame that it is stretched over.
struct Backdrop {
  const Raster* raster;
  int width;
  int height;
  Rectangle place;
};

/// Gives `frame` the size of `triangles`. Their textures are the font's, or addresses of rasters.
void draw_frame(std::span<const Backdrop> backdrops, const ImDrawData& triangles, Raster& frame);

}  // namespace voxscope
