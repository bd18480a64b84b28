#pragma once

#include <span>

namespace voxscope {

struct WorkerFormat;

/// Workers are fresh starts of the same program, so every main() that reads files calls this first.
/// In a worker it does not return. `more_formats` are for tests.
void serve_if_worker(int argc, const char* const* argv,
                     std::span<const WorkerFormat> more_formats = {});

}  // namespace voxscope
