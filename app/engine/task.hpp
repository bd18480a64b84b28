#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>

#include "render/window.hpp"
#include "volume/progress.hpp"

namespace voxscope {

/// Work on a thread of its own, which wakes the window when it ends. Replacing or destroying a task
/// cancels it and waits for it.
template <class Result>
class Task {
 public:
  Task() = default;
  explicit Task(std::function<Result(Progress&)> work)
      : running_(std::make_unique<Running>(std::move(work))) {}

  /// From its start until its result is taken.
  [[nodiscard]] bool is_pending() const { return running_ != nullptr; }
  [[nodiscard]] bool is_done() const {
    return running_ &&
           running_->result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  [[nodiscard]] double fraction() const { return running_ ? running_->progress.fraction() : 0; }

  /// Waits for the result, or throws what the work threw.
  Result take() { return std::exchange(running_, nullptr)->result.get(); }

 private:
  struct Running {
    explicit Running(std::function<Result(Progress&)> work) {
      std::packaged_task<Result(Progress&)> task(std::move(work));
      result = task.get_future();
      thread = std::jthread([this, job = std::move(task)]() mutable {
        job(progress);
        Window::wake();
      });
    }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() { progress.cancel(); }

    Progress progress;
    std::future<Result> result;
    std::jthread thread;
  };

  std::unique_ptr<Running> running_;
};

}  // namespace voxscope
