// Values on a GPU. They are copied on the program's own stream, and so in the order of its work.
#pragma once

#include "voxscope/show/gpu_check.hpp"

namespace voxscope::live {

/// Its context is current for as long as it lives.
class GpuArray : public Array {
 public:
  std::unique_ptr<GpuBuffer> make_buffer(SlotHeader& header) const final try {
    return std::make_unique<StagingBuffer>(context_, gpu.device, bytes, header);
  } catch (const DriverError&) {
    return nullptr;
  }

  void queue_copy(GpuBuffer& buffer, std::uint64_t update,
                  const std::optional<GpuCheck>& check) const final {
    auto& staging = static_cast<StagingBuffer&>(buffer);
    std::vector<const StagingBuffer*> used{&staging};
    for (const GpuBuffer* keeper : check.value_or(GpuCheck()).keepers) {
      if (keeper != nullptr) used.push_back(static_cast<const StagingBuffer*>(keeper));
    }
    for (const StagingBuffer* it : used) it->begin_use(stream_);
    queue_copy_to(staging);
    if (check) queue_check(*check, *this, staging, update, stream_);
    VOXSCOPE_CHECKED(cuStreamWriteValue64, stream_,
                     staging.header_address() + offsetof(SlotHeader, finished), update, 0);
    for (const StagingBuffer* it : used) it->end_use(stream_);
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

  virtual void queue_copy_to(StagingBuffer& staging) const = 0;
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
