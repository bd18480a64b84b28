// The log that voxscope/trace.cuh fills. The recorder uses this too.
#pragma once

#include "capture/file/records.hpp"
#include "voxscope/trace.cuh"

#define VOXSCOPE_QUOTE(name) #name
#define VOXSCOPE_NAME_OF(macro) VOXSCOPE_QUOTE(macro)

namespace voxscope::capture {

/// Of the variable that points a module at a log.
inline constexpr const char* fetch_log_name = VOXSCOPE_NAME_OF(VOXSCOPE_TRACE_LOG);

/// Thread by thread.
std::vector<TracedFetch> fetches_in(const voxscope_trace::Log& log);

}  // namespace voxscope::capture
