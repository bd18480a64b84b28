// Values behind a pointer, which may be one to GPU memory.
#pragma once

#include "voxscope/show/gpu_array.hpp"
#include "voxscope/show/host_array.hpp"

namespace voxscope::live {

/// Thread i copies the i-th word of the packed array. `steps` has pairs of a length and a stride,
/// fastest first. It is PTX so that a program needs no CUDA compiler.
inline constexpr const char* gather_ptx = R"(
.version 6.0
.target sm_60
.address_size 64
.visible .entry gather(.param .u64 to, .param .u64 from, .param .u64 words, .param .u64 word_size,
                       .param .align 8 .b8 steps[144]) {
  .reg .pred %is_so;
  .reg .u32 %block, %thread;
  .reg .u64 %to, %from, %words, %size, %index, %step, %length, %stride, %rest, %word;
  ld.param.u64 %to, [to];
  ld.param.u64 %from, [from];
  ld.param.u64 %words, [words];
  ld.param.u64 %size, [word_size];
  mov.u32 %block, %ctaid.x;
  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %index, %thread;
  mad.wide.u32 %index, %block, 256, %index;
  setp.ge.u64 %is_so, %index, %words;
  @%is_so ret;
  mad.lo.u64 %to, %index, %size, %to;
  mov.u64 %step, steps;
next_step:
  ld.param.u64 %length, [%step];
  ld.param.u64 %stride, [%step + 8];
  add.u64 %step, %step, 16;
  div.u64 %rest, %index, %length;
  mul.lo.u64 %length, %rest, %length;
  sub.u64 %index, %index, %length;
  mad.lo.u64 %from, %index, %stride, %from;
  mov.u64 %index, %rest;
  setp.ne.u64 %is_so, %index, 0;
  @%is_so bra next_step;
  setp.eq.u64 %is_so, %size, 1;
  @%is_so ld.global.u8 %word, [%from];
  @%is_so st.global.u8 [%to], %word;
  setp.eq.u64 %is_so, %size, 2;
  @%is_so ld.global.u16 %word, [%from];
  @%is_so st.global.u16 [%to], %word;
  setp.eq.u64 %is_so, %size, 4;
  @%is_so ld.global.u32 %word, [%from];
  @%is_so st.global.u32 [%to], %word;
  setp.eq.u64 %is_so, %size, 8;
  @%is_so ld.global.u64 %word, [%from];
  @%is_so st.global.u64 [%to], %word;
  ret;
})";

/// What the driver knows of a pointer.
struct DeviceAllocation {
  unsigned memory_type = 0;
  CUcontext context = nullptr;  ///< Null for memory from a pool.
  int device = 0;
  CUdeviceptr start = 0;
  std::size_t size = 0;

  explicit DeviceAllocation(const void* pointer) {
    if (driver_library() == nullptr) return;
    std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_CONTEXT,
                          CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                          CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, 5> values{&memory_type, static_cast<void*>(&context), &device, &start, &size};
    const CUresult status =
        VOXSCOPE_DRIVER(cuPointerGetAttributes)(attributes.size(), attributes.data(), values.data(),
                                                reinterpret_cast<CUdeviceptr>(pointer));
    // The driver has been loaded, but the program has no GPU or has not used it yet.
    if (status != CUDA_ERROR_NOT_INITIALIZED) check(status, "cuPointerGetAttributes");
  }

  [[nodiscard]] bool is_on_gpu() const { return memory_type == CU_MEMORYTYPE_DEVICE; }
};

class DeviceMemoryArray final : public GpuArray {
 public:
  DeviceMemoryArray(const Strided& values, const DeviceAllocation& allocation, CUstream stream)
      : GpuArray(allocation.context != nullptr ? Context(allocation.context)
                                               : Context::on_device(allocation.device),
                 stream),
        first_(reinterpret_cast<CUdeviceptr>(values.first)),
        runs_(values.plan(*this)) {
    // A copy from beyond it would end the program's own context.
    const auto offset = static_cast<std::int64_t>(first_ - allocation.start);
    const auto [low, high] = runs_.span();
    if (offset + low < 0 || offset + high > static_cast<std::int64_t>(allocation.size))
      throw std::invalid_argument("an array of shape " + shape_text(values.lengths) +
                                  " reaches past its allocation of " +
                                  std::to_string(allocation.size) + " bytes");
  }

  std::uint64_t copy_to_host(char* values) const override {
    const auto [low, high] = runs_.span();
    const auto size = static_cast<std::size_t>(high - low);
    std::vector<char> spanned(runs_.steps.empty() ? 0 : size);
    VOXSCOPE_CHECKED(cuMemcpyDtoHAsync, spanned.empty() ? values : spanned.data(),
                     first_ + static_cast<CUdeviceptr>(low), size, stream());
    VOXSCOPE_CHECKED(cuStreamSynchronize, stream());
    return spanned.empty() ? count_not_finite(values, *this)
                           : gather(runs_, spanned.data() - low, values, *this);
  }

 private:
  void queue_copy_to(StagingBuffer& staging) const override {
    CUdeviceptr to = staging.address();
    if (runs_.steps.empty())
      return VOXSCOPE_CHECKED(cuMemcpyDtoDAsync, to, first_, static_cast<std::size_t>(bytes),
                              stream());
    // The largest word that every address is a multiple of.
    std::int64_t bits = 8 | runs_.size | static_cast<std::int64_t>(first_);
    for (const Runs::Step& step : runs_.steps) bits |= step.stride;
    std::int64_t word_size = bits & -bits;
    std::int64_t words = bytes / word_size;
    std::array<Runs::Step, most_axes + 1> steps{{{runs_.size / word_size, word_size}}};
    std::copy(runs_.steps.begin(), runs_.steps.end(), steps.begin() + 1);
    CUdeviceptr from = first_;
    std::array<void*, 5> arguments{&to, &from, &words, &word_size, &steps};
    VOXSCOPE_CHECKED(cuLaunchKernel, staging.kernel(gather_ptx, "gather"),
                     static_cast<unsigned>((words + 255) / 256), 1, 1, 256, 1, 1, 0, stream(),
                     arguments.data(), nullptr);
  }

  CUdeviceptr first_;
  Runs runs_;
};

/// Managed memory counts as the GPU's.
inline std::unique_ptr<Array> array_anywhere(const Strided& values, CUstream stream) {
  const DeviceAllocation allocation(values.first);
  if (allocation.is_on_gpu())
    return std::make_unique<DeviceMemoryArray>(values, allocation, stream);
  return std::make_unique<HostArray>(values);
}

}  // namespace voxscope::live
