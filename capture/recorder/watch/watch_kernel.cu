// Looks for NaN and infinity after one launch, and copies the memory of the next.
#include "capture/recorder/watch/watch_step.hpp"

namespace voxscope::capture {
namespace {

constexpr std::uint64_t most_nanoseconds_held = 500'000'000;

template <class T>
__device__ T* at(std::uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

struct Threads {
  std::uint64_t own;
  std::uint64_t count;
};

/// `to` is aligned.
__device__ void copy(std::uint64_t to, const WatchedArray& array, const Threads& threads) {
  if (to == 0 || array.live == array.after) return;
  const std::uint64_t whole = array.live % 16 == 0 ? array.size / 16 : 0;
#pragma unroll 4
  for (std::uint64_t i = threads.own; i < whole; i += threads.count)
    at<uint4>(to)[i] = at<uint4>(array.live)[i];
  for (std::uint64_t i = 16 * whole + threads.own; i < array.size; i += threads.count)
    at<char>(to)[i] = at<char>(array.live)[i];
}

__device__ std::uint64_t partial_word(std::uint64_t address, std::uint64_t size) {
  std::uint64_t word = 0;
  for (unsigned i = 0; i < 8 && i < size; ++i)
    word |= std::uint64_t{at<unsigned char>(address)[i]} << 8 * i;
  return word;
}

/// The earlier content is read only where there is something to count.
__device__ void tally(const WatchedArray& array, const Threads& threads, Tallies& tallies) {
  const FloatFormat format = float_format(array.numbers);
  const std::uint64_t whole = array.live % 16 == 0 ? array.checked_size / 16 : 0;
  for (std::uint64_t i = threads.own; i < whole; i += threads.count) {
    const ulonglong2 after = at<ulonglong2>(array.live)[i];
    if (!format.has_nonfinite(after.x) && !format.has_nonfinite(after.y)) continue;
    const ulonglong2 before = at<ulonglong2>(array.before)[i];
    tallies.add(array.numbers, before.x, after.x);
    tallies.add(array.numbers, before.y, after.y);
  }
  for (std::uint64_t i = 16 * whole + 8 * threads.own; i < array.checked_size;
       i += 8 * threads.count) {
    const std::uint64_t left = array.checked_size - i;
    tallies.add(array.numbers, partial_word(array.before + i, left),
                partial_word(array.live + i, left));
  }
}

__device__ void add_to(Tally& sum, const Tally& own) {
  if (own.all > 0) atomicAdd(&sum.all, own.all);
  if (own.written > 0) atomicAdd(&sum.written, own.written);
}

__device__ Tally total(const volatile Tally& sum) { return {sum.written, sum.all}; }

__device__ std::uint64_t nanoseconds() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// A NaN often ends in a failed assert, after which nothing can be read. So the stream waits.
__device__ void wait_until_read(volatile WatchMailbox& mailbox, std::uint64_t number) {
  for (const std::uint64_t start = nanoseconds();
       mailbox.last_read < number && mailbox.is_host_away == 0;)
    if (nanoseconds() - start > most_nanoseconds_held) mailbox.is_host_away = 1;
}

__device__ void check(const WatchStep::Check& launch, const Threads& threads) {
  WatchHeader& header = *launch.header;
  const auto* arrays = reinterpret_cast<const WatchedArray*>(&header + 1);
  Tallies own;
  for (std::uint64_t i = 0; i < launch.count; ++i) tally(WatchedArray(arrays[i]), threads, own);
  add_to(header.tallies.nans, own.nans);
  add_to(header.tallies.infinities, own.infinities);
  __threadfence();
  __syncthreads();
  const bool is_last =
      threadIdx.x == 0 &&
      atomicAdd(reinterpret_cast<unsigned long long*>(&header.finished_blocks), 1) == gridDim.x - 1;
  if (__syncthreads_or(is_last ? 1 : 0) == 0) return;

  __threadfence();
  const Tallies all{total(header.tallies.nans), total(header.tallies.infinities)};
  const bool has_new_nans = launch.nans.is_news(all.nans);
  const bool has_news = has_new_nans || launch.infinities.is_news(all.infinities);
  for (std::uint64_t i = 0; has_news && i < launch.count; ++i)
    copy(arrays[i].after, WatchedArray(arrays[i]), {threadIdx.x, blockDim.x});
  if (has_news) __threadfence_system();
  __syncthreads();
  if (threadIdx.x != 0) return;
  WatchMailbox::Answer& answer = launch.mailbox->answers[launch.number % most_unanswered];
  if (has_news) {
    answer.tallies = all;
    answer.has_news = 1;
    __threadfence_system();
  }
  *static_cast<volatile std::uint64_t*>(&answer.number) = launch.number;
  if (has_new_nans) wait_until_read(*launch.mailbox, launch.number);
}

__device__ void prepare(const WatchStep::Preparation& launch, const Threads& threads) {
  if (threads.own == 0) *launch.header = {};
  for (std::uint32_t i = 0; i < launch.count; ++i) {
    const WatchedArray array = launch.arrays[i];
    if (threads.own == 0)
      reinterpret_cast<WatchedArray*>(launch.header + 1)[launch.first + i] = array;
    copy(array.before, array, threads);
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(watch_block_size) voxscope_watch(WatchStep step) {
  const Threads threads{std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x,
                        std::uint64_t{gridDim.x} * blockDim.x};
  if (step.preparation.header != nullptr) prepare(step.preparation, threads);
  if (step.check.header != nullptr) check(step.check, threads);
}

}  // namespace voxscope::capture
