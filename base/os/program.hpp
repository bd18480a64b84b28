// Running someone else's program.
#pragma once

#include <csignal>
#include <map>
#include <span>
#include <string>

#include "base/os/files.hpp"

namespace voxscope {

struct ProgramEnd {
  int status = 0;  ///< As a shell would give it.
  int signal = 0;  ///< That ended the program, or 0.
};

/// While it lives, Ctrl+C and its like do not end this process. For a process with one thread.
class ProgramRunner {
 public:
  ProgramRunner();
  ProgramRunner(const ProgramRunner&) = delete;
  ProgramRunner& operator=(const ProgramRunner&) = delete;
  ~ProgramRunner();

  /// With this process's streams, and its environment and these variables. Such signals reach the
  /// program. Throws InputError if it cannot start.
  ProgramEnd run(std::span<const std::string> command,
                 const std::map<std::string, std::string>& variables);
  /// Whether this process was told to end, by something other than Ctrl+C.
  [[nodiscard]] bool was_told_to_end() const { return was_told_to_end_; }

 private:
  sigset_t held_{};
  sigset_t held_before_{};
  bool was_told_to_end_ = false;
};

/// A new folder that only this user can enter. It goes with the object, with all that it holds.
class TemporaryFolder {
 public:
  /// Throws InputError.
  explicit TemporaryFolder(const Path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// The folder that this program's file is in.
Path own_folder();

}  // namespace voxscope
