#pragma once

#include <functional>

namespace voxscope {

/// A kernel that a back end has run, or has queued. The thread that started it may queue more work
/// on its images at once, but must wait before it gives them to another. Destroying it waits too.
class [[nodiscard]] KernelRun {
 public:
  /// Of a kernel that has ended.
  explicit KernelRun(double milliseconds) : wait_([milliseconds] { return milliseconds; }) {}
  explicit KernelRun(std::function<double()> wait) : wait_(std::move(wait)) {}

  /// Returns the kernel's time in milliseconds. Throws BackendError if it failed.
  double wait() { return wait_(); }

 private:
  std::function<double()> wait_;
};

}  // namespace voxscope
