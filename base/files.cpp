#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <ctime>

namespace voxscope {
namespace {

FileStamp stamp_in(const struct stat& status) {
  return {.identity = status.st_ino,
          .size = status.st_size,
          .written = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

}  // namespace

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

}  // namespace voxscope
