#pragma once

#include <cuda_runtime_api.h>

#include "sampling/rays/ray_job.hpp"

namespace voxscope::baseline {

cudaError_t launch_bare_slice(cudaTextureObject_t texture, const SliceJob& job, float* image,
                              cudaStream_t stream);
cudaError_t launch_plain_march(cudaTextureObject_t volume, cudaTextureObject_t transfer,
                               const RayParameters& rays, const RayLook& look, uchar4* image,
                               cudaStream_t stream);

}  // namespace voxscope::baseline
