#pragma once

#include <functional>

#include "capture/recorder/resources.hpp"
#include "capture/recorder/watch/watch_step.hpp"

namespace voxscope::capture {

/// The recorder's own work in one context, on a stream that no other waits for. It must be the
/// current context. Everything here throws DriverFailure.
///
/// Its handles belong to the context and go with it, since none may be released while a context is
/// being destroyed.
class Gpu {
 public:
  Gpu();

  /// For all that has been given to a stream. Returns false if that takes longer than the
  /// recorder's patience, as when a kernel waits for the host.
  bool await(CUstream stream, const std::function<void()>& meanwhile);
  /// Whether what it last gave up on is still running.
  bool is_stalled();

  void mark(const LiveMemory& live);
  /// For memory that is allocated in a stream's order. It does not wait.
  static void mark_in(CUstream stream, const Memory& memory);
  /// Hands over all of its bytes, in order, until `take` returns false.
  void read(const LiveMemory& live, const std::function<bool(std::string_view)>& take);

  /// Of the watch's kernel, with enough blocks for an array of that size.
  CUresult launch(WatchStep step, std::uint64_t size, CUstream stream);

  /// Points a module's variable at an empty log for a launch of so many threads.
  void start_trace(CUdeviceptr variable, double threads);
  std::vector<TracedFetch> end_trace(CUdeviceptr variable);

 private:
  void finish();
  void upload(CUdeviceptr address, const void* bytes, std::size_t size);
  void copy_slabs(const LiveMemory& live, bool to_array,
                  const std::function<bool(std::string_view)>& take);

  CUstream stream_ = nullptr;
  CUevent own_event_ = nullptr;
  CUevent awaited_ = nullptr;
  char* staging_ = nullptr;
  CUfunction watch_kernel_ = nullptr;
  CUdeviceptr log_ = 0;
  bool gave_up_ = false;
};

class Gpus {
 public:
  /// That of the current context.
  Gpu& present() { return all_.try_emplace(present_context()).first->second; }
  void forget(CUcontext context) { all_.erase(context); }

 private:
  std::map<CUcontext, Gpu> all_;
};

}  // namespace voxscope::capture
