#pragma once

#include "capture/file/records.hpp"

namespace voxscope::capture {

/// The object of the plugin "source_lines".
struct SourceLines {
  /// Finds the user's own line from a site's frames, and copies that line's text. The program and
  /// its sources must still be where they were when it ran.
  Site (*with_source_line)(Site site);
};

}  // namespace voxscope::capture
