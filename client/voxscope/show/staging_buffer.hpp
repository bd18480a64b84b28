// A slot's values on the GPU, in the program's own context.
#pragma once

#include <cstddef>
#include <map>

#include "voxscope/show/array.hpp"
#include "voxscope/show/driver.hpp"

namespace voxscope::live {

/// A context, and the number by which it is told from one made after a reset.
struct Context {
  CUcontext handle = nullptr;
  unsigned long long id = 0;

  explicit Context(CUcontext context) : handle(context) {
    VOXSCOPE_CHECKED(cuCtxGetId, handle, &id);
  }

  /// The current one if it is of this device, or of any for -1. Else the runtime's own.
  static Context on_device(CUdevice device) {
    CUcontext context = nullptr;
    CUdevice current = 0;
    VOXSCOPE_CHECKED(cuCtxGetCurrent, &context);
    if (context != nullptr) VOXSCOPE_CHECKED(cuCtxGetDevice, &current);
    if (context != nullptr && (device < 0 || device == current)) return Context(context);
    VOXSCOPE_CHECKED(cuDevicePrimaryCtxRetain, &context, std::max(device, 0));
    // Whoever made the memory keeps it alive.
    Cleanup release;
    release.add([device] { VOXSCOPE_DRIVER(cuDevicePrimaryCtxRelease)(std::max(device, 0)); });
    return Context(context);
  }

  [[nodiscard]] bool is_alive() const {
    unsigned long long present = 0;
    return VOXSCOPE_DRIVER(cuCtxGetId)(handle, &present) == CUDA_SUCCESS && present == id;
  }

  /// Makes it current for as long as `scope` lives.
  void enter(Cleanup& scope) const {
    VOXSCOPE_CHECKED(cuCtxPushCurrent, handle);
    scope.add([] {
      CUcontext left = nullptr;
      VOXSCOPE_DRIVER(cuCtxPopCurrent)(&left);
    });
  }
};

/// The context must be current while it is made and used.
class StagingBuffer final : public GpuBuffer {
 public:
  /// For the check. They follow the values, and are not the viewer's.
  static constexpr std::int64_t spare_bytes = 64;

  StagingBuffer(const Context& context, CUdevice device, std::int64_t bytes, SlotHeader& of_slot)
      : GpuBuffer(of_slot), context_(context), memory_(device, bytes + spare_bytes) {
    file = memory_.file();
    size = memory_.size();
    VOXSCOPE_CHECKED(cuMemHostRegister, &header, values_offset, CU_MEMHOSTREGISTER_DEVICEMAP);
    release_with_context([this] { VOXSCOPE_DRIVER(cuMemHostUnregister)(&header); });
    VOXSCOPE_CHECKED(cuMemHostGetDevicePointer, &header_address_, &header, 0);
    VOXSCOPE_CHECKED(cuEventCreate, &copied_, CU_EVENT_DISABLE_TIMING);
    release_with_context([this] { VOXSCOPE_DRIVER(cuEventDestroy)(copied_); });
  }
  ~StagingBuffer() override { wait(); }

  void wait() const override {
    if (context_.is_alive()) VOXSCOPE_DRIVER(cuEventSynchronize)(copied_);
  }

  [[nodiscard]] CUdeviceptr address() const { return memory_.address(); }
  [[nodiscard]] CUdeviceptr header_address() const { return header_address_; }

  /// Around each use, since the last one may have been on another stream.
  void begin_use(CUstream stream) const { VOXSCOPE_CHECKED(cuStreamWaitEvent, stream, copied_, 0); }
  void end_use(CUstream stream) const { VOXSCOPE_CHECKED(cuEventRecord, copied_, stream); }

  /// One of `ptx`, which is loaded at the first call.
  CUfunction kernel(const char* ptx, const char* name) {
    CUmodule& module = modules_[ptx];
    if (module == nullptr) {
      VOXSCOPE_CHECKED(cuModuleLoadData, &module, ptx);
      release_with_context([module] { VOXSCOPE_DRIVER(cuModuleUnload)(module); });
    }
    CUfunction function = nullptr;
    VOXSCOPE_CHECKED(cuModuleGetFunction, &function, module, name);
    return function;
  }

 private:
  template <class Release>
  void release_with_context(const Release& release) {
    cleanup_.add([this, release] {
      if (!context_.is_alive() ||
          VOXSCOPE_DRIVER(cuCtxPushCurrent)(context_.handle) != CUDA_SUCCESS)
        return;
      release();
      CUcontext left = nullptr;
      VOXSCOPE_DRIVER(cuCtxPopCurrent)(&left);
    });
  }

  Context context_;
  SharedGpuMemory memory_;
  CUdeviceptr header_address_ = 0;
  CUevent copied_ = nullptr;
  std::map<const char*, CUmodule> modules_;  ///< By their PTX.
  Cleanup cleanup_;
};

}  // namespace voxscope::live
