#include "capture/recorder/work_order.hpp"

#include <sys/syscall.h>

namespace voxscope::capture {

Queue WorkOrder::queue_of(CUstream stream) {
  if (stream == nullptr || stream == CU_STREAM_LEGACY) return {Ordering::legacy_stream};
  const auto [entry, is_new] =
      known_.try_emplace({stream, stream == CU_STREAM_PER_THREAD ? syscall(SYS_gettid) : 0});
  unsigned flags = 0;
  if (is_new && cuStreamGetFlags(stream, &flags) != CUDA_SUCCESS) {
    known_.erase(entry);
    return {};
  }
  if (is_new) entry->second = {journal_->new_id(), (flags & CU_STREAM_NON_BLOCKING) == 0};
  return entry->second;
}

Id WorkOrder::id_of(CUevent event) {
  Id& id = known_[{event, 0}].id;
  return id = id != 0 ? id : journal_->new_id();
}

void WorkOrder::add(Id earlier, Id later, bool replaces) {
  if (has_stopped_ || earlier == 0 || later == 0) return;
  Ordering ordering{process_, earlier, later, replaces};
  journal_->write(ordering);
  if (++written_ == max_orderings) stop();
}

void WorkOrder::follow_default_stream(const Queue& queue) {
  if (queue.is_blocking) add(Ordering::legacy_stream, queue.id);
  if (queue.id == Ordering::legacy_stream) add(Ordering::blocking_streams, queue.id);
}

void WorkOrder::add_host_wait(const Queue& queue) {
  follow_default_stream(queue);
  add(queue.id, Ordering::host);
}

void WorkOrder::stop() {
  add(Ordering::unknown, Ordering::host);
  has_stopped_ = true;
}

}  // namespace voxscope::capture
