#include "app/engine/file_watcher.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "render/window.hpp"
#include "volume/error.hpp"
#include "volume/stopwatch.hpp"
#include "volume/system.hpp"

namespace voxscope {
namespace {

constexpr int quiet_milliseconds = 120;
// A program that never pauses is still looked at this often.
constexpr double longest_wait_milliseconds = 2000;

}  // namespace

FileWatcher::FileWatcher(const std::vector<Path>& paths)
    : events_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)), stop_signal_(eventfd(0, EFD_CLOEXEC)) {
  if (!events_ || !stop_signal_) refuse("cannot watch for changes: {}", system_error_text());
  for (const Path& given : paths) {
    std::error_code absent;
    // The folder is watched, since a file that is replaced is another file.
    for (const Path& path : {absolute(given), weakly_canonical(absolute(given), absent)}) {
      const bool is_folder = is_directory(path, absent);
      const int watch =
          inotify_add_watch(events_.get(), (is_folder ? path : path.parent_path()).c_str(),
                            IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE);
      if (watch < 0) refuse("{}: cannot watch it: {}", given.string(), system_error_text());
      watched_.emplace_back(watch, is_folder ? Path() : path.filename());
    }
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { listen(stop); });
}

bool FileWatcher::read_events() {
  std::array<char, 8192> buffer{};
  const ssize_t size = read(events_.get(), buffer.data(), buffer.size());
  bool concerns_us = false;
  for (std::size_t at = 0; std::cmp_less(at, size);) {
    const auto field = [&](std::size_t offset) {
      std::uint32_t value = 0;
      std::memcpy(&value, &buffer[at + offset], sizeof value);
      return value;
    };
    const auto watch = static_cast<int>(field(offsetof(inotify_event, wd)));
    const std::uint32_t length = field(offsetof(inotify_event, len));
    const std::string_view name = length == 0 ? "" : &buffer[at + sizeof(inotify_event)];
    concerns_us = concerns_us || std::ranges::any_of(watched_, [&](const auto& entry) {
                    return entry.first == watch && (entry.second.empty() || entry.second == name);
                  });
    at += sizeof(inotify_event) + length;
  }
  return concerns_us;
}

void FileWatcher::listen(const std::stop_token& stop) {
  const std::stop_callback interrupt(stop, [this] { eventfd_write(stop_signal_.get(), 1); });
  std::optional<Stopwatch> since_first;
  Stopwatch since_last;
  while (!stop.stop_requested()) {
    std::array<pollfd, 2> sources{
        {{.fd = events_.get(), .events = POLLIN}, {.fd = stop_signal_.get(), .events = POLLIN}}};
    if (poll(sources.data(), sources.size(), since_first ? quiet_milliseconds : -1) > 0 &&
        read_events()) {
      since_last = {};
      if (!since_first) since_first = since_last;
    }
    if (since_first && (since_last.milliseconds() >= quiet_milliseconds ||
                        since_first->milliseconds() > longest_wait_milliseconds)) {
      since_first.reset();
      changed_ = true;
      Window::wake();
    }
  }
}

}  // namespace voxscope
