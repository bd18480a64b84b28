#pragma once

#include "sampling/sampler.hpp"

namespace voxscope {

/// For whatever makes one tex3D call, however the slices are interpolated.
inline Sampling resolve_single_fetch(Sampler sampler, const VoxelView& view) {
  sampler.interpolation = Interpolation::hardware;
  return resolve(sampler, view);
}

}  // namespace voxscope
