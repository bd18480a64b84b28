#include "base/os/mirror.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace voxscope {

void Mirror::copy_bytes(std::int64_t offset, std::span<std::byte> out) const {
  std::copy_n(fetch(offset, std::ssize(out)), out.size(), out.data());
}

void Mirror::check_intact() const {
  if (!intact()) refuse("the GPU that held the array has failed");
}

const std::byte* Mirror::fetch_all() const {
  if (has_all_) return room_.data();
  std::call_once(fetching_all_, [this] {
    if (!remote_->read(0, {room_.data(), static_cast<std::size_t>(size())})) has_failed_ = true;
    has_all_ = true;
  });
  return room_.data();
}

const std::byte* Mirror::fetch(std::int64_t offset, std::int64_t count) const {
  // Whoever needs more than this is reading all of it.
  constexpr std::size_t most_pages = 4096;
  const std::int64_t first = offset - offset % page_bytes;
  if (!has_all_ && offset + count <= first + page_bytes) {
    const std::scoped_lock lock(mutex_);
    if (pages_.size() < most_pages) {
      const auto [page, is_new] = pages_.try_emplace(first);
      const auto length = static_cast<std::size_t>(std::min(page_bytes, size() - first));
      if (is_new && !remote_->read(first, {page->second.data(), length})) has_failed_ = true;
      return page->second.data() + (offset - first);
    }
  }
  return fetch_all() + offset;
}

}  // namespace voxscope
