// Each function queues one kernel on the stream, and returns what cudaGetLastError says of it.
#pragma once

#include <cuda_runtime_api.h>

#include "sampling/launch/copy.hpp"
#include "sampling/rays/ray_job.hpp"
#include "sampling/slices/blend_job.hpp"

namespace voxscope::cuda {

struct BoundTexture {
  cudaTextureObject_t object;
  ResultType result_type;
  TextureKind kind = TextureKind::array_3d;
  int channels = 1;
  int channel = 0;  ///< The one that images show, and that tex2Dgather gathers.

  [[nodiscard]] VOXSCOPE_SHARED bool is_plain() const {
    return kind == TextureKind::array_3d && channels == 1;
  }
};

struct TextureCall {
  BoundTexture texture;
  Call call;
};

using DeviceRayLayer = FetchedLayer<TextureCall>;

struct RayImages {
  std::uint32_t* pixels;
  std::uint32_t* depths;  ///< May be null.
};

struct CopyCounters {
  std::uint64_t* marks;
  std::uint32_t* writes;
  std::uint64_t* dropped;
};

/// Four results for each call.
cudaError_t launch_sample(BoundTexture texture, const Arguments* calls, std::size_t count,
                          std::uint32_t* results, cudaStream_t stream);
cudaError_t launch_slice(BoundTexture texture, const SliceJob& job, std::uint32_t* pixels,
                         cudaStream_t stream);
/// If there are several layers, `on_device` is a copy of them.
cudaError_t launch_rays(const RayParameters& rays, std::span<const DeviceRayLayer> layers,
                        const DeviceRayLayer* on_device, RayImages images, cudaStream_t stream);
cudaError_t launch_blend(const BlendSettings& settings, const BoundLayer* layers, int layer_count,
                         std::uint32_t* picture, cudaStream_t stream);
cudaError_t launch_counted_copy(BoundTexture texture, const CopyJob& job, CopyCounters counters,
                                cudaStream_t stream);
cudaError_t launch_plain_copy(BoundTexture texture, const CopyJob& job, float* buffer,
                              cudaStream_t stream);

/// How many blocks of the plain copy a multiprocessor holds at once.
cudaError_t plain_copy_occupancy(BoundTexture texture, int threads, std::size_t shared_bytes,
                                 int* blocks);

}  // namespace voxscope::cuda
