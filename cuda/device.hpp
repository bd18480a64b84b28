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
using SurfaceObject =
    OwnedId<cudaSurfaceObject_t, release<cudaDestroySurfaceObject, cudaSurfaceObject_t>>;

/// Each host thread has its own, so an upload or a copy never holds up the window's slices.
cudaStream_t stream();
void synchronize(std::string_view attempt);
Event make_event();
cudaResourceDesc resource_of(cudaArray_t array);
Array allocate_array(const Int3& dims, TexelType type);
TextureObject make_texture_object(cudaArray_t array, const Descriptor& descriptor);

/// Device memory that only grows, so that a frame allocates nothing.
class Buffer {
 public:
  template <class T>
  T* room_for(std::size_t count) {
    reserve(count * sizeof(T));
    return static_cast<T*>(memory_.get());
  }

  template <class T>
  T* zeroed(std::size_t count) {
    T* values = room_for<T>(count);
    check(cudaMemsetAsync(values, 0, count * sizeof(T), stream()), "clearing a buffer");
    return values;
  }

  template <class T>
  const T* copy_of(std::span<const T> values) {
    T* copy = room_for<T>(values.size());
    check(
        cudaMemcpyAsync(copy, values.data(), values.size_bytes(), cudaMemcpyHostToDevice, stream()),
        "copying to the GPU");
    return copy;
  }

  template <class T>
  void download(std::span<T> values) const {
    check(cudaMemcpyAsync(values.data(), memory_.get(), values.size_bytes(), cudaMemcpyDeviceToHost,
                          stream()),
          "copying from the GPU");
    synchronize("copying from the GPU");
  }

 private:
  void reserve(std::size_t bytes);

  DeviceMemory memory_;
  std::size_t capacity_ = 0;
};

/// Times the work that is queued on stream() between start() and stop().
class KernelTimer {
 public:
  void start() const;
  void stop() const;
  /// Waits for that work.
  [[nodiscard]] double milliseconds() const;

 private:
  Event start_ = make_event();
  Event stop_ = make_event();
};

}  // namespace voxscope::cuda
