#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "base/os/files.hpp"

namespace voxscope {

/// Notices files and folders that have been written, replaced or made, and then left alone for a
/// moment. It looks at their stamps from a thread of its own. Unlike the system's notifications,
/// that outlives the removal of their folder, and works for files that another machine writes.
class FileWatcher {
 public:
  using Time = std::chrono::system_clock::time_point;

  /// `wake` is called on that thread.
  explicit FileWatcher(std::function<void()> wake);

  /// A path that is new counts as changed if it was written after `read_at`.
  void watch(const std::vector<Path>& paths, Time read_at);
  std::set<Path> take_changed();

 private:
  void keep_looking(const std::stop_token& stop);

  std::function<void()> wake_;
  std::mutex mutex_;
  std::vector<Path> paths_;
  Time read_at_;
  std::set<Path> changed_;
  std::jthread thread_;
};

}  // namespace voxscope
