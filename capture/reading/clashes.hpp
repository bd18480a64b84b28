// Work in two queues that has some memory in common, and nothing to order it.
#pragma once

#include "capture/reading/spans.hpp"

namespace voxscope::capture {

struct Clash {
  /// That `other` touches what the writer writes. Only a traced replay shows what a launch reads.
  enum class Evidence : std::uint8_t {
    none,
    both_write,  ///< Two launches, which may do so with atomics.
    likely,      ///< The writer fills all of an array that the launch is given.
    sure
  };

  std::size_t writer;
  std::size_t other;
  Id memory;  ///< As `other` has it.
  Spans written;
  Evidence evidence;
};

/// A few for each two places in the program. Throws InputError.
std::vector<Clash> clashes_in(const Capture& capture);

}  // namespace voxscope::capture
