#include "engine/loading/file_watcher.hpp"

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "base/stopwatch.hpp"

namespace voxscope {
namespace {

constexpr double pause_milliseconds = 30;
constexpr double quiet_milliseconds = 100;
// A program that never pauses is still looked at this often.
constexpr double longest_wait_milliseconds = 2000;

}  // namespace

FileWatcher::FileWatcher(std::function<void()> wake)
    : wake_(std::move(wake)),
      thread_([this](const std::stop_token& stop) { keep_looking(stop); }) {}

void FileWatcher::watch(const std::vector<Path>& paths, Time read_at) {
  const std::scoped_lock lock(mutex_);
  paths_ = paths;
  read_at_ = read_at;
}

std::set<Path> FileWatcher::take_changed() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(changed_, {});
}

void FileWatcher::keep_looking(const std::stop_token& stop) {
  std::map<Path, FileStamp> stamps;
  std::set<Path> changing;
  Stopwatch since_first;
  Stopwatch since_last;
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::vector<Path> paths = paths_;
    const std::chrono::nanoseconds read_at = read_at_.time_since_epoch();
    lock.unlock();
    const Stopwatch looking;
    const std::map<Path, FileStamp> before = std::exchange(stamps, {});
    for (const Path& path : paths) {
      const FileStamp now = stamps[path] = stamp_of(path);
      const auto known = before.find(path);
      if (known == before.end() ? now.written < read_at.count() : now == known->second) continue;
      since_last = {};
      if (changing.empty()) since_first = {};
      changing.insert(path);
    }
    const bool is_due =
        !changing.empty() && (since_last.milliseconds() >= quiet_milliseconds ||
                              since_first.milliseconds() > longest_wait_milliseconds);
    lock.lock();
    if (is_due) {
      changed_.merge(std::exchange(changing, {}));
      wake_();
    }
    // However many files there are, looking takes a fiftieth of a core at most.
    const std::chrono::duration<double, std::milli> pause(
        std::max(pause_milliseconds, 50 * looking.milliseconds()));
    sleeper.wait_for(lock, stop, pause, [] { return false; });
  }
}

}  // namespace voxscope
