#include "capture/recorder/watch/watch_ring.hpp"

#include <atomic>
#include <thread>

#include "capture/reading/boxes.hpp"

namespace voxscope::capture {
namespace {

using namespace std::chrono_literals;

constexpr auto long_patience = 20s;
constexpr std::uint64_t least_ring_size = 64 << 20;

constexpr std::uint64_t aligned(std::uint64_t size) { return (size + 255) / 256 * 256; }

std::uint64_t free_bytes() {
  std::size_t free = 0;
  std::size_t all = 0;
  check(cuMemGetInfo(&free, &all));
  return free;
}

WatchHeader* header_at(CUdeviceptr address) {
  return reinterpret_cast<WatchHeader*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Gives the arrays their images, from `start` on. Returns the end.
std::uint64_t lay_out(std::span<WatchedArray> arrays, std::uint64_t start) {
  std::uint64_t next = start + aligned(sizeof(WatchHeader) + arrays.size_bytes());
  for (WatchedArray& array : arrays) {
    if (array.before != 0) array.before = std::exchange(next, next + aligned(array.size));
    array.after = std::exchange(next, next + aligned(array.size));
  }
  return next;
}

}  // namespace

WatchRing::WatchRing(Gpu& gpu, OnNews on_news)
    : context_(present_context()), gpu_(&gpu), on_news_(std::move(on_news)) {
  // So that a GPU for which there is no code shows at once.
  check(cuStreamCreate(&idle_stream_, CU_STREAM_NON_BLOCKING));
  check(gpu.launch({}, 0, idle_stream_));
  check(cuStreamSynchronize(idle_stream_));
  check(cuMemHostAlloc(reinterpret_cast<void**>(&mailbox_), sizeof *mailbox_, 0));
  *mailbox_ = {};
}

std::optional<std::uint64_t> WatchRing::free_place(std::uint64_t size) const {
  if (size > size_ || entries_.size() == most_unanswered) return std::nullopt;
  if (entries_.empty()) return 0;
  const std::uint64_t tail = entries_.front().begin;
  const std::uint64_t head = entries_.back().end;
  if (head + size <= (head > tail ? size_ : tail)) return head;
  return head > tail && size <= tail ? std::optional<std::uint64_t>(0) : std::nullopt;
}

void WatchRing::release() {
  if (ring_ != 0) check(cuMemFree(std::exchange(ring_, 0)));
  size_ = 0;
}

/// With room for three such launches, the GPU need not wait for the host.
void WatchRing::grow(std::uint64_t size) {
  const std::uint64_t wanted = std::min(
      {std::max(std::bit_ceil(3 * size), least_ring_size), most_bytes, (free_bytes() + size_) / 2});
  if (wanted < 3 * size) refused_size_ = size;
  if (wanted < std::max(size, size_ + 1) || !wait_for_all(long_patience)) return;
  release();
  if (cuMemAlloc(&ring_, wanted) == CUDA_SUCCESS) size_ = wanted;
}

void WatchRing::make_room(std::size_t bytes) {
  // Asking takes longer than a small allocation from a pool.
  if (size_ == 0 || (size_ <= least_ring_size && bytes < least_ring_size)) return;
  const ContextScope scope(context_);
  if (free_bytes() < bytes + least_ring_size && wait_for_all(long_patience)) release();
  refused_size_ = ~std::uint64_t{0};
}

std::optional<std::uint64_t> WatchRing::place_for(std::uint64_t size) {
  if (3 * size > size_ && size < refused_size_) grow(size);
  if (size > size_ && size <= most_bytes && 2 * size < free_bytes() + size_) grow(size);
  while (size <= size_ && !free_place(size) && wait_for_oldest(long_patience)) continue;
  return free_place(size);
}

void WatchRing::copy_texels(const WatchedLaunch& launch, bool is_before) {
  for (const auto& [index, live] : launch.texels) {
    const WatchedArray& array = launch.arrays[index];
    if (!is_before && array.before == 0) continue;
    for (std::size_t level = 0; level < live.arrays.size(); ++level) {
      const ByteBox box = level_box(live.memory, static_cast<std::int64_t>(level));
      const auto size = [&](std::size_t axis) {
        return static_cast<std::size_t>(box.extent[axis]);
      };
      const CUDA_MEMCPY3D copy{
          .srcMemoryType = CU_MEMORYTYPE_ARRAY,
          .srcArray = live.arrays[level],
          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
          .dstDevice = (is_before && array.before != 0 ? array.before : array.after) +
                       static_cast<std::uint64_t>(box.offset),
          .dstPitch = size(0),
          .dstHeight = size(1),
          .WidthInBytes = size(0),
          .Height = size(1),
          .Depth = size(2)};
      check(cuMemcpy3DAsync(&copy, launch.stream));
    }
  }
}

void WatchRing::launch_step(CUstream stream, WatchStep::Preparation preparation) {
  WatchStep step{.preparation = preparation};
  std::uint64_t largest = 0;
  for (const WatchedArray& array : std::span(preparation.arrays).first(preparation.count))
    largest = std::max(largest, array.before != 0 ? array.size : 0);
  if (unchecked_ != 0) {
    Entry& last = entry(std::exchange(unchecked_, 0));
    last.is_checked = true;
    step.check = {header_at(ring_ + last.begin), mailbox_,         last.number,
                  last.launch.arrays.size(),     last.launch.nans, last.launch.infinities};
    for (const WatchedArray& array : last.launch.arrays)
      largest = std::max(largest, array.checked_size);
  }
  const CUresult result = gpu_->launch(step, largest, stream);
  if (result != CUDA_SUCCESS && step.check.header != nullptr)
    mailbox_->answers[step.check.number % most_unanswered].number = step.check.number;
  check(result);
}

/// If two streams wrote one memory at once, each launch would seem to have made the other's NaN.
void WatchRing::wait_for_sharers(const WatchedLaunch& launch) {
  const auto shares = [&](const Entry& other) {
    return other.launch.stream != launch.stream &&
           std::ranges::any_of(other.launch.arrays, [&](const WatchedArray& theirs) {
             return theirs.checked_size > 0 &&
                    std::ranges::any_of(launch.arrays, [&](const WatchedArray& own) {
                      return own.checked_size > 0 && own.live == theirs.live;
                    });
           });
  };
  // Kernels that wait for each other must be left to overlap.
  if (may_wait_for_sharers_ && std::ranges::any_of(entries_, shares))
    may_wait_for_sharers_ = wait_for_all(2s);
}

std::uint64_t WatchRing::begin(WatchedLaunch launch) {
  wait_for_sharers(launch);
  if (unchecked_ != 0 && entry(unchecked_).launch.stream != launch.stream) check_last();
  const std::uint64_t size = lay_out(launch.arrays, 0);
  const std::optional<std::uint64_t> place = place_for(size);
  if (!place) {
    check_last();
    return 0;
  }
  lay_out(launch.arrays, ring_ + *place);
  for (const WatchedLaunch::Texels& it : launch.texels)
    launch.arrays[it.index].live = launch.arrays[it.index].after;
  for (std::size_t first = 0; first < launch.arrays.size();) {
    WatchStep::Preparation step{header_at(ring_ + *place), static_cast<std::uint32_t>(first)};
    while (step.count < step.arrays.size() && first < launch.arrays.size())
      step.arrays[step.count++] = launch.arrays[first++];
    launch_step(launch.stream, step);
  }
  copy_texels(launch, true);
  entries_.push_back({std::move(launch), ++last_number_, *place, *place + size});
  return last_number_;
}

void WatchRing::end(std::uint64_t number, Event event) {
  check_last();
  WatchedLaunch& launch = entry(number).launch;
  launch.event = std::move(event);
  unchecked_ = number;
  copy_texels(launch, false);
  // No other thread could reach that stream.
  if (launch.stream == CU_STREAM_PER_THREAD) check_last();
}

void WatchRing::check_last() {
  if (unchecked_ == 0) return;
  const ContextScope scope(context_);
  launch_step(entry(unchecked_).launch.stream, {});
}

void WatchRing::collect() {
  while (!entries_.empty()) {
    const std::uint64_t number = entries_.front().number;
    WatchMailbox::Answer& answer = mailbox_->answers[number % most_unanswered];
    if (std::atomic_ref(answer.number).load(std::memory_order_acquire) != number) return;
    WatchedLaunch launch = std::move(entries_.front().launch);
    entries_.pop_front();
    if (std::exchange(answer.has_news, 0) == 0) continue;
    const ContextScope scope(context_);
    on_news_(launch, answer.tallies);
    std::atomic_ref(mailbox_->is_host_away).store(0);
    std::atomic_ref(mailbox_->last_read).store(number);
  }
}

bool WatchRing::wait_for_oldest(std::chrono::seconds patience) {
  const std::uint64_t oldest = entries_.front().number;
  if (unchecked_ == oldest) check_last();
  // Another thread is still launching it, or it waits for the host.
  if (!entries_.front().is_checked || stuck_at_ == oldest) return false;
  const auto start = std::chrono::steady_clock::now();
  for (collect(); !entries_.empty() && entries_.front().number == oldest; collect()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > patience) {
      if (patience == long_patience) stuck_at_ = oldest;
      return false;
    }
    if (waited < 1ms) continue;
    // After a fault, no answer will come.
    check(cuStreamQuery(idle_stream_));
    std::this_thread::sleep_for(50us);
  }
  return true;
}

bool WatchRing::wait_for_all(std::chrono::seconds patience) {
  check_last();
  while (!entries_.empty() && wait_for_oldest(patience)) continue;
  return entries_.empty();
}

bool WatchRing::is_busy(std::optional<CUstream> stream) const {
  const bool is_under_way = std::ranges::any_of(entries_, [&](const Entry& it) {
    return it.is_checked && it.launch.stream == stream.value_or(it.launch.stream) &&
           std::atomic_ref(mailbox_->answers[it.number % most_unanswered].number).load() !=
               it.number;
  });
  return is_under_way && cuStreamQuery(idle_stream_) == CUDA_SUCCESS;
}

}  // namespace voxscope::capture
