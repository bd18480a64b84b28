// Work on other threads. Any thread may call these.
#pragma once

#include <cstdint>
#include <functional>

namespace voxscope {

/// Each has threads of its own, so work never queues behind work that is less urgent.
enum class Priority : std::uint8_t { interactive, loading, refining, background };

int core_count();
/// A loop takes a thread for each core. The others are for work that comes meanwhile, and for work
/// that waits for a disk or a GPU.
inline int threads_a_priority() { return core_count() + 3; }

/// Calls `body` with every index below `count`, on all cores, and waits. After an exception no more
/// calls start, and it is thrown from here.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& body);

/// Returns at once. `work` must not throw.
void run_later(Priority priority, std::function<void()> work);

}  // namespace voxscope
