// Checked CUDA calls, and owners for CUDA's handles.
#pragma once

#include <cuda_runtime_api.h>

#include "sampling/backend.hpp"

namespace voxscope::cuda {

/// Throws BackendError with CUDA's name for the error and what was being attempted.
void check(cudaError_t status, std::string_view attempt);

/// For destructors, which cannot throw: reports a failure unless the context is gone anyway.
void check_release(cudaError_t status) noexcept;

template <auto Release, class Handle>
void release(Handle handle) noexcept {
  check_release(Release(handle));
}

template <class T, auto Release>
using Handle = Owned<T, release<Release, T*>>;

using Array = Handle<cudaArray, cudaFreeArray>;
using Event = Handle<CUevent_st, cudaEventDestroy>;
using Stream = Handle<CUstream_st, cudaStreamDestroy>;
using PinnedMemory = Handle<void, cudaFreeHost>;
using DeviceMemory = Handle<void, cudaFree>;
using TextureObject =
    OwnedId<cudaTextureObject_t, release<cudaDestroyTextureObject, cudaTextureObject_t>>;

/// Each host thread has its own, so an upload or a copy never holds up the window's slices. The
/// main thread's work goes ahead of the others', even in the middle of a long kernel.
cudaStream_t stream();
void synchronize(std::string_view attempt);
Event make_event();

DeviceMemory allocate(std::size_t bytes);
PinnedMemory allocate_pinned(std::size_t bytes);

/// These two queue their work on stream().
void fill(void* device, int byte, std::size_t bytes);
void copy_to_device(void* device, std::span<const std::byte> bytes);

/// Waits for it.
template <class T>
std::vector<T> copy_from_device(const void* device, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpyAsync(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost, stream()),
        "copying from the GPU");
  synchronize("copying from the GPU");
  return values;
}

/// Times the work that is queued on stream() between start() and stop().
class KernelTimer : Immovable {
 public:
  /// Waits for that work.
  ~KernelTimer();

  void start() const;
  void stop() const;
  /// Waits for that work.
  [[nodiscard]] double milliseconds() const;

 private:
  Event start_ = make_event();
  Event stop_ = make_event();
};

}  // namespace voxscope::cuda
