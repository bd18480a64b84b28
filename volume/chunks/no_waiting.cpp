#include "volume/chunks/no_waiting.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "volume/chunks/cache.hpp"

namespace voxscope {
namespace {

thread_local NoWaiting* of_this_thread = nullptr;

}  // namespace

NoWaiting::NoWaiting() { of_this_thread = this; }

NoWaiting::~NoWaiting() { of_this_thread = nullptr; }

void NoWaiting::end_round() {
  asked_.remove_if([](Asked& it) { return !std::exchange(it.is_wanted, false); });
  has_missed_ = std::exchange(is_missing_, false);
}

ChunkPtr NoWaiting::ask_for(const std::shared_ptr<ChunkedArray>& array, std::int64_t number) {
  if (of_this_thread == nullptr) return nullptr;
  std::list<Asked>& asked = of_this_thread->asked_;
  auto same = std::ranges::find_if(
      asked, [&](const Asked& it) { return it.array == array.get() && it.number == number; });
  if (same == asked.end()) {
    // One fetch reads from up to eight chunks.
    const std::int64_t most =
        std::clamp<std::int64_t>(cache::budget() / 8 / array->grid().chunk_bytes(), 8, 64);
    if (std::ranges::count(asked, true, &Asked::is_wanted) >= most)
      throw ValueMissing({.text = "it has not been read"}, true);
    const auto chunk = std::make_shared<ChunkPtr>();
    ChunkWish wish(array, {number}, Urgency::probe,
                   [chunk](std::int64_t /*number*/, const ChunkPtr& read) { *chunk = read; });
    same = asked.insert(same, {array.get(), number, chunk, std::move(wish), true});
  }
  same->is_wanted = true;
  if (same->wish.is_done()) return *same->chunk;
  of_this_thread->is_missing_ = true;
  throw ValueMissing({.text = "it is still being read"}, true);
}

}  // namespace voxscope
