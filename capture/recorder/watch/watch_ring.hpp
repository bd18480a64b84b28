#pragma once

#include <chrono>
#include <deque>

#include "capture/recorder/gpu.hpp"
#include "capture/recorder/known_kernels.hpp"

namespace voxscope::capture {

/// A launch, from before it runs until the GPU has said whether it wrote NaN or infinity.
struct WatchedLaunch {
  /// A CUDA array is copied by the host.
  struct Texels {
    std::size_t index;
    LiveMemory live;
  };

  /// A `before` of 1 asks for that image. The ring gives the addresses.
  std::vector<WatchedArray> arrays;
  std::vector<Id> memories;  ///< Of the first arrays. The others are its module's variables.
  std::vector<Texels> texels;
  KnownCounts nans;
  KnownCounts infinities;
  CUstream stream = nullptr;

  std::shared_ptr<const LiveKernel> kernel;
  std::vector<Record> unwritten_records;  ///< What its event refers to, once the list is full.
  Event event;
};

/// Keeps the memory of the latest launches on the GPU, and has each one checked there, in its own
/// stream. The host waits only when the ring is full. It is for one context, which owns its
/// handles. Everything throws DriverFailure.
class WatchRing {
 public:
  /// The launch's images are there during the call.
  using OnNews = std::function<void(WatchedLaunch&, const Tallies&)>;

  static constexpr std::uint64_t most_bytes = std::uint64_t{16} << 30;

  WatchRing(Gpu& gpu, OnNews on_news);

  /// Before the launch. Returns its number, or 0 if it does not fit.
  std::uint64_t begin(WatchedLaunch launch);
  void end(std::uint64_t number, Event event);
  /// The last launch is checked as the next one is prepared. Any other work must call this first.
  void check_last();
  /// Takes the answers that have come.
  void collect();
  /// Returns false if the GPU takes too long.
  bool wait_for_all(std::chrono::seconds patience);
  /// Whether a check is under way there, or with no stream anywhere.
  [[nodiscard]] bool is_busy(std::optional<CUstream> stream) const;
  /// Gives its memory back, if the program is about to need that.
  void make_room(std::size_t bytes);
  void take_least_memory() { grow(1); }

 private:
  struct Entry {
    WatchedLaunch launch;
    std::uint64_t number = 0;
    std::uint64_t begin = 0;  ///< In the ring.
    std::uint64_t end = 0;
    bool is_checked = false;  ///< Its check has been launched.
  };

  Entry& entry(std::uint64_t number) { return entries_[number - entries_.front().number]; }
  [[nodiscard]] std::optional<std::uint64_t> free_place(std::uint64_t size) const;
  std::optional<std::uint64_t> place_for(std::uint64_t size);
  void grow(std::uint64_t size);
  void release();
  bool wait_for_oldest(std::chrono::seconds patience);
  void wait_for_sharers(const WatchedLaunch& launch);
  void launch_step(CUstream stream, WatchStep::Preparation preparation);
  static void copy_texels(const WatchedLaunch& launch, bool is_before);

  CUcontext context_;
  Gpu* gpu_;
  OnNews on_news_;
  WatchMailbox* mailbox_ = nullptr;
  CUstream idle_stream_ = nullptr;
  CUdeviceptr ring_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t refused_size_ = ~std::uint64_t{0};
  std::deque<Entry> entries_;
  std::uint64_t last_number_ = 0;
  std::uint64_t unchecked_ = 0;  ///< The one that has run, and whose check has not been launched.
  std::uint64_t stuck_at_ = 0;
  bool may_wait_for_sharers_ = true;
};

}  // namespace voxscope::capture
