#pragma once

#include "cuda/device.hpp"

namespace voxscope::cuda {

/// Takes a filled array. A new descriptor makes a new texture object over it, and nothing else.
std::unique_ptr<Texture> make_texture(Array array, TexelType type, int threads_per_multiprocessor);

}  // namespace voxscope::cuda
