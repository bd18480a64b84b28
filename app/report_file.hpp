#pragma once

#include "base/os/storage.hpp"

namespace voxscope {

/// The file of --report, which lists the window's controls for scripts.
class ReportFile {
 public:
  /// Throws InputError if the path holds anything but an empty file or an earlier report: the name
  /// may be that of a volume, given by mistake.
  explicit ReportFile(Path path);

  /// The controls of the last frame, and then these.
  void write(std::int64_t frames, int marks, bool is_settled) const;

 private:
  Path path_;
};

}  // namespace voxscope
