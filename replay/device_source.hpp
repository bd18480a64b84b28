#pragma once

#include <string>
#include <string_view>

namespace voxscope::replay {

/// A .cu file as NVRTC can take it, with every line where it was: without the host's headers and,
/// if it is a whole program, without the host's functions.
std::string device_source(std::string_view source);

}  // namespace voxscope::replay
