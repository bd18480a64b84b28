// NVIDIA's libraries are opened by name when they are needed, wherever the user has them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace voxscope::capture {

enum class NvidiaLibrary : std::uint8_t { cupti, sanitizer, nvrtc };

/// Names for dlopen(), the best first.
std::vector<std::string> places_of(NvidiaLibrary library);

}  // namespace voxscope::capture
