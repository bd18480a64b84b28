#include "engine/backends.hpp"

#include "base/error.hpp"
#include "cpu/cpu_backend.hpp"

namespace voxscope {

void GpuHealth::report(const BackendError& error) {
  const std::scoped_lock lock(mutex_);
  if (error.is_sticky && failure_.empty()) failure_ = error.what();
}

std::string GpuHealth::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

Backends::Backends(BackendChoice choice, Scheduler& scheduler, const StartGpu& start_gpu)
    : choice_(choice),
      cpu_(make_cpu_backend()),
      why_not_started_(choice == BackendChoice::cpu ? "--backend cpu" : "CUDA is starting") {
  if (choice != BackendChoice::cpu)
    starting_ = scheduler.start(Priority::loading,
                                [start_gpu](Progress& /*progress*/) { return start_gpu(); });
}

void Backends::poll() {
  if (starting_.is_done()) wait();
}

void Backends::wait() {
  if (!starting_.is_pending()) return;
  try {
    gpu_ = starting_.take();
  } catch (const BackendError& error) {
    why_not_started_ = error.what();
    if (demands_gpu()) refuse("CUDA cannot run: {}", why_not_started_);
  }
}

void Backends::expect_work() {
  try {
    best().expect_work();
  } catch (const BackendError& error) {
    health_->report(error);
  }
}

std::string short_device_name(const Backend& backend) {
  constexpr std::string_view maker = "NVIDIA ";
  const std::string name = backend.device();
  return name.starts_with(maker) ? name.substr(maker.size()) : name;
}

}  // namespace voxscope
