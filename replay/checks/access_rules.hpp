// Races and reads of unwritten memory, from a trace alone. A rule that cannot tell finds nothing.
#pragma once

#include "capture/reading/spans.hpp"
#include "replay/messages.hpp"

namespace voxscope::replay {

using capture::Span;
using capture::Spans;

/// What a kernel's code may order its threads with, besides the barriers in its trace.
struct Ordering {
  bool has_fences = false;
  bool syncs_warps = false;
};

/// A memory before the launch.
struct StartingState {
  std::function<std::string()> read;
  const Spans* unwritten = nullptr;
};

/// The first of its kind in one memory.
struct Mishap {
  capture::BadAccess::Kind kind;
  std::size_t memory;
  std::int64_t offset;
  std::vector<Access> accesses;
  std::int64_t count = 1;
};

/// `states` has one for each of the trace's memories.
std::vector<Mishap> find_mishaps(const Trace& trace, const Ordering& ordering,
                                 std::span<const StartingState> states);

}  // namespace voxscope::replay
