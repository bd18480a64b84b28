// Work that does not hold up whoever asks for it.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "base/handles.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"

namespace voxscope {

/// What a job's owner and its worker share.
class JobState {
 public:
  Progress progress;

  void finish(std::exception_ptr failure);
  /// Returns whether it has finished.
  bool wait_for(double milliseconds);
  /// Waits, and throws what the work threw.
  void wait();

 private:
  std::mutex mutex_;
  std::condition_variable finished_;
  bool is_finished_ = false;
  std::exception_ptr failure_;
};

/// The result to come of some work. Replacing or destroying it cancels that work, and does not
/// wait: the work owns all that it uses. For the thread that started it.
template <class Result>
class Job {
 public:
  Job() = default;
  Job(Job&&) = default;
  Job& operator=(Job&& other) noexcept {
    if (state_) state_->progress.cancel();
    state_ = std::move(other.state_);
    ticket_ = std::move(other.ticket_);
    return *this;
  }
  ~Job() {
    if (state_) state_->progress.cancel();
  }

  /// From its start until its result is taken.
  [[nodiscard]] bool is_pending() const { return state_ != nullptr; }
  /// Waits this long at most.
  [[nodiscard]] bool is_done(double milliseconds = 0) const {
    return state_ && state_->wait_for(milliseconds);
  }
  [[nodiscard]] double fraction() const { return state_ ? state_->progress.fraction() : 0; }

  /// Waits for the result, or throws what the work threw.
  Result take() {
    const std::shared_ptr<State> state = std::move(state_);
    ticket_.reset();
    state->wait();
    return std::move(*state->result);
  }

 private:
  friend class Scheduler;
  struct State : JobState {
    std::optional<Result> result;
  };

  std::shared_ptr<State> state_;
  std::shared_ptr<const void> ticket_;  ///< By which its scheduler counts it.
};

/// Any thread may call it.
class Scheduler : Immovable {
 public:
  /// `wake` is called on a worker's thread after each job.
  explicit Scheduler(std::function<void()> wake = [] {});
  /// Cancels all jobs, and waits for them.
  ~Scheduler();

  /// Calls `work(progress)` on another thread.
  template <class Work>
  auto start(Priority priority, Work work) {
    Job<std::invoke_result_t<Work, Progress&>> job;
    job.state_ = std::make_shared<typename decltype(job)::State>();
    job.ticket_ = tickets_;
    run(priority, job.state_, [state = job.state_.get(), task = std::move(work)] {
      state->result.emplace(task(state->progress));
    });
    return job;
  }

  /// The same object, which is then destroyed on a worker's thread whoever lets go of it last.
  /// Freeing gigabytes takes long, and freeing a GPU's memory waits for every kernel.
  template <class T>
  std::shared_ptr<T> freed_in_background(std::shared_ptr<T> object) {
    T* pointer = object.get();
    return {pointer, [shared = shared_, owner = std::shared_ptr<const void>(std::move(object))](
                         T* /*pointer*/) mutable { discard(shared, std::move(owner)); }};
  }

  void wake() const;
  /// Whether any of its jobs has a result that is still to be taken.
  [[nodiscard]] bool has_pending() const { return tickets_.use_count() > 1; }
  /// Until a job has finished since the last call.
  void wait_for_news();

 private:
  struct Shared;

  void run(Priority priority, std::shared_ptr<JobState> state, std::function<void()> work);
  static void discard(const std::shared_ptr<Shared>& shared, std::shared_ptr<const void> object);

  std::shared_ptr<Shared> shared_;
  std::shared_ptr<const void> tickets_ = std::make_shared<bool>();
};

}  // namespace voxscope
