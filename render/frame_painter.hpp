// Whole frames on the CPU. Most of a frame is like the last one, so it is cut into tiles, and only
// those whose ingredients have changed are painted again.
#pragma once

#include <climits>
#include <span>

#include "render/raster.hpp"

namespace voxscope {

inline constexpr int tile_side = 64;  ///< At most.

/// Tiles are numbered row by row. None lies partly among the views and partly in a panel.
struct TileGrid {
  TileGrid() = default;
  TileGrid(int width, int height, const Patch& of_views);

  [[nodiscard]] std::size_t count() const { return (xs.size() - 1) * (ys.size() - 1); }
  [[nodiscard]] Patch tile(std::size_t index) const {
    const std::size_t column = index % (xs.size() - 1);
    const std::size_t row = index / (xs.size() - 1);
    return {xs[column], ys[row], xs[column + 1], ys[row + 1]};
  }
  [[nodiscard]] bool is_of_views(std::size_t index) const {
    return !overlap(tile(index), views).is_empty();
  }
  bool operator==(const TileGrid&) const = default;

  /// The edges, from 0 to the frame's size.
  std::vector<int> xs{0};
  std::vector<int> ys{0};
  Patch views{};
};

struct Frame {
  Raster raster;
  TileGrid grid;
};

class FramePainter {
 public:
  /// The frame gets the size of `triangles`. Returns whether any tile was painted. Those outside
  /// `wanted` wait.
  bool paint(std::span<const Backdrop> backdrops, const ImDrawData& triangles,
             const Patch& wanted = {0, 0, INT_MAX, INT_MAX});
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
