#pragma once

namespace voxscope {

/// Workers are fresh starts of the same program, so every main() that reads files calls this first.
/// In a worker it does not return.
void serve_if_worker(int argc, const char* const* argv);

}  // namespace voxscope
