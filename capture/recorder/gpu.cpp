#include "capture/recorder/gpu.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "base/embedded_file.hpp"
#include "capture/reading/boxes.hpp"
#include "capture/reading/fetch_log.hpp"

namespace voxscope {
std::span<const EmbeddedFile> embedded_in_recorder();
}

namespace voxscope::capture {
namespace {

using namespace std::chrono_literals;
using voxscope_trace::Log;

// The longest row of any array is half of this.
constexpr std::int64_t staging_size = 4 << 20;
constexpr std::size_t header_room = sizeof(WatchHeader) + sizeof(WatchedArray);
static_assert(sizeof(Log) <= staging_size);

/// It polls, so that it can give up.
bool ends_within(CUevent event, std::chrono::seconds patience,
                 const std::function<void()>& meanwhile) {
  const auto start = std::chrono::steady_clock::now();
  CUresult result = CUDA_SUCCESS;
  while ((result = cuEventQuery(event)) == CUDA_ERROR_NOT_READY) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > patience) return false;
    meanwhile();
    if (waited > 1ms) std::this_thread::sleep_for(100us);
  }
  check(result);
  return true;
}

}  // namespace

Gpu::Gpu() {
  check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
  check(cuEventCreate(&own_event_, CU_EVENT_DISABLE_TIMING));
  check(cuEventCreate(&awaited_, CU_EVENT_DISABLE_TIMING));
  check(cuMemHostAlloc(reinterpret_cast<void**>(&staging_), staging_size + header_room, 0));
}

CUresult Gpu::launch(WatchStep step, std::uint64_t size, CUstream stream) {
  constexpr std::uint64_t bytes_for_each_block = 16 << 10;
  constexpr std::uint64_t most_blocks = 1024;
  if (watch_kernel_ == nullptr) {
    // A copy is aligned, as the driver needs.
    const std::string code(content_of(embedded_in_recorder(), "watch_kernel.fatbin"));
    CUmodule module = nullptr;
    check(cuModuleLoadData(&module, code.data()));
    check(cuModuleGetFunction(&watch_kernel_, module, "voxscope_watch"));
  }
  const auto blocks = static_cast<unsigned>(std::min(size / bytes_for_each_block + 1, most_blocks));
  void* argument = &step;
  return cuLaunchKernel(watch_kernel_, blocks, 1, 1, watch_block_size, 1, 1, 0, stream, &argument,
                        nullptr);
}

bool Gpu::await(CUstream stream, const std::function<void()>& meanwhile) {
  check(cuEventRecord(awaited_, stream));
  gave_up_ = !ends_within(awaited_, 2s, meanwhile);
  return !gave_up_;
}

bool Gpu::is_stalled() {
  gave_up_ = gave_up_ && cuEventQuery(awaited_) == CUDA_ERROR_NOT_READY;
  return gave_up_;
}

void Gpu::finish() {
  check(cuEventRecord(own_event_, stream_));
  if (ends_within(own_event_, 60s, [] {})) return;
  // Its stream is left alone until that work has ended.
  check(cuEventRecord(awaited_, stream_));
  gave_up_ = true;
  throw DriverFailure{CUDA_ERROR_TIMEOUT};
}

void Gpu::mark_in(CUstream stream, const Memory& memory) {
  const std::int64_t words = memory.size / 4;
  if (words > 0)
    check(cuMemsetD32Async(memory.address, marker, static_cast<std::size_t>(words), stream));
  for (std::int64_t at = words * 4; at < memory.size; ++at) {
    check(cuMemsetD8Async(memory.address + static_cast<std::uint64_t>(at),
                          static_cast<unsigned char>(marker_byte(at)), 1, stream));
  }
}

void Gpu::mark(const LiveMemory& live) {
  if (live.memory.kind == MemoryKind::array) {
    std::fill_n(reinterpret_cast<std::uint32_t*>(staging_),
                std::min(live.memory.size + 8, staging_size) / 4, marker);
    return copy_slabs(live, true, [](std::string_view /*slab*/) { return true; });
  }
  mark_in(stream_, live.memory);
  finish();
}

void Gpu::copy_slabs(const LiveMemory& live, bool to_array,
                     const std::function<bool(std::string_view)>& take) {
  const auto size = [](std::int64_t count) { return static_cast<std::size_t>(count); };
  for (std::size_t level = 0; level < live.arrays.size(); ++level) {
    const ByteBox box = level_box(live.memory, static_cast<std::int64_t>(level));
    const std::int64_t room = staging_size - 4;
    const std::int64_t rows = std::min(box.extent[1], room / box.pitch);
    const std::int64_t slices = std::max<std::int64_t>(room / box.slice_pitch, 1);
    for (std::int64_t z = 0; z < box.extent[2]; z += slices) {
      for (std::int64_t y = 0; y < box.extent[1]; y += rows) {
        CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST,
                           .dstMemoryType = CU_MEMORYTYPE_HOST,
                           .WidthInBytes = size(box.pitch),
                           .Height = size(std::min(rows, box.extent[1] - y)),
                           .Depth = size(std::min(slices, box.extent[2] - z))};
        copy.srcPitch = copy.dstPitch = copy.WidthInBytes;
        copy.srcHeight = copy.dstHeight = copy.Height;
        copy.srcArray = copy.dstArray = live.arrays[level];
        // The marker runs on from slab to slab.
        copy.srcHost = staging_ + (box.offset + y * box.pitch + z * box.slice_pitch) % 4;
        copy.dstHost = staging_;
        (to_array ? copy.dstMemoryType : copy.srcMemoryType) = CU_MEMORYTYPE_ARRAY;
        (to_array ? copy.dstY : copy.srcY) = size(y);
        (to_array ? copy.dstZ : copy.srcZ) = size(z);
        check(cuMemcpy3DAsync(&copy, stream_));
        finish();
        if (!take({staging_, copy.WidthInBytes * copy.Height * copy.Depth})) return;
      }
    }
  }
}

void Gpu::read(const LiveMemory& live, const std::function<bool(std::string_view)>& take) {
  if (live.memory.kind == MemoryKind::array) return copy_slabs(live, false, take);
  for (std::int64_t at = 0; at < live.memory.size; at += staging_size) {
    const auto size = static_cast<std::size_t>(std::min(staging_size, live.memory.size - at));
    const WatchedArray part{.live = live.memory.address + static_cast<std::uint64_t>(at),
                            .before = reinterpret_cast<CUdeviceptr>(staging_),
                            .size = size};
    auto* header = reinterpret_cast<WatchHeader*>(staging_ + staging_size);
    check(live.is_of_graph ? launch({.preparation = {header, 0, 1, {part}}}, size, stream_)
                           : cuMemcpyAsync(part.before, part.live, size, stream_));
    finish();
    if (!take({staging_, size})) return;
  }
}

void Gpu::upload(CUdeviceptr address, const void* bytes, std::size_t size) {
  std::memcpy(staging_, bytes, size);
  check(cuMemcpyHtoDAsync(address, staging_, size, stream_));
  finish();
}

void Gpu::start_trace(CUdeviceptr variable, double threads) {
  if (log_ == 0) check(cuMemAlloc(&log_, sizeof(Log)));
  const std::array<std::uint64_t, 2> head{
      static_cast<std::uint64_t>(std::clamp(std::ceil(threads / Log::capacity), 1.0, 0x1p40)), 0};
  static_assert(sizeof head == offsetof(Log, fetches));
  upload(log_, head.data(), sizeof head);
  upload(variable, &log_, sizeof log_);
}

std::vector<TracedFetch> Gpu::end_trace(CUdeviceptr variable) {
  const CUdeviceptr none = 0;
  upload(variable, &none, sizeof none);
  check(cuMemcpyDtoHAsync(staging_, log_, sizeof(Log), stream_));
  finish();
  return fetches_in(*reinterpret_cast<const Log*>(staging_));
}

}  // namespace voxscope::capture
