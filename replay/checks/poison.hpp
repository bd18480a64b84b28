// A launch runs once more with poison in the memory that nothing has written. Where the poison is
// afterwards, the kernel did not write; where other results change, it has used what it read there.
#pragma once

#include "capture/reading/spans.hpp"

namespace voxscope::replay {

/// Repeated, it is about 3 as a float, 2 as a half and 32 as a double, so it shows in a sum, and so
/// does what is added to it.
inline constexpr char poison = 0x40;

struct PoisonTrace {
  capture::Spans unwritten;
  bool has_spread = false;
};

/// From the bytes that the program had after the launch, and those that the poisoned launch left.
PoisonTrace follow_poison(std::string_view recorded, std::string_view poisoned);

}  // namespace voxscope::replay
