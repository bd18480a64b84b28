#include "capture/recorder/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/handles.hpp"

namespace voxscope::capture {
namespace {

constexpr std::size_t window_size = 1 << 20;  // A multiple of any page size.

using File = OwnedId<int, close>;

}  // namespace

void Journal::Unmap::operator()(char* address) const { munmap(address, size); }

Journal::Journal(const std::filesystem::path& folder) {
  do {
    path_ = folder / (journal_prefix + std::to_string(++number_));
    errno = 0;
  } while (!File(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) &&
           errno == EEXIST);
  first_ = map(0, sizeof(JournalHeader));
  if (!first_) throw std::system_error(errno, std::generic_category(), path_);
  header() = {};
}

Journal::Mapping Journal::map(std::uint64_t start, std::size_t size) const {
  // Going past `ulimit -f` would kill the program, and so would a mapped page with no room on disk.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || start + size > limit.rlim_cur) return {};
  const File file(open(path_.c_str(), O_RDWR | O_CLOEXEC));
  const auto offset = static_cast<off_t>(start);
  if (!file || posix_fallocate(file.get(), offset, static_cast<off_t>(size)) != 0) return {};
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), offset);
  return {address == MAP_FAILED ? nullptr : static_cast<char*>(address), Unmap{size}};
}

void Journal::append(std::string_view bytes) {
  std::uint64_t end = header().end;
  while (!bytes.empty() && header().is_out_of_room == 0) {
    if (!window_ || end == window_start_ + window_size) {
      window_start_ = end / window_size * window_size;
      window_ = map(window_start_, window_size);
      header().is_out_of_room = window_ ? 0 : 1;
      continue;
    }
    const std::size_t size = std::min(bytes.size(), window_start_ + window_size - end);
    std::memcpy(window_.get() + (end - window_start_), bytes.data(), size);
    bytes.remove_prefix(size);
    end += size;
  }
  if (bytes.empty()) std::atomic_ref(header().end).store(end, std::memory_order_release);
}

void Journal::note(Gap::Kind kind, std::string detail) {
  if (std::ranges::count(noted_, std::pair(kind, detail)) > 0) return;
  noted_.emplace_back(kind, detail);
  Gap gap{.kind = kind, .detail = std::move(detail)};
  write(gap);
}

}  // namespace voxscope::capture
