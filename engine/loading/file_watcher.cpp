#include "engine/loading/file_watcher.hpp"

#include <algorithm>
#include <condition_variable>
#include <ranges>
#include <utility>

#include "base/stopwatch.hpp"

namespace voxscope {
namespace {

constexpr double pause_milliseconds = 8;
constexpr double quiet_milliseconds = 100;
// A program that never pauses is still looked at this often.
constexpr double longest_wait_milliseconds = 2000;

/// What the looks so far have found.
class Sightings {
 public:
  void look_at(const std::vector<FileWatcher::Watched>& all, std::int64_t read_at) {
    ++looks_;
    for (const auto& [path, stands_alone] : all) {
      const auto [entry, is_new] = files_.try_emplace(path.native());
      File& file = entry->second;
      if (std::exchange(file.last_look, looks_) == looks_) continue;
      const FileStamp before = std::exchange(file.stamp, stamp_of(path));
      const bool is_written = is_new ? file.stamp.written >= read_at : file.stamp != before;
      const bool was_open = file.is_open;
      if (is_new || is_written || was_open) file.is_open = file_writers(path) == FileWriters::some;
      if (is_written || (was_open && !file.is_open)) note_change(path, stands_alone);
    }
    std::erase_if(files_, [&](const auto& entry) { return entry.second.last_look != looks_; });
  }

  void note_change(const Path& path, bool may_be_told_early) {
    since_last_ = {};
    if (changing_.empty()) since_first_ = {};
    changing_[path] = {may_be_told_early, looks_};
  }

  FileWatcher::Changes take_due() {
    const bool are_all_due = since_last_.milliseconds() >= quiet_milliseconds ||
                             since_first_.milliseconds() > longest_wait_milliseconds;
    FileWatcher::Changes due;
    std::erase_if(changing_, [&](const auto& entry) {
      const auto& [path, change] = entry;
      const auto found = files_.find(path.native());
      const File file = found == files_.end() ? File{} : found->second;
      if (!are_all_due && (!change.may_be_told_early || change.look == looks_ || file.is_open))
        return false;
      due[path] = {.is_quiet = are_all_due, .has_gone = file.stamp == FileStamp{}};
      return true;
    });
    return due;
  }

 private:
  struct File {
    FileStamp stamp;
    bool is_open = false;  ///< For writing.
    std::int64_t last_look = 0;
  };
  struct Changing {
    bool may_be_told_early;
    std::int64_t look;
  };

  std::map<std::string, File> files_;
  std::map<Path, Changing> changing_;
  std::int64_t looks_ = 0;
  Stopwatch since_first_;
  Stopwatch since_last_;
};

}  // namespace

FileWatcher::FileWatcher(std::function<void()> wake)
    : wake_(std::move(wake)),
      thread_([this](const std::stop_token& stop) { keep_looking(stop); }) {}

void FileWatcher::watch(std::vector<Watched> all, Time read_at) {
  const std::scoped_lock lock(mutex_);
  watched_ = std::make_shared<std::vector<Watched>>(std::move(all));
  read_at_ = read_at;
}

FileWatcher::Changes FileWatcher::take_changed() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(changed_, {});
}

void FileWatcher::tell_again_when_quiet(const std::vector<Path>& paths) {
  const std::scoped_lock lock(mutex_);
  told_too_early_.insert(paths.begin(), paths.end());
}

void FileWatcher::keep_looking(const std::stop_token& stop) {
  Sightings sightings;
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::shared_ptr<const std::vector<Watched>> watched = watched_;
    const std::chrono::nanoseconds read_at = read_at_.time_since_epoch();
    for (const Path& path : std::exchange(told_too_early_, {})) sightings.note_change(path, false);
    lock.unlock();
    const Stopwatch looking;
    sightings.look_at(*watched, read_at.count());
    const Changes due = sightings.take_due();
    lock.lock();
    for (const auto& [path, change] : due) changed_[path] = change;
    if (!due.empty()) wake_();
    // However many files there are, looking takes a fiftieth of a core at most.
    const std::chrono::duration<double, std::milli> pause(
        std::max(pause_milliseconds, 50 * looking.milliseconds()));
    sleeper.wait_for(lock, stop, pause, [] { return false; });
  }
}

}  // namespace voxscope
