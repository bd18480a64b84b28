#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "volume/storage.hpp"

namespace voxscope {

/// Wakes the window once any of some files has been rewritten or replaced, and then left alone for
/// a moment. A folder stands for everything in it. Throws InputError if the system cannot watch.
class FileWatcher {
 public:
  explicit FileWatcher(const std::vector<Path>& paths);

  /// Whether that has happened since the last call.
  bool take_change() { return changed_.exchange(false); }

 private:
  void listen(const std::stop_token& stop);
  bool read_events();

  FileDescriptor events_;
  FileDescriptor stop_signal_;
  std::vector<std::pair<int, std::string>>
      watched_;  ///< A folder's watch, and a name in it or none.
  std::atomic<bool> changed_ = false;
  std::jthread thread_;
};

}  // namespace voxscope
