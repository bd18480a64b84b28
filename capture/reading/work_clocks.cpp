#include "capture/reading/work_clocks.hpp"

namespace voxscope::capture {
namespace {

// Beyond this many queues with work under way, it is all taken to have ended.
constexpr std::size_t most_busy_queues = 256;

}  // namespace

void WorkClocks::take_over(Id earlier, Id later) {
  const auto found = clocks_.find(earlier);
  if (found == clocks_.end() || earlier == later) return;
  Clock& clock = clocks_[later];
  for (const auto& [queue, event] : found->second) clock[queue] = std::max(clock[queue], event);
  if (clock.size() > most_busy_queues) add({.earlier = Ordering::all_work});
}

void WorkClocks::add(const Ordering& ordering) {
  is_unknown_ |= ordering.earlier == Ordering::unknown;
  if (ordering.earlier == Ordering::all_work) {
    clocks_.clear();
    all_ended_before_ = next_event_;
    return;
  }
  if (ordering.replaces) clocks_.erase(ordering.later);
  take_over(ordering.earlier, ordering.later);
}

void WorkClocks::add_work(const Queue& queue, std::size_t event) {
  if (queue.is_blocking) take_over(Ordering::legacy_stream, queue.id);
  if (queue.id == Ordering::legacy_stream) take_over(Ordering::blocking_streams, queue.id);
  clocks_[queue.id][queue.id] = next_event_ = event + 1;
  if (queue.is_blocking) take_over(queue.id, Ordering::blocking_streams);
}

bool WorkClocks::precedes(std::size_t event, Id its_queue, Id queue) const {
  const auto knows = [&](Id id) {
    const auto clock = clocks_.find(id);
    return clock != clocks_.end() && clock->second.contains(its_queue) &&
           event < clock->second.at(its_queue);
  };
  return is_unknown_ || event < all_ended_before_ || knows(Ordering::host) || knows(queue);
}

}  // namespace voxscope::capture
