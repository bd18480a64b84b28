#pragma once

#include "sampling/backend.hpp"

namespace voxscope {

/// Starts CUDA on the first visible GPU, which takes a few tenths of a second. Throws BackendError
/// with the reason if there is none to use.
std::shared_ptr<Backend> make_cuda_backend();

}  // namespace voxscope
