#pragma once

#include <cstdint>
#include <string>

namespace voxscope {

/// The text for the present errno.
std::string system_error_text();

/// Whether this is the thread that main() runs on, which is the window's.
bool is_main_thread();

/// Once the first has been called, the second lowers the priority of a process or, by default, of
/// the calling thread. A command has no window to keep responsive, and leaves them as they are.
void favour_window();
void give_way_to_window(int process = 0);

/// Empty if it is not set.
std::string environment_variable(const char* name);

/// Freed memory in the middle of the heap otherwise stays with the process.
void return_freed_memory();

/// From now on, a large block goes back to the system when it is freed. That costs page faults, but
/// each thread would otherwise keep some for itself: over 100 MB in all, on 16 cores.
void stop_keeping_freed_blocks();

std::int64_t page_size();
std::int64_t physical_memory();

}  // namespace voxscope
