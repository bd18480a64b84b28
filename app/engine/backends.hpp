// The one place that picks a back end.
#pragma once

#include "app/engine/task.hpp"
#include "cuda/cuda_backend.hpp"

namespace voxscope {

enum class BackendChoice : std::uint8_t { automatic, cuda, cpu };
constexpr auto enum_names(BackendChoice /*tag*/) { return name_list("auto", "cuda", "cpu"); }

/// The CPU is there at once. CUDA starts in the background, and may never come, or go.
class Backends {
 public:
  explicit Backends(BackendChoice choice,
                    const std::function<std::shared_ptr<Backend>()>& start_gpu = make_cuda_backend);

  /// These two throw InputError if CUDA was demanded and did not start.
  void poll();
  void wait();

  [[nodiscard]] bool is_starting() const { return starting_.is_pending(); }
  [[nodiscard]] bool demands_gpu() const { return choice_ == BackendChoice::cuda; }
  [[nodiscard]] Backend& cpu() const { return *cpu_; }
  /// Null unless it can be used.
  [[nodiscard]] std::shared_ptr<Backend> gpu() const {
    return why_no_gpu_.empty() ? gpu_ : nullptr;
  }
  [[nodiscard]] Backend& best() const { return gpu() ? *gpu_ : *cpu_; }
  [[nodiscard]] const std::string& why_no_gpu() const { return why_no_gpu_; }

  /// After a sticky error, gpu() is null for good.
  void report(const BackendError& error);

 private:
  BackendChoice choice_;
  std::shared_ptr<Backend> cpu_;
  std::shared_ptr<Backend> gpu_;
  std::string why_no_gpu_;
  Task<std::shared_ptr<Backend>> starting_;
};

/// "NVIDIA H100 80GB HBM3" without its maker.
std::string short_device_name(const Backend& backend);

}  // namespace voxscope
