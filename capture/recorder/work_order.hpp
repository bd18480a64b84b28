#pragma once

#include <cuda.h>
#include <unistd.h>

#include <map>

#include "capture/recorder/journal.hpp"

namespace voxscope::capture {

/// Writes down what waits for what, from which a report tells whether a wait is missing.
class WorkOrder {
 public:
  explicit WorkOrder(Journal& journal) : journal_(&journal) {}

  /// For the calling thread.
  Queue queue_of(CUstream stream);
  Id id_of(CUevent event);
  /// Another may get the same handle.
  void forget(const void* handle) { known_.erase({handle, 0}); }
  /// After a context has gone. Each stream is then taken for a new one.
  void forget_handles() { known_.clear(); }

  void add(Id earlier, Id later, bool replaces = false);
  /// Any operation of a stream, and not only its work, is under the default stream's rule.
  void follow_default_stream(const Queue& queue);
  void add_host_wait(const Queue& queue);
  /// Nothing is written after it.
  void stop();

 private:
  Journal* journal_;
  std::map<std::pair<const void*, std::int64_t>, Queue> known_;  ///< With a thread, or 0.
  std::int64_t process_ = getpid();
  std::int64_t written_ = 0;
  bool has_stopped_ = false;
};

}  // namespace voxscope::capture
