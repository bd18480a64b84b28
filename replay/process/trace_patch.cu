// The Sanitizer API calls these from inside a kernel, before each instruction of their kind.
#include <sanitizer_patching.h>

#include "replay/trace_log.hpp"

namespace {

using namespace voxscope::replay;

__device__ __forceinline__ std::uint64_t block_index() {
  return (std::uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
__device__ __forceinline__ unsigned thread_index() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ __forceinline__ unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

/// Null for a thread that has no counter.
__device__ __forceinline__ std::uint16_t* barriers_in(const TraceLog& log) {
  const std::uint64_t index = block_index() * block_size() + thread_index();
  return index < log.threads_with_barriers ? log.barriers + index : nullptr;
}

__device__ __forceinline__ void count_write(const TraceLog& log, std::uint64_t address,
                                            unsigned size) {
  const std::uint64_t step = std::uint64_t{1} << log.counted_shift;
  for (std::uint64_t at = (address + step - 1) & ~(step - 1); at < address + size; at += step) {
    if (at >= log.counted_begin && at < log.counted_end)
      atomicAdd(log.write_counts + ((at - log.counted_begin) >> log.counted_shift), 1U);
  }
}

__device__ __forceinline__ bool is_absent(const TraceLog& log, std::uint64_t address) {
  for (unsigned i = 0; i < log.memory_count; ++i) {
    if (address + stray_reach >= log.memories[i].begin &&
        address < log.memories[i].end + stray_reach)
      return false;
  }
  std::uint64_t first = 0;
  for (std::uint64_t end = log.absent_count; first < end;) {
    const std::uint64_t middle = (first + end) / 2;
    if (log.absent[middle].end <= address) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first < log.absent_count && log.absent[first].begin <= address;
}

/// Returns whether the access may take place.
__device__ __forceinline__ bool add(TraceLog& log, const Access& access) {
  if (log.write_counts != nullptr && (access.flags & Access::writes) != 0)
    count_write(log, access.address, access.size);
  const std::uint64_t end = access.address + access.size;
  bool is_inside = false;
  bool is_logged = false;
  for (unsigned i = 0; i < log.memory_count && !is_inside; ++i) {
    TracedMemory& memory = log.memories[i];
    is_inside = access.address >= memory.begin && end <= memory.end;
    if (!is_inside) continue;
    is_logged = end > memory.logged_begin && access.address < memory.logged_end;
    if ((access.flags & Access::reads) != 0 && memory.was_read == 0) memory.was_read = 1;
    if ((access.flags & Access::writes) != 0 && memory.was_written == 0) memory.was_written = 1;
  }
  if (!is_inside) {
    const unsigned long long place = atomicAdd(&log.stray_count, 1ULL);
    const bool must_end = is_absent(log, access.address);
    // Even a full list must say why a warp has ended.
    if (place < most_strays || must_end) {
      log.strays[place < most_strays ? place : most_strays - 1] = access;
      __threadfence_system();
    }
    if (must_end) return false;
  }
  // A barrier over the whole grid works in memory of the driver's, so that is logged too.
  if ((is_inside && !is_logged) ||
      (log.only_thread != any_thread && log.only_thread != access.thread) ||
      *static_cast<volatile unsigned long long*>(&log.logged_count) > most_logged)
    return true;
  const unsigned long long place = atomicAdd(&log.logged_count, 1ULL);
  if (place < most_logged) log.logged[place] = access;
  return true;
}

}  // namespace

extern "C" __device__ __noinline__ SanitizerPatchResult
voxscope_on_access(void* data, std::uint64_t instruction, void* pointer, std::uint32_t size,
                   std::uint32_t flags, const void* detail) {
  static_assert(Access::reads == SANITIZER_MEMORY_DEVICE_FLAG_READ &&
                Access::writes == SANITIZER_MEMORY_DEVICE_FLAG_WRITE);
  if (data == nullptr || (flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) != 0)
    return SANITIZER_PATCH_SUCCESS;
  auto& log = *static_cast<TraceLog*>(data);
  const std::uint16_t* barriers = barriers_in(log);
  Access access{.address = reinterpret_cast<std::uint64_t>(pointer),
                .value = 0,
                .thread = block_index() * numbers_in_a_block + thread_index(),
                .instruction = static_cast<std::uint32_t>(instruction),
                .barriers = barriers != nullptr ? *barriers : many_barriers,
                .size = static_cast<std::uint8_t>(size),
                .flags = static_cast<std::uint8_t>(flags & (Access::reads | Access::writes))};
  const auto* bytes = static_cast<const unsigned char*>(detail);
  // Only an atomic has no value to write.
  if (access.flags == Access::writes && bytes == nullptr) access.flags |= Access::reads;
  if (access.flags != Access::writes) {
    access.value = access.flags == Access::reads && bytes != nullptr
                       ? *static_cast<const std::uint32_t*>(detail)
                       : ~0U;
    return add(log, access) ? SANITIZER_PATCH_SUCCESS : SANITIZER_PATCH_ERROR;
  }
  for (unsigned done = 0; done < size; done += 8, access.address += 8) {
    access.size = static_cast<std::uint8_t>(size < 8 ? size : 8);
    access.value = 0;
    for (unsigned i = 0; i < access.size; ++i)
      access.value |= std::uint64_t{bytes[done + i]} << (8 * i);
    if (!add(log, access)) return SANITIZER_PATCH_ERROR;
  }
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult
voxscope_on_barrier(void* data, std::uint64_t /*instruction*/, std::uint32_t /*barrier*/,
                    std::uint32_t threads, std::uint32_t /*flags*/) {
  if (data == nullptr) return SANITIZER_PATCH_SUCCESS;
  auto& log = *static_cast<TraceLog*>(data);
  if (threads != 0 && threads < block_size()) log.has_other_barriers = 1;
  std::uint16_t* barriers = barriers_in(log);
  if (barriers != nullptr && *barriers != many_barriers) ++*barriers;
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult
voxscope_on_cuda_barrier(void* data, std::uint64_t /*instruction*/, void* /*barrier*/,
                         std::uint32_t /*kind*/, std::uint32_t /*count*/) {
  if (data != nullptr) static_cast<TraceLog*>(data)->has_other_barriers = 1;
  return SANITIZER_PATCH_SUCCESS;
}
