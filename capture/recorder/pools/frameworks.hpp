// Has PyTorch, CuPy and JAX tell the recorder which arrays they cut from their pools.
#pragma once

namespace voxscope::capture {

/// It does nothing unless a library has been loaded since the last time.
void meet_frameworks();

void hook_torch();

}  // namespace voxscope::capture
