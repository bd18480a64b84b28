#include "base/os/mirror.hpp"

#include <algorithm>

namespace voxscope {

void Mirror::fetch_all() {
  if (has_all_) return;
  std::call_once(fetching_all_, [this] {
    if (!remote_->read(0, room_)) has_failed_ = true;
    has_all_ = true;
  });
}

const std::byte* Mirror::fetch(std::int64_t offset, std::int64_t size) {
  // Whoever needs more than this is reading all of it.
  constexpr std::size_t most_pages = 4096;
  const std::int64_t first = offset - offset % page_size;
  if (!has_all_ && offset + size <= first + page_size) {
    const std::scoped_lock lock(mutex_);
    if (pages_.size() < most_pages) {
      const auto [page, is_new] = pages_.try_emplace(first);
      const auto length = static_cast<std::size_t>(std::min(page_size, std::ssize(room_) - first));
      if (is_new && !remote_->read(first, {page->second.data(), length})) has_failed_ = true;
      return page->second.data() + (offset - first);
    }
  }
  fetch_all();
  return room_.data() + offset;
}

}  // namespace voxscope
