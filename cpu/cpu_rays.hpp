#pragma once

#include "base/progress.hpp"
#include "cpu/texture_sampler.hpp"
#include "sampling/image.hpp"
#include "sampling/rays/ray_job.hpp"

namespace voxscope {

/// On all threads. `depths` may be without pixels.
void cast_rays(const RayParameters& rays, std::span<const FetchedLayer<TextureSampler>> layers,
               const Image& pixels, const Image& depths, Progress& progress);

}  // namespace voxscope
