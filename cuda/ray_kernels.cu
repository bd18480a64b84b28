#include <algorithm>

#include "cuda/fetch.cuh"
#include "cuda/pixels.cuh"
#include "sampling/rays/ray.hpp"

namespace voxscope::cuda {
namespace {

// A warp of 8×4 rays stays closer together than one of 32×1.
constexpr unsigned block_side = 8;
// On a multiprocessor. With fewer, the compiler takes more registers than it gains by.
constexpr int least_blocks = 8;

template <class Layers>
__global__ void __launch_bounds__(block_side* block_side, least_blocks)
    ray_kernel(RayParameters rays, Layers layers, RayImages images) {
  int column = 0;
  int row = 0;
  if (!my_pixel(rays.width, rays.height, column, row)) return;
  const RayResult result = Ray<Layers>(rays, layers, column, row).cast();
  put(images.pixels, rays.width, column, row, result.pixel);
  if (images.depths != nullptr) put(images.depths, rays.width, column, row, result.depth);
}

template <int Capacity>
FewLayers<Capacity, UntypedFetch> few_of(std::span<const DeviceRayLayer> layers) {
  FewLayers<Capacity, UntypedFetch> few{};
  for (const DeviceRayLayer& it : layers)
    few.all[few.count++] = {it.layer, {it.fetch.texture.object, it.fetch.texture.result_type}};
  return few;
}

}  // namespace

cudaError_t launch_rays(const RayParameters& rays, std::span<const DeviceRayLayer> layers,
                        const DeviceRayLayer* on_device, RayImages images, cudaStream_t stream) {
  const dim3 block(block_side, block_side);
  const auto launch = [&](const auto& these) {
    ray_kernel<<<blocks_for(rays.width, rays.height, block), block, 0, stream>>>(rays, these,
                                                                                 images);
  };
  const auto count = static_cast<int>(layers.size());
  if (count == 1) {
    const TextureCall& way = layers[0].fetch;
    return with_fetch(way.texture, way.call, [&](auto fetch) {
      visit_mode(layers[0].layer.look.mode, [&](auto mode) {
        launch(OneLayer<decltype(mode)::value, decltype(fetch)>{{layers[0].layer, fetch}});
      });
    });
  }
  const bool are_plain = std::all_of(layers.begin(), layers.end(), [](const DeviceRayLayer& it) {
    return it.fetch.texture.is_plain();
  });
  // Room for a fourth layer makes three a sixth slower. The general kernel is several times slower.
  if (are_plain && count <= 3) {
    launch(few_of<3>(layers));
  } else if (are_plain && count == 4) {
    launch(few_of<4>(layers));
  } else {
    using Fetch = Batched<AnyFetch>;
    // It adds only functions to a TextureCall.
    static_assert(sizeof(FetchedLayer<Fetch>) == sizeof(DeviceRayLayer));
    launch(ManyLayers<Fetch>{reinterpret_cast<const FetchedLayer<Fetch>*>(on_device), count});
  }
  return cudaGetLastError();
}

}  // namespace voxscope::cuda
