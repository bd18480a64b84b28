#pragma once

#include <map>

#include "capture/file/records.hpp"

namespace voxscope::capture {

/// Which work of one process is sure to have ended before other work begins. It is given the
/// process's events and orderings in their order.
class WorkClocks {
 public:
  void add(const Ordering& ordering);
  void add_work(const Queue& queue, std::size_t event);

  /// Whether an earlier event comes before the last one of a queue.
  [[nodiscard]] bool precedes(std::size_t event, Id its_queue, Id queue) const;

 private:
  /// For each queue, its first event that is not known to have ended.
  using Clock = std::map<Id, std::size_t>;

  void take_over(Id earlier, Id later);

  std::map<Id, Clock> clocks_;
  std::size_t next_event_ = 0;
  std::size_t all_ended_before_ = 0;
  bool is_unknown_ = false;
};

}  // namespace voxscope::capture
