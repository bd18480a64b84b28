#pragma once

#include "base/os/process.hpp"

namespace voxscope {

/// Another program, which is fed its input piece by piece. Its output is held in memory, in a file
/// that it may seek in, so nothing is left on disk however either side ends. For one thread.
class PipedProgram {
 public:
  /// Throws InputError if it cannot start.
  explicit PipedProgram(const std::vector<std::string>& command);

  /// These throw InputError, with what the program said, if it fails.
  void feed(std::string_view bytes);
  /// Ends its input, waits, and returns its output.
  std::string finish();

 private:
  std::string name_;
  std::pair<FileDescriptor, FileDescriptor> input_;
  FileDescriptor output_;
  FileDescriptor errors_;
  ChildProcess child_;
};

}  // namespace voxscope
