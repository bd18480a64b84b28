#pragma once

#include <string>

namespace voxscope::capture {

/// What a person calls a kernel. PyTorch runs most operations with a few generic kernels, and for
/// those it is the operation in their template arguments, such as "log".
std::string operation_of(std::string_view kernel_name);

}  // namespace voxscope::capture
