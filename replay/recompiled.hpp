#pragma once

#include "base/os/files.hpp"
#include "replay/replayer.hpp"

namespace voxscope::replay {

/// The launch with a kernel from a source file in its kernel's place: the one of the same name, or
/// else the only one. Throws InputError, with the compiler's messages if the file has errors.
SavedLaunch recompiled(SavedLaunch launch, const Path& source, Replayer& replayer,
                       const Progress& progress);

}  // namespace voxscope::replay
