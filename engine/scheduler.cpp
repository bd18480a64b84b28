#include "engine/scheduler.hpp"

#include <set>
#include <utility>

namespace voxscope {

void JobState::finish(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  is_finished_ = true;
  failure_ = std::move(failure);
  finished_.notify_all();
}

bool JobState::wait_for(double milliseconds) {
  std::unique_lock lock(mutex_);
  if (milliseconds <= 0) return is_finished_;
  return finished_.wait_for(lock, std::chrono::duration<double, std::milli>(milliseconds),
                            [this] { return is_finished_; });
}

void JobState::wait() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [this] { return is_finished_; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

struct Scheduler::Shared {
  std::function<void()> wake;
  std::mutex mutex;
  std::condition_variable changed;
  std::set<Progress*> cancellable;
  int unfinished = 0;
  bool has_news = false;
  bool is_closed = false;

  void count_as_finished() {
    const std::scoped_lock lock(mutex);
    if (--unfinished == 0) changed.notify_all();
  }
};

Scheduler::Scheduler(std::function<void()> wake) : shared_(std::make_shared<Shared>()) {
  shared_->wake = std::move(wake);
}

Scheduler::~Scheduler() {
  std::unique_lock lock(shared_->mutex);
  shared_->is_closed = true;
  for (Progress* progress : shared_->cancellable) progress->cancel();
  shared_->changed.wait(lock, [this] { return shared_->unfinished == 0; });
}

void Scheduler::wake() const { shared_->wake(); }

void Scheduler::wait_for_news() {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait(lock, [this] { return std::exchange(shared_->has_news, false); });
}

void Scheduler::run(Priority priority, std::shared_ptr<JobState> state,
                    std::function<void()> work) {
  {
    const std::scoped_lock lock(shared_->mutex);
    ++shared_->unfinished;
    shared_->cancellable.insert(&state->progress);
  }
  run_later(priority, [shared = shared_, job = std::move(state), task = std::move(work)]() mutable {
    std::exception_ptr failure;
    try {
      job->progress.check();
      task();
    } catch (...) {
      failure = std::current_exception();
    }
    task = nullptr;
    job->finish(std::exchange(failure, nullptr));
    if (!job->progress.cancelled()) shared->wake();
    {
      const std::scoped_lock lock(shared->mutex);
      shared->cancellable.erase(&job->progress);
      shared->has_news = true;
      shared->changed.notify_all();
    }
    // A result that nobody wants goes before the scheduler can.
    job.reset();
    shared->count_as_finished();
  });
}

void Scheduler::discard(const std::shared_ptr<Shared>& shared, std::shared_ptr<const void> object) {
  {
    const std::scoped_lock lock(shared->mutex);
    if (shared->is_closed) return;
    ++shared->unfinished;
  }
  run_later(Priority::loading, [shared, owner = std::move(object)]() mutable {
    owner.reset();
    shared->count_as_finished();
  });
}

}  // namespace voxscope
