// The one place that picks a back end.
#pragma once

#include "cuda/cuda_backend.hpp"
#include "engine/scheduler.hpp"

namespace voxscope {

enum class BackendChoice : std::uint8_t { automatic, cuda, cpu };
constexpr auto enum_names(BackendChoice /*tag*/) { return name_list("auto", "cuda", "cpu"); }

/// Where any thread can report that the GPU has failed for good.
class GpuHealth {
 public:
  /// Keeps the first sticky error.
  void report(const BackendError& error);
  [[nodiscard]] std::string failure() const;

 private:
  mutable std::mutex mutex_;
  std::string failure_;
};

using StartGpu = std::function<std::shared_ptr<Backend>()>;

/// The CPU is there at once. CUDA starts in the background, and may never come, or go. For one
/// thread.
class Backends {
 public:
  Backends(BackendChoice choice, Scheduler& scheduler,
           const StartGpu& start_gpu = make_cuda_backend);

  /// These two throw InputError if CUDA was demanded and did not start.
  void poll();
  void wait();
  /// See Backend::expect_work().
  void expect_work();

  [[nodiscard]] bool is_starting() const { return starting_.is_pending(); }
  [[nodiscard]] bool demands_gpu() const { return choice_ == BackendChoice::cuda; }
  [[nodiscard]] Backend& cpu() const { return *cpu_; }
  /// Null unless it can be used.
  [[nodiscard]] std::shared_ptr<Backend> gpu() const {
    return why_no_gpu().empty() ? gpu_ : nullptr;
  }
  [[nodiscard]] Backend& best() const { return gpu() ? *gpu_ : *cpu_; }
  [[nodiscard]] std::string why_no_gpu() const {
    return gpu_ ? health_->failure() : why_not_started_;
  }
  [[nodiscard]] const std::shared_ptr<GpuHealth>& health() const { return health_; }

 private:
  BackendChoice choice_;
  std::shared_ptr<Backend> cpu_;
  std::shared_ptr<Backend> gpu_;
  std::string why_not_started_;
  std::shared_ptr<GpuHealth> health_ = std::make_shared<GpuHealth>();
  Job<std::shared_ptr<Backend>> starting_;
};

/// "NVIDIA H100 80GB HBM3" without its maker.
std::string short_device_name(const Backend& backend);

}  // namespace voxscope
