// Values on a GPU. They are copied on the program's own stream, and so in the order of its work.
#pragma once

#include <cstddef>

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
  StagingBuffer(const Context& context, CUdevice device, std::int64_t bytes, SlotHeader& header)
      : context_(context), memory_(device, bytes) {
    file = memory_.file();
    size = memory_.size();
    VOXSCOPE_CHECKED(cuMemHostRegister, &header, values_offset, CU_MEMHOSTREGISTER_DEVICEMAP);
    release_with_context([&header] { VOXSCOPE_DRIVER(cuMemHostUnregister)(&header); });
    VOXSCOPE_CHECKED(cuMemHostGetDevicePointer, &finished_, &header, 0);
    finished_ += offsetof(SlotHeader, finished);
    VOXSCOPE_CHECKED(cuEventCreate, &copied_, CU_EVENT_DISABLE_TIMING);
    release_with_context([this] { VOXSCOPE_DRIVER(cuEventDestroy)(copied_); });
  }
  ~StagingBuffer() override { wait(); }

  void wait() const override {
    if (context_.is_alive()) VOXSCOPE_DRIVER(cuEventSynchronize)(copied_);
  }

  /// `copy(address)` queues it on the stream.
  template <class Copy>
  void fill(CUstream stream, std::uint64_t update, const Copy& copy) {
    // The last copy may be on another stream.
    VOXSCOPE_CHECKED(cuStreamWaitEvent, stream, copied_, 0);
    copy(memory_.address());
    VOXSCOPE_CHECKED(cuStreamWriteValue64, stream, finished_, update, 0);
    VOXSCOPE_CHECKED(cuEventRecord, copied_, stream);
  }

  /// One of `ptx`, which is loaded at the first call.
  CUfunction kernel(const char* ptx, const char* name) {
    if (module_ == nullptr) {
      VOXSCOPE_CHECKED(cuModuleLoadData, &module_, ptx);
      release_with_context([this] { VOXSCOPE_DRIVER(cuModuleUnload)(module_); });
    }
    CUfunction function = nullptr;
    VOXSCOPE_CHECKED(cuModuleGetFunction, &function, module_, name);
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
  CUdeviceptr finished_ = 0;
  CUevent copied_ = nullptr;
  CUmodule module_ = nullptr;
  Cleanup cleanup_;
};

/// Its context is current for as long as it lives.
class GpuArray : public Array {
 public:
  std::unique_ptr<GpuBuffer> make_buffer(SlotHeader& header) const final try {
    return std::make_unique<StagingBuffer>(context_, gpu.device, bytes, header);
  } catch (const DriverError&) {
    return nullptr;
  }

  void queue_copy(GpuBuffer& buffer, std::uint64_t update) const final {
    auto& staging = static_cast<StagingBuffer&>(buffer);
    staging.fill(stream_, update, [&](CUdeviceptr to) { queue_copy_to(to, staging); });
  }

 protected:
  GpuArray(const Context& context, CUstream stream) : context_(context), stream_(stream) {
    context.enter(scope_);
    CUstreamCaptureStatus capturing = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult status = VOXSCOPE_DRIVER(cuStreamIsCapturing)(stream, &capturing);
    if (status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || capturing != CU_STREAM_CAPTURE_STATUS_NONE)
      throw std::runtime_error("an array cannot be shown while a CUDA graph is being captured");
    check(status, "cuStreamIsCapturing");
    VOXSCOPE_CHECKED(cuCtxGetDevice, &gpu.device);
    int mode = 0;
    VOXSCOPE_CHECKED(cuDeviceGetAttribute, &mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, gpu.device);
    // In an exclusive mode the viewer cannot use this GPU.
    if (mode == CU_COMPUTEMODE_DEFAULT) gpu.context_id = context.id + 1;
    if (gpu.device != 0) gpu.uuid = uuid_of(gpu.device);
  }

  virtual void queue_copy_to(CUdeviceptr to, StagingBuffer& staging) const = 0;
  [[nodiscard]] CUstream stream() const { return stream_; }

 private:
  static std::string uuid_of(CUdevice device) {
    CUuuid uuid{};
    VOXSCOPE_CHECKED(cuDeviceGetUuid, &uuid, device);
    std::string text = "GPU";
    for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
      if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
      for (const int shift : {4, 0}) text += "0123456789abcdef"[uuid.bytes[i] >> shift & 15];
    }
    return text;
  }

  Context context_;
  CUstream stream_;
  Cleanup scope_;
};

}  // namespace voxscope::live
