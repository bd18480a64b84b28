#pragma once

#include "base/os/files.hpp"

namespace voxscope::replay {

/// No launch is begun after this long.
inline constexpr int most_seconds_of_checks = 20;

/// Replays a new capture's launches, and saves it again with what that shows: bad accesses, memory
/// that was never written, and what was left unchecked. Throws InputError.
void check_capture(const Path& path);

}  // namespace voxscope::replay
