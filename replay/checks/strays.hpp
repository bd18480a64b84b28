// Which accesses outside a launch's memory are out of bounds. The others went to memory that the
// capture does not know the launch to use, or to the driver's own.
#pragma once

#include "replay/checks/access_rules.hpp"
#include "replay/saved_launch.hpp"

namespace voxscope::replay {

/// The program's buffers at one time, by their addresses.
using LiveBuffers = std::map<std::uint64_t, const capture::Memory*>;

/// The memory that it lies nearest to, and its offset from that one's start.
struct NearPlace {
  std::size_t memory;
  std::int64_t offset;
  std::uint64_t distance;
};
std::optional<NearPlace> place_of_stray(const SavedLaunch& launch, const Trace& trace,
                                        const Access& stray);

struct Strays {
  std::vector<Mishap> out_of_bounds;
  std::vector<capture::Id> other_buffers;
};

/// If the program and the replay have both faulted, the last one counts however far out it is.
Strays sort_strays(const SavedLaunch& launch, const Trace& trace, const LiveBuffers& live,
                   bool has_faulted);

/// Whether a launch may give the same results with its buffers far apart, which shows accesses that
/// run from one into the next.
bool can_be_spaced(const SavedLaunch& launch);
/// Whether it then reached each buffer by a pointer into that buffer, and not by its neighbour's
/// end or by an address that it has only in the program.
bool has_worked_spaced(const SavedLaunch& launch, const Trace& trace, const LiveBuffers& live);

}  // namespace voxscope::replay
