// oneTBB, for parallel.cpp alone.
#pragma once

#include "base/parallel.hpp"

namespace voxscope::thread_pool {

using Function = void (*)(void* argument);

/// Calls `function` this many times, side by side if threads are free, and waits.
void run_copies(int copies, Function function, void* argument);
void enqueue(Priority priority, Function function, void* argument);

}  // namespace voxscope::thread_pool
