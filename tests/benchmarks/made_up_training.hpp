// A capture like that of a PyTorch training loop, which needs no GPU to make.
#pragma once

#include "base/os/files.hpp"

namespace voxscope {

/// Each step has 20 launches in one pool, and results are saved until the default budget is spent.
void write_made_up_training(const Path& path, int steps);

}  // namespace voxscope
