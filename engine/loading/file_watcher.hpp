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

  struct Watched {
    Path path;
    /// No other file must be finished with it, so a change is told as soon as it has been closed.
    bool stands_alone = false;
  };
  struct Change {
    bool is_quiet = true;  ///< Otherwise its writer may come back to it at once.
    bool has_gone = false;
  };
  using Changes = std::map<Path, Change>;

  /// `wake` is called on that thread.
  explicit FileWatcher(std::function<void()> wake);

  /// A path that is new counts as changed if it was written after `read_at`.
  void watch(std::vector<Watched> all, Time read_at);
  Changes take_changed();
  /// For changes that were told too early.
  void tell_again_when_quiet(const std::vector<Path>& paths);

 private:
  void keep_looking(const std::stop_token& stop);

  std::function<void()> wake_;
  std::mutex mutex_;
  std::shared_ptr<const std::vector<Watched>> watched_ = std::make_shared<std::vector<Watched>>();
  Time read_at_;
  Changes changed_;
  std::set<Path> told_too_early_;
  std::jthread thread_;
};

}  // namespace voxscope
