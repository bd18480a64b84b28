#include "render/frame_painter.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/parallel.hpp"
#include "sampling/slices/pixel_colours.hpp"

namespace voxscope {
namespace {

/// Of something without padding.
std::uint64_t hash_of(const auto& value, std::uint64_t so_far) {
  return XXH3_64bits_withSeed(&value, sizeof value, so_far);
}

/// Rounded down, and within 0 and `most`, even if it is a NaN.
int pixels_in(float length, int most) {
  return length > 0 ? static_cast<int>(std::min(length, static_cast<float>(most))) : 0;
}

/// As glScissor gets it: a corner at the bottom left, and a size.
Patch scissors_of(const ImVec4& wanted, const Raster& frame) {
  const int left = pixels_in(wanted.x, frame.width);
  const int bottom =
      frame.height - pixels_in(static_cast<float>(frame.height) - wanted.w, frame.height);
  return {left, bottom - pixels_in(wanted.w - std::max(wanted.y, 0.0F), bottom),
          left + pixels_in(wanted.z - std::max(wanted.x, 0.0F), frame.width - left), bottom};
}

/// A font's texture only gains letters, until another takes its place.
std::uint64_t hash_of_texture(const ImTextureRef& texture) {
  return texture._TexData != nullptr
             ? hash_of(texture._TexData->UniqueID, 0)
             : hash_of(std::bit_cast<const Raster*>(texture._TexID)->version, 1);
}

std::uint64_t hash_of(const Backdrop& backdrop) {
  return hash_of(backdrop.place,
                 hash_of(std::array{backdrop.width, backdrop.height}, backdrop.raster->version));
}

std::vector<int> edges_through(std::initializer_list<int> stops) {
  std::vector<int> edges{0};
  for (const int stop : stops) {
    while (edges.back() < stop) edges.push_back(std::min(edges.back() + tile_side, stop));
  }
  return edges;
}

Patch patch_of(const Backdrop& backdrop, const Raster& frame) {
  return overlap(backdrop.place, {0, 0, frame.width, frame.height});
}

Patch around_all(std::span<const Backdrop> backdrops, const Raster& frame) {
  Patch all{frame.width, frame.height, 0, 0};
  for (const Backdrop& backdrop : backdrops) {
    const Patch one = patch_of(backdrop, frame);
    all = {std::min(all.left, one.left), std::min(all.top, one.top), std::max(all.right, one.right),
           std::max(all.bottom, one.bottom)};
  }
  return all;
}

}  // namespace

TileGrid::TileGrid(int width, int height, const Patch& of_views)
    : xs(edges_through({of_views.left, of_views.right, width})),
      ys(edges_through({of_views.top, of_views.bottom, height})),
      views(of_views) {}

void FramePainter::add_to_tiles(const Patch& bounds, std::uint64_t hash, const auto& add) {
  if (bounds.is_empty()) return;
  const std::vector<int>& xs = frame_.grid.xs;
  const std::vector<int>& ys = frame_.grid.ys;
  const auto tile_at = [](const std::vector<int>& edges, int pixel) {
    auto tile = static_cast<std::size_t>(pixel / tile_side);
    while (edges[tile + 1] <= pixel) ++tile;
    return tile;
  };
  for (std::size_t row = tile_at(ys, bounds.top); ys[row] < bounds.bottom; ++row) {
    for (std::size_t column = tile_at(xs, bounds.left); xs[column] < bounds.right; ++column) {
      Tile& tile = tiles_[row * (xs.size() - 1) + column];
      tile.hash = hash_of(hash, tile.hash);
      add(tile);
    }
  }
}

void FramePainter::sort_into_tiles(const ImDrawList& list) {
  const Raster& raster = frame_.raster;
  for (const ImDrawCmd& command : list.CmdBuffer) {
    const Patch scissors = scissors_of(command.ClipRect, raster);
    const std::uint64_t hash = hash_of(scissors, hash_of_texture(command.TexRef));
    const ImDrawVert* all = list.VtxBuffer.Data + command.VtxOffset;
    const ImDrawIdx* indices = list.IdxBuffer.Data + command.IdxOffset;
    for (const ImDrawIdx* end = indices + command.ElemCount; indices != end; indices += 3) {
      const std::array corners{all[indices[0]], all[indices[1]], all[indices[2]]};
      const auto& [a, b, c] = corners;
      const auto [left, right] = std::minmax({a.pos.x, b.pos.x, c.pos.x});
      const auto [top, bottom] = std::minmax({a.pos.y, b.pos.y, c.pos.y});
      const Patch bounds = overlap(
          scissors, {pixels_in(left, raster.width), pixels_in(top, raster.height),
                     pixels_in(right + 1, raster.width), pixels_in(bottom + 1, raster.height)});
      add_to_tiles(bounds, hash_of(corners, hash),
                   [&](Tile& tile) { tile.triangles.push_back({all, indices, &command, bounds}); });
    }
  }
}

void FramePainter::paint_tile(std::size_t index, std::span<const Backdrop> backdrops) {
  Raster& raster = frame_.raster;
  const Patch tile = frame_.grid.tile(index);
  for (int y = tile.top; y < tile.bottom; ++y)
    std::fill(raster.row(y) + tile.left, raster.row(y) + tile.right, view_background);
  for (const Backdrop& backdrop : backdrops) draw_backdrop(backdrop, tile, raster);
  for (const auto& [corners, indices, command, bounds] : tiles_[index].triangles)
    draw_triangle(corners[indices[0]], corners[indices[1]], corners[indices[2]], *command,
                  overlap(bounds, tile), raster);
}

bool FramePainter::paint(std::span<const Backdrop> backdrops, const ImDrawData& triangles,
                         const Patch& wanted) {
  Raster& raster = frame_.raster;
  raster.resize(static_cast<int>(triangles.DisplaySize.x),
                static_cast<int>(triangles.DisplaySize.y));
  frame_.grid = TileGrid(raster.width, raster.height, around_all(backdrops, raster));
  tiles_.resize(frame_.grid.count());
  for (Tile& tile : tiles_) {
    tile.triangles.clear();
    tile.hash = hash_of(frame_.grid.views, hash_of(triangles.DisplaySize, 0));
  }
  for (const Backdrop& backdrop : backdrops)
    add_to_tiles(patch_of(backdrop, raster), hash_of(backdrop), [](Tile& /*tile*/) {});
  for (const ImDrawList* list : triangles.CmdLists) sort_into_tiles(*list);

  std::vector<std::size_t> changed;
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    if (overlap(frame_.grid.tile(index), wanted).is_empty()) continue;
    Tile& tile = tiles_[index];
    if (std::exchange(tile.painted_hash, tile.hash) != tile.hash) changed.push_back(index);
  }
  parallel_for(std::ssize(changed), [&](std::int64_t i) {
    paint_tile(changed[static_cast<std::size_t>(i)], backdrops);
  });
  return !changed.empty();
}

}  // namespace voxscope
