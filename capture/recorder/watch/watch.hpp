#pragma once

#include "capture/reading/nonfinite.hpp"
#include "capture/recorder/snapshots.hpp"
#include "capture/recorder/watch/watch_ring.hpp"

namespace voxscope::capture {

/// Watches every launch for NaN and infinity, and saves the first that makes either, whatever is
/// left of the budget. It throws nothing of the driver's: a context that fails is not watched
/// again.
class Watch {
 public:
  struct Ticket {
    CUcontext context = nullptr;
    std::uint64_t number = 0;  ///< 0 if the launch is not watched.
  };

  Watch(Journal& journal, Resources& resources, Snapshots& snapshots, Gpus& gpus)
      : journal_(&journal), resources_(&resources), snapshots_(&snapshots), gpus_(&gpus) {}

  Ticket begin(const Event& event, std::shared_ptr<const LiveKernel> kernel, CUstream stream);
  /// With the event as it was listed.
  void end(const Ticket& ticket, Event event);

  /// These act on the rings of all contexts.
  void check_last();
  void collect();
  void wait_for_all();
  bool is_busy(std::optional<CUstream> stream);
  void make_room(std::size_t bytes);
  /// Before the program first frees memory. Later the watch might be given that address, and a
  /// stray read of it would no longer fault.
  void take_memory_early();
  void forget_context(CUcontext context) { rings_.erase(context); }

 private:
  /// For NaN or for infinity.
  struct Search {
    struct Place {
      KnownCounts known;
      int looks = 0;
    };

    [[nodiscard]] KnownCounts known_for(const Event& event) const;
    /// Whether it is still news, now that the launches before it have been looked at.
    bool take(const Event& event, const Tally& tally);

    std::map<std::pair<Id, Id>, Place> places;  ///< By the kernel and the site.
    std::set<std::int64_t> finished_threads;
    int saved_doubts = 0;
  };

  /// Null if the watch has given up there.
  WatchRing* ring_in(CUcontext context);
  void for_each_ring(const std::function<void(WatchRing&)>& act);
  void add_array(WatchedLaunch& launch, const Use& use);
  void look_at(WatchedLaunch& launch, const Tallies& tallies);
  void save(WatchedLaunch& launch, std::span<const JudgedArray> images);

  Journal* journal_;
  Resources* resources_;
  Snapshots* snapshots_;
  Gpus* gpus_;
  std::map<CUcontext, std::unique_ptr<WatchRing>> rings_;  ///< Null once it has failed.
  Search nans_;
  Search infinities_;
};

}  // namespace voxscope::capture
