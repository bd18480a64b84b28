// The loops of a program, as its events show them.
#pragma once

#include "capture/capture.hpp"

namespace voxscope::capture {

/// Steps that follow each other, and make the same calls.
struct Repeat {
  std::size_t begin = 0;
  std::size_t length = 0;  ///< Of a step, in events.
  std::size_t steps = 0;

  [[nodiscard]] std::size_t end() const { return begin + length * steps; }
  bool operator==(const Repeat&) const = default;
};

/// Those of three steps or more, in order. Of nested ones, it takes the outer.
std::vector<Repeat> repeats_in(const Capture& capture);

}  // namespace voxscope::capture
