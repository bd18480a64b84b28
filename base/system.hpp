#pragma once

#include <cstdint>
#include <string>

namespace voxscope {

/// The text for the present errno.
std::string system_error_text();

/// Whether this is the thread that main() runs on, which is the window's.
bool is_main_thread();

/// Lets the calling thread, and processes that it starts, give way to the window's.
void lower_thread_priority();

/// Empty if it is not set.
std::string environment_variable(const char* name);

std::int64_t page_size();
std::int64_t physical_memory();

}  // namespace voxscope
