#pragma once

#include "sampling/launch.hpp"

namespace voxscope {

struct ParsedLaunch {
  Launch launch;
  std::vector<std::string> surprises;  ///< Where C++ did not do what it looks like.
};

inline constexpr std::size_t max_launch_text = 4096;

/// Evaluates `kernel<<<grid, block>>>` with literal numbers as the compiler would. Throws
/// InputError.
ParsedLaunch parse_launch(std::string_view text);

}  // namespace voxscope
