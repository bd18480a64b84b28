// Where a program launches kernels, in each of the ways to write that.
#pragma once

#include "sampling/launch/paste/tokens.hpp"

namespace voxscope::paste {

struct LaunchSite {
  const Token* at;
  Tokens grid;  ///< Empty: one block.
  Tokens block;
  Tokens shared_bytes;
  std::string problem;
};

/// `<<<…>>>` and cudaLaunchKernel, or the forms of Numba, CuPy and PyCUDA.
std::vector<LaunchSite> find_launches(Tokens program, Language language);

}  // namespace voxscope::paste
