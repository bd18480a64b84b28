// Which launch of one run stands for which of another.
#pragma once

#include "capture/capture.hpp"

namespace voxscope::capture {

/// Events of A and B. A launch that only one run makes has no partner.
struct LaunchPair {
  std::optional<std::size_t> a;
  std::optional<std::size_t> b;
};

/// Every launch is in one, in the order of A.
std::vector<LaunchPair> pair_launches(const Capture& a, const Capture& b);

}  // namespace voxscope::capture
