#pragma once

#include "sampling/backend.hpp"

namespace voxscope {

/// Samples a volume where it lies, mapped or not, so its upload takes no time and no memory.
std::shared_ptr<Backend> make_cpu_backend();

}  // namespace voxscope
