#include "cpu/cpu_rays.hpp"

#include "cpu/tiles.hpp"
#include "sampling/rays/ray.hpp"

namespace voxscope {

void cast_rays(const RayParameters& rays, std::span<const FetchedLayer<TextureSampler>> layers,
               const Image& pixels, const Image& depths, Progress& progress) {
  const auto cast_through = [&](const auto& these) {
    for_each_tile(rays.width, rays.height, 4, [&](const Tile& tile) {
      for (int row = tile.top; row < tile.bottom; ++row) {
        progress.check();
        for (int column = tile.left; column < tile.right; ++column) {
          const std::int64_t index = std::int64_t{row} * rays.width + column;
          const RayResult result = Ray(rays, these, column, row).cast();
          pixels.pixels.get()[index] = result.pixel;
          if (depths.pixels) depths.pixels.get()[index] = result.depth;
        }
      }
    });
  };
  if (layers.size() > 1)
    return cast_through(ManyLayers<TextureSampler>{layers.data(), static_cast<int>(layers.size())});
  visit_mode(layers[0].layer.look.mode, [&](auto mode) {
    cast_through(OneLayer<decltype(mode)::value, TextureSampler>{layers[0]});
  });
}

}  // namespace voxscope
