#pragma once

#include "base/parallel.hpp"
#include "cpu/batch_sampler.hpp"

namespace voxscope {

// Tiles keep an oblique slice's texels in the cache, where whole rows would not.
inline constexpr int tile_width = run_length;

/// Calls `work(tile)` for every tile of an image, on all threads.
template <class Work>
void for_each_tile(int width, int height, int tile_height, const Work& work) {
  const auto across = static_cast<int>(divide_up(width, tile_width));
  parallel_for(across * divide_up(height, tile_height), [&](std::int64_t tile) {
    const int left = static_cast<int>(tile % across) * tile_width;
    const int top = static_cast<int>(tile / across) * tile_height;
    work(Tile{left, top, std::min(left + tile_width, width), std::min(top + tile_height, height)});
  });
}

}  // namespace voxscope
