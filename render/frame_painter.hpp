// Whole frames on the CPU. Most of a frame is like the last one, so it is cut into tiles, and only
// those whose ingredients have changed are painted again.
#pragma once

#include <span>

#include "render/raster.hpp"

namespace voxscope {

inline constexpr int tile_side = 64;

struct Frame {
  /// Tiles are numbered row by row. Those at the right and the bottom may be cut short.
  [[nodiscard]] int tiles_across() const { return (raster.width + tile_side - 1) / tile_side; }
  [[nodiscard]] Patch tile(std::size_t index) const {
    const int left = static_cast<int>(index) % tiles_across() * tile_side;
    const int top = static_cast<int>(index) / tiles_across() * tile_side;
    return {left, top, std::min(left + tile_side, raster.width),
            std::min(top + tile_side, raster.height)};
  }

  Raster raster;
  std::vector<bool> is_in_view;  ///< For each tile, whether a view's picture reaches into it.
};

class FramePainter {
 public:
  /// The frame gets the size of `triangles`. Returns whether any tile was painted.
  bool paint(std::span<const Backdrop> backdrops, const ImDrawData& triangles);
  [[nodiscard]] const Frame& frame() const { return frame_; }

 private:
  struct Triangle {
    const ImDrawVert* corners;
    const ImDrawIdx* indices;
    const ImDrawCmd* command;
    Patch bounds;
  };
  struct Tile {
    std::vector<Triangle> triangles;
    std::uint64_t hash = 0;  ///< Of its ingredients.
    std::uint64_t painted_hash = 0;
  };

  void add_to_tiles(const Patch& bounds, std::uint64_t hash, const auto& add);
  void sort_into_tiles(const ImDrawList& list);
  void paint_tile(std::size_t index, std::span<const Backdrop> backdrops);

  Frame frame_;
  std::vector<Tile> tiles_;
};

}  // namespace voxscope
