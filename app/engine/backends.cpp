#include "app/engine/backends.hpp"

#include "cpu/cpu_backend.hpp"
#include "volume/error.hpp"

namespace voxscope {

Backends::Backends(BackendChoice choice, const std::function<std::shared_ptr<Backend>()>& start_gpu)
    : choice_(choice),
      cpu_(make_cpu_backend()),
      why_no_gpu_(choice == BackendChoice::cpu ? "--backend cpu" : "CUDA is starting") {
  if (choice == BackendChoice::cpu) return;
  starting_ =
      Task<std::shared_ptr<Backend>>([start_gpu](Progress& /*progress*/) { return start_gpu(); });
}

void Backends::poll() {
  if (starting_.is_done()) wait();
}

void Backends::wait() {
  if (!starting_.is_pending()) return;
  try {
    gpu_ = starting_.take();
    why_no_gpu_.clear();
  } catch (const BackendError& error) {
    why_no_gpu_ = error.what();
    if (demands_gpu()) refuse("CUDA cannot run: {}", why_no_gpu_);
  }
}

void Backends::report(const BackendError& error) {
  if (error.is_sticky && why_no_gpu_.empty()) why_no_gpu_ = error.what();
}

std::string short_device_name(const Backend& backend) {
  constexpr std::string_view maker = "NVIDIA ";
  const std::string name = backend.device();
  return name.starts_with(maker) ? name.substr(maker.size()) : name;
}

}  // namespace voxscope
