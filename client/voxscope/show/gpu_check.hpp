// The kernels of a GpuCheck. They are PTX so that a program needs no CUDA compiler.
#pragma once

#include "voxscope/show/not_finite.hpp"
#include "voxscope/show/staging_buffer.hpp"

namespace voxscope::live {

/// At the end of a buffer on the GPU.
struct CheckState {
  std::uint64_t count;
  std::uint64_t first_bad;
  std::uint64_t count_before;
  std::uint64_t had_some_before;
};

/// What a keeper's header gets from the header of the update's own slot.
struct HeaderCopy {
  Description description;
  Stamp stamp;
};

// The PTX has these numbers.
static_assert(sizeof(HeaderCopy) == 384 && offsetof(SlotHeader, description) == 16 &&
              offsetof(SlotHeader, stamp) + offsetof(Stamp, first_bad) == 376 &&
              offsetof(SlotHeader, stamp) + offsetof(Stamp, had_some_before) == 393 &&
              offsetof(SlotHeader, not_finite) == 408);

/// `count_and_keep` takes 16 bytes at a time: 1 more than a full exponent carries into the sign.
/// `judge` is for one thread. After the first bad update, both only pass on the verdict.
inline constexpr const char* check_ptx = R"(
.version 6.0
.target sm_60
.address_size 64
.visible .entry count_and_keep(.param .u64 state, .param .u64 values, .param .u64 keeper,
                               .param .u64 bytes, .param .u64 exponents) {
  .reg .pred %is_so, %keeps;
  .reg .u32 %block, %blocks, %thread, %found;
  .reg .u64 %state, %values, %keeper, %bytes, %exponents, %ones, %signs, %at, %stride, %address;
  .reg .u64 %first_bad, %count, %a, %b;
  ld.param.u64 %state, [state];
  ld.global.u64 %first_bad, [%state + 8];
  setp.ne.u64 %is_so, %first_bad, 0;
  @%is_so ret;
  ld.param.u64 %values, [values];
  ld.param.u64 %keeper, [keeper];
  ld.param.u64 %bytes, [bytes];
  ld.param.u64 %exponents, [exponents];
  setp.ne.u64 %keeps, %keeper, 0;
  shl.b64 %signs, %exponents, 1;
  xor.b64 %a, %signs, %exponents;
  and.b64 %ones, %a, %exponents;
  and.b64 %signs, %a, %signs;
  mov.u32 %block, %ctaid.x;
  mov.u32 %blocks, %nctaid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %thread, %block, 256, %thread;
  mul.wide.u32 %at, %thread, 16;
  mul.wide.u32 %stride, %blocks, 4096;
  mov.u64 %count, 0;
next_words:
  setp.ge.u64 %is_so, %at, %bytes;
  @%is_so bra counted;
  add.u64 %address, %values, %at;
  ld.global.v2.u64 {%a, %b}, [%address];
  add.u64 %address, %keeper, %at;
  @%keeps st.global.v2.u64 [%address], {%a, %b};
  and.b64 %a, %a, %exponents;
  and.b64 %b, %b, %exponents;
  add.u64 %a, %a, %ones;
  add.u64 %b, %b, %ones;
  and.b64 %a, %a, %signs;
  and.b64 %b, %b, %signs;
  shr.u64 %b, %b, 1;
  or.b64 %a, %a, %b;
  popc.b64 %found, %a;
  mad.wide.u32 %count, %found, 1, %count;
  add.u64 %at, %at, %stride;
  bra next_words;
counted:
  setp.ne.u64 %is_so, %count, 0;
  @%is_so red.global.add.u64 [%state], %count;
  ret;
}
.visible .entry judge(.param .u64 state, .param .u64 update, .param .u64 header,
                      .param .u64 keeper, .param .u64 other_keeper,
                      .param .align 8 .b8 header_copy[384]) {
  .reg .pred %is_so, %is_bad;
  .reg .u64 %state, %update, %header, %keeper, %other, %count, %first_bad, %before, %had_some;
  .reg .u64 %from, %to, %end, %word;
  ld.param.u64 %state, [state];
  ld.param.u64 %update, [update];
  ld.param.u64 %header, [header];
  ld.param.u64 %keeper, [keeper];
  ld.param.u64 %other, [other_keeper];
  ld.global.v2.u64 {%count, %first_bad}, [%state];
  ld.global.v2.u64 {%before, %had_some}, [%state + 16];
  setp.ne.u64 %is_so, %first_bad, 0;
  @%is_so bra pass_on;
  setp.gt.u64 %is_bad, %count, %before;
  selp.u64 %first_bad, %update, 0, %is_bad;
  setp.ne.and.u64 %is_so, %before, 0, %is_bad;
  selp.u64 %had_some, 1, 0, %is_so;
  mov.u64 %word, 0;
  st.global.v2.u64 [%state], {%word, %first_bad};
  st.global.v2.u64 [%state + 16], {%count, %had_some};
  st.global.u64 [%header + 408], %count;
  setp.eq.u64 %is_so, %keeper, 0;
  @%is_so bra pass_on;
  mov.u64 %from, header_copy;
  add.u64 %to, %keeper, 16;
  add.u64 %end, %to, 384;
next_word:
  ld.param.u64 %word, [%from];
  st.global.u64 [%to], %word;
  add.u64 %from, %from, 8;
  add.u64 %to, %to, 8;
  setp.ne.u64 %is_so, %to, %end;
  @%is_so bra next_word;
  st.global.u64 [%keeper + 376], %first_bad;
  st.global.u8 [%keeper + 393], %had_some;
  st.global.u64 [%keeper + 408], %count;
  st.global.u64 [%keeper + 8], %update;
  @!%is_bad bra pass_on;
  membar.sys;
  ld.volatile.global.u64 %word, [%other + 8];
  shl.b64 %word, %word, 1;
  st.volatile.global.u64 [%other], %word;
  shl.b64 %word, %update, 1;
  st.volatile.global.u64 [%keeper], %word;
pass_on:
  st.global.u64 [%header + 376], %first_bad;
  st.global.u8 [%header + 393], %had_some;
  ret;
})";

/// Of the copy in `staging`, whose header has been written.
inline void queue_check(const GpuCheck& check, const Array& array, StagingBuffer& staging,
                        std::uint64_t update, CUstream stream) {
  const auto keeper_at = [&](std::uint64_t i) {
    return static_cast<StagingBuffer*>(check.keepers.at(i % 2));
  };
  const bool keeps = keeper_at(0) != nullptr;
  StagingBuffer& owner = keeps ? *keeper_at(0) : staging;
  CUdeviceptr state = owner.address() + static_cast<CUdeviceptr>(owner.size) - sizeof(CheckState);
  if (check.count_before) {
    VOXSCOPE_CHECKED(cuMemsetD8Async, state, 0, sizeof(CheckState), stream);
    VOXSCOPE_CHECKED(cuStreamWriteValue64, stream, state + offsetof(CheckState, count_before),
                     *check.count_before, 0);
  }
  CUdeviceptr values = staging.address();
  auto bytes = static_cast<std::size_t>(array.bytes);
  if (bytes % 16 != 0) VOXSCOPE_CHECKED(cuMemsetD8Async, values + bytes, 0, 16, stream);
  const auto launch = [&](const char* name, std::size_t blocks, unsigned threads, auto... given) {
    std::array<void*, sizeof...(given)> arguments{&given...};
    VOXSCOPE_CHECKED(cuLaunchKernel, owner.kernel(check_ptx, name), static_cast<unsigned>(blocks),
                     1, 1, threads, 1, 1, 0, stream, arguments.data(), nullptr);
  };
  constexpr CUdeviceptr none = 0;
  launch("count_and_keep", std::min<std::size_t>(bytes / 4096 + 1, 2048), 256, state, values,
         keeps ? keeper_at(update)->address() : none, bytes, exponent_bits(array.description.type));
  launch("judge", 1, 1, state, update, staging.header_address(),
         keeps ? keeper_at(update)->header_address() : none,
         keeps ? keeper_at(update + 1)->header_address() : none,
         HeaderCopy{array.description, staging.header.stamp});
}

}  // namespace voxscope::live
