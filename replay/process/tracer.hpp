#pragma once

#include "replay/messages.hpp"
#include "replay/process/driver.hpp"

namespace voxscope::replay {

/// Traces kernels' accesses with NVIDIA's Sanitizer API. A process has one, which it makes before
/// it starts CUDA.
class Tracer : Immovable {
 public:
  explicit Tracer(void* library);

  /// Once there is a context.
  void load_patch() const;
  /// For good. Returns where the functions start.
  std::vector<std::uint32_t> patch(CUmodule module,
                                   const std::vector<std::string>& functions) const;

  /// These two come around the launch of a patched kernel.
  void begin(const Tracing& tracing, std::vector<TracedMemory> memories, double threads);
  Trace end(bool has_faulted);
  void copy_write_counts(std::span<std::byte> out) const;

 private:
  void* library_;
  std::vector<TracedMemory> memories_;
  DeviceBuffer log_;
  DeviceBuffer memories_on_device_;
  DeviceBuffer absent_;
  DeviceBuffer logged_;
  DeviceBuffer barriers_;
  DeviceBuffer write_counts_;
  Owned<Access, cuMemFreeHost> strays_;
  bool is_tracing_ = false;
};

}  // namespace voxscope::replay
