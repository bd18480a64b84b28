#include "cuda/device.hpp"

#include <fmt/format.h>

#include "base/os/system.hpp"

namespace voxscope::cuda {
namespace {

/// Clears the error, and says whether it stays all the same.
bool is_sticky() {
  static_cast<void>(cudaGetLastError());
  return cudaStreamSynchronize(cudaStreamPerThread) != cudaSuccess;
}

Stream make_urgent_stream() {
  int most_urgent = 0;
  check(cudaDeviceGetStreamPriorityRange(nullptr, &most_urgent), "asking for priorities");
  cudaStream_t made = nullptr;
  check(cudaStreamCreateWithPriority(&made, cudaStreamNonBlocking, most_urgent),
        "creating a stream");
  return Stream(made);
}

}  // namespace

void check(cudaError_t status, std::string_view attempt) {
  if (status == cudaSuccess) return;
  throw BackendError(fmt::format("{} while {} ({})", cudaGetErrorName(status), attempt,
                                 cudaGetErrorString(status)),
                     is_sticky());
}

void check_release(cudaError_t status) noexcept {
  if (status == cudaSuccess || is_sticky()) return;
  static_cast<void>(std::fprintf(stderr, "voxscope: %s while releasing a CUDA resource\n",
                                 cudaGetErrorName(status)));
}

cudaStream_t stream() {
  if (!is_main_thread()) return cudaStreamPerThread;
  // Not static, so that it goes before the runtime does when the program ends.
  thread_local const Stream urgent = make_urgent_stream();
  return urgent.get();
}

void synchronize(std::string_view attempt) { check(cudaStreamSynchronize(stream()), attempt); }

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating an event");
  return Event(event);
}

DeviceMemory allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), fmt::format("allocating {} bytes", bytes));
  return DeviceMemory(memory);
}

PinnedMemory allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "pinning memory");
  return PinnedMemory(memory);
}

void fill(void* device, int byte, std::size_t bytes) {
  check(cudaMemsetAsync(device, byte, bytes, stream()), "filling a buffer");
}

void copy_to_device(void* device, std::span<const std::byte> bytes) {
  check(cudaMemcpyAsync(device, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream()),
        "copying to the GPU");
}

KernelTimer::~KernelTimer() { check_release(cudaEventSynchronize(stop_.get())); }

void KernelTimer::start() const {
  check(cudaEventRecord(start_.get(), stream()), "timing a kernel");
}

void KernelTimer::stop() const { check(cudaEventRecord(stop_.get(), stream()), "timing a kernel"); }

double KernelTimer::milliseconds() const {
  check(cudaEventSynchronize(stop_.get()), "running a kernel");
  float elapsed = 0;
  check(cudaEventElapsedTime(&elapsed, start_.get(), stop_.get()), "timing a kernel");
  return elapsed;
}

}  // namespace voxscope::cuda
