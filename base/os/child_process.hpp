// Running another program, or another copy of this one.
#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/handles.hpp"

namespace voxscope {

/// What it does not name is as in this process.
struct ProgramStart {
  std::vector<std::string> command;
  std::string file;  ///< To run in place of the first word, which is looked for on PATH.
  std::map<int, int> descriptors;  ///< Ours, by the numbers that they have in the child.
  std::map<std::string, std::string> variables;
  std::optional<sigset_t> blocked_signals;
};

struct ProgramEnd {
  int status = 0;  ///< As a shell would give it.
  int signal = 0;  ///< That ended the program, or 0.
};

/// It is killed with the object.
class ChildProcess {
 public:
  /// Throws InputError.
  explicit ChildProcess(ProgramStart start);

  [[nodiscard]] int id() const { return id_.get(); }
  [[nodiscard]] bool has_ended() const;
  ProgramEnd wait() const;

 private:
  static void end(int child);

  OwnedId<int, end> id_;
};

/// While it lives, Ctrl+C and its like do not end this process. For a process with one thread.
class SignalRelay : Immovable {
 public:
  SignalRelay();
  ~SignalRelay();

  /// Runs a program to its end, and passes such signals on to it. Throws InputError.
  ProgramEnd run(ProgramStart start);
  /// Whether this process was told to end, by something other than Ctrl+C.
  [[nodiscard]] bool was_told_to_end() const { return was_told_to_end_; }

 private:
  sigset_t held_{};
  sigset_t held_before_{};
  bool was_told_to_end_ = false;
};

}  // namespace voxscope
