// Writing a file so that, whatever happens, it is either the old one or the whole new one.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <random>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/os/system.hpp"

namespace voxscope {
namespace {

std::atomic<int> held_signal = 0;

/// Puts off the signals that ask a program to end, so that a draft can be removed first.
class HeldSignals : Immovable {
 public:
  HeldSignals() {
    const std::scoped_lock lock(mutex);
    if (holders++ > 0) return;
    struct sigaction hold{};
    hold.sa_handler = [](int signal) { held_signal = signal; };
    hold.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < signals.size(); ++i) {
      sigaction(signals[i], nullptr, &before[i]);
      if (before[i].sa_handler != SIG_IGN) sigaction(signals[i], &hold, nullptr);
    }
  }
  ~HeldSignals() {
    const std::scoped_lock lock(mutex);
    if (--holders > 0) return;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &before[i], nullptr);
    if (const int signal = held_signal.exchange(0)) kill(getpid(), signal);
  }

 private:
  static constexpr std::array signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  static inline std::mutex mutex;
  static inline int holders = 0;
  static inline std::array<struct sigaction, signals.size()> before{};
};

void check(bool succeeded) {
  if (!succeeded) throw InputError(system_error_text());
}

/// The new file. It has no name until it is whole, where the file system allows, so that not even
/// a kill leaves it behind.
class Draft : Immovable {
 public:
  Draft(const Path& folder, mode_t mode)
      : name_(folder / fmt::format(".voxscope-{}.part", std::random_device()())),
        file_(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)) {
    if (file_) return;
    file_ = FileDescriptor(open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    check(is_named_ = static_cast<bool>(file_));
  }
  ~Draft() {
    if (is_named_) unlink(name_.c_str());
  }

  void write(std::string_view content) const {
    constexpr std::size_t step = 16 << 20;
    while (!content.empty()) {
      if (held_signal != 0) throw InputError("interrupted");
      const ssize_t written = ::write(file_.get(), content.data(), std::min(content.size(), step));
      check(written >= 0);
      content.remove_prefix(static_cast<std::size_t>(written));
    }
  }

  /// Only root can keep another owner. If even the group cannot be kept, it gets no access.
  void take_access_of(const Path& old, const struct stat& status) const {
    const bool keeps_group = fchown(file_.get(), status.st_uid, status.st_gid) == 0 ||
                             fchown(file_.get(), static_cast<uid_t>(-1), status.st_gid) == 0;
    // File systems without modes refuse this, and have none to lose.
    fchmod(file_.get(), status.st_mode & (keeps_group ? 0777 : 0707));
    constexpr const char* list = "system.posix_acl_access";
    std::array<char, 4096> entries{};
    const ssize_t size = getxattr(old.c_str(), list, entries.data(), entries.size());
    if (size > 0)
      check(fsetxattr(file_.get(), list, entries.data(), static_cast<std::size_t>(size), 0) == 0);
  }

  void flush() const { check(fsync(file_.get()) == 0); }

  void replace(const Path& target) {
    if (!is_named_) {
      const std::string self = fmt::format("/proc/self/fd/{}", file_.get());
      check(is_named_ =
                linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    }
    check(rename(name_.c_str(), target.c_str()) == 0);
    is_named_ = false;
  }

 private:
  Path name_;
  FileDescriptor file_;
  bool is_named_ = false;
};

/// Through a link, it is the file behind it that is written, even one that is not there yet.
Path behind_links(Path path) {
  constexpr int most_links = 40;
  std::error_code absent;
  for (int i = 0; is_symlink(path, absent); ++i) {
    if (i == most_links) throw InputError("its links go round in a circle");
    path = path.parent_path() / read_symlink(path, absent);
  }
  return path;
}

void replace(const Path& path, std::string_view content, Durability durability) {
  const Path target = behind_links(path);
  struct stat old{};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) throw InputError("it is not a regular file");
  check(!exists || access(target.c_str(), W_OK) == 0);
  const HeldSignals held;
  Draft draft(target.has_parent_path() ? target.parent_path() : ".", exists ? 0600 : 0666);
  draft.write(content);
  if (exists) draft.take_access_of(target, old);
  if (durability == Durability::on_disk) draft.flush();
  draft.replace(target);
}

}  // namespace

void write_file(const Path& path, std::string_view content, std::span<const Path> inputs,
                Durability durability) {
  std::error_code absent;
  for (const Path& input : inputs) {
    if (equivalent(path, input, absent)) {
      refuse_file(path, "this is an input file, and will not be overwritten");
    }
  }
  try {
    replace(path, content, durability);
  } catch (const InputError& error) {
    refuse_file(path, "cannot write it: {}", error.what());
  }
}

}  // namespace voxscope
