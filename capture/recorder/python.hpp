// The Python that the program may be running. The recorder is not linked to it, and never holds
// its lock.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace voxscope::capture {

bool is_python_running();

/// The calling thread's innermost line that is the user's own, and not a library's. It is slow.
std::optional<std::pair<std::string, std::int64_t>> python_line();

/// Adds the place of each of the thread's frames, which is quick. Returns false for a Python whose
/// frames it does not know.
bool add_python_frames(std::vector<void*>& places);

/// In the main thread, before its next instruction. The script must stay. Its errors are dropped.
void run_in_python_soon(const char* script);

}  // namespace voxscope::capture
