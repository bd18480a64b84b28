#include "base/os/files.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace voxscope {
namespace {

FileStamp stamp_in(const struct stat& status) {
  return {.identity = status.st_ino,
          .size = status.st_size,
          .written = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

/// Of a path that cannot be opened: whether the nearest part of it that exists leads nowhere.
bool ends_in_broken_link(Path path) {
  struct stat status{};
  while (lstat(path.c_str(), &status) != 0) {
    if (!path.has_relative_path()) return false;
    path = path.parent_path();
  }
  return stat(path.c_str(), &status) != 0;
}

}  // namespace

std::optional<ByteBuffer> read_if_present(const Path& path, const ByteRange& range) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file && (errno == ENOENT || errno == ENOTDIR)) {
    if (ends_in_broken_link(path)) refuse("it is a link that leads nowhere");
    return std::nullopt;
  }
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) refuse("cannot open it: {}", system_error_text());
  if (!S_ISREG(status.st_mode)) refuse("it is not a regular file");
  const auto [offset, size] = range.within(status.st_size);
  ByteBuffer bytes(static_cast<std::size_t>(size));
  for (std::int64_t done = 0; done < size;) {
    const ssize_t got = pread(file.get(), bytes.data() + done,
                              static_cast<std::size_t>(size - done), offset + done);
    if (got == 0) refuse("it was truncated while it was being read");
    if (got < 0 && errno != EINTR) refuse("cannot read it: {}", system_error_text());
    done += std::max<ssize_t>(got, 0);
  }
  return bytes;
}

FileStamp stamp_of(const Path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? stamp_in(status) : FileStamp{};
}

FileStamp stamp_of(const FileDescriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? stamp_in(status) : FileStamp{};
}

void wait_for_file_clock() {
  const auto now = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::pair(time.tv_sec, time.tv_nsec);
  };
  // Bounded, in case the clock is set back meanwhile.
  const auto called = now(CLOCK_REALTIME);
  for (int tries = 0; tries < 40 && now(CLOCK_REALTIME_COARSE) <= called; ++tries) usleep(500);
}

FileWriters file_writers(const Path& path) {
  // Network file systems refuse a lease for other reasons too.
  constexpr std::array<std::int64_t, 7> local{
      EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
      TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, 0x2FC12FC1 /* ZFS */};
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct statfs system{};
  // A writer that comes before the lease has ended makes a signal, and this one is ignored.
  if (!file || fstatfs(file.get(), &system) != 0 || std::ranges::count(local, system.f_type) == 0 ||
      fcntl(file.get(), F_SETSIG, SIGURG) != 0)
    return FileWriters::unknown;
  if (fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0)
    return errno == EAGAIN ? FileWriters::some : FileWriters::unknown;
  // A child that is being forked would keep it.
  fcntl(file.get(), F_SETLEASE, F_UNLCK);
  return FileWriters::none;
}

bool may_read(const Path& path) { return access(path.c_str(), R_OK) == 0; }

bool may_run_programs_from(const Path& folder) {
  struct statvfs system{};
  return statvfs(folder.c_str(), &system) != 0 || (system.f_flag & ST_NOEXEC) == 0;
}

FileDescriptor lock_folder(const Path& folder) {
  FileDescriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (lock) flock(lock.get(), LOCK_EX);
  return lock;
}

FileDescriptor open_for_writing(const Path& path) {
  FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file) refuse_file(path, "cannot write it: {}", system_error_text());
  return file;
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  std::string name = absolute(parent / ".voxscope-XXXXXX");
  if (mkdtemp(name.data()) == nullptr)
    refuse_file(parent, "cannot write there: {}", system_error_text());
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace voxscope
