// Everything that passes between threads here goes through an atomic of our own as well as through
// oneTBB, so that ThreadSanitizer can follow it.
#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "base/thread_pool.hpp"

namespace voxscope {
namespace {

/// A run of indices. Each thread starts on its own, so that neighbours, which share memory, stay on
/// one core.
struct alignas(64) Share {
  std::atomic<std::int64_t> next;
  std::int64_t end;
};

struct SharedLoop {
  std::atomic<std::size_t> arrivals;
  std::vector<Share> shares;
  const std::function<void(std::int64_t)>* body;
  std::atomic<int> departures;
  std::atomic<bool> has_failed;
  std::exception_ptr failure;
};

std::atomic<std::uint64_t> works_handed_over;

void take_turns(void* argument) {
  static_cast<void>(works_handed_over.load());
  SharedLoop& loop = *static_cast<SharedLoop*>(argument);
  const std::size_t own = loop.arrivals++;
  try {
    for (std::size_t i = 0; i < loop.shares.size(); ++i) {
      Share& share = loop.shares[(own + i) % loop.shares.size()];
      for (std::int64_t index = share.next++; index < share.end && !loop.has_failed;
           index = share.next++)
        (*loop.body)(index);
    }
  } catch (...) {
    if (!loop.has_failed.exchange(true)) loop.failure = std::current_exception();
  }
  ++loop.departures;
}

void run_and_delete(void* argument) {
  static_cast<void>(works_handed_over.load());
  const std::unique_ptr<std::function<void()>> work(static_cast<std::function<void()>*>(argument));
  (*work)();
}

}  // namespace

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& body) {
  if (count == 1) return body(0);
  const std::int64_t threads = std::min<std::int64_t>(count, core_count());
  SharedLoop loop{.shares = std::vector<Share>(static_cast<std::size_t>(threads)), .body = &body};
  for (std::int64_t i = 0; Share& share : loop.shares) {
    share.next = count * i / threads;
    share.end = count * ++i / threads;
  }
  ++works_handed_over;
  thread_pool::run_copies(static_cast<int>(threads), take_turns, &loop);
  static_cast<void>(loop.departures.load());
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void run_later(Priority priority, std::function<void()> work) {
  auto owned = std::make_unique<std::function<void()>>(std::move(work));
  ++works_handed_over;
  thread_pool::enqueue(priority, run_and_delete, owned.release());
}

}  // namespace voxscope
