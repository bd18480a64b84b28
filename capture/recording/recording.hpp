#pragma once

#include "base/os/child_process.hpp"
#include "capture/file/records.hpp"

namespace voxscope::capture {

/// Runs a program with the recorder in it, and saves the capture however that ends. Throws
/// InputError if it cannot be started, or the capture cannot be written.
ProgramEnd record(SignalRelay& signals, const std::vector<std::string>& command,
                  const Settings& settings, const Path& output);

/// A capture's file, from the journals in a folder.
std::string capture_from_journals(const Path& folder, const ProgramRun& run);

}  // namespace voxscope::capture
