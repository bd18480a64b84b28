// The part of a live replay that runs on a worker's thread.
#pragma once

#include <mutex>

#include "capture/reading/items.hpp"
#include "replay/edits.hpp"
#include "replay/questions.hpp"
#include "sampling/launch/launch.hpp"
#include "volume/geometry.hpp"

namespace voxscope {

/// All that a user can change about a launch.
struct ReplayEdits {
  std::map<capture::Id, Sampler> samplers;  ///< By the texture.
  LaunchSettings launch;
  std::int64_t shared_bytes = 0;
  replay::TypedArguments arguments;
  Path source;  ///< Empty: the program's own code.
  int source_revision = 0;
  bool shows_writes = false;

  bool operator==(const ReplayEdits& other) const;
};

/// A launch of a capture, or else a kernel on a plain volume.
struct ReplaySubject {
  std::shared_ptr<const capture::Capture> capture;
  std::size_t event = 0;
  VoxelView view;
  Geometry geometry;

  /// What an automatic grid covers.
  [[nodiscard]] Int3 extent() const;
};

struct ReplayResult {
  std::shared_ptr<const Volume> volume;  ///< Null if there is a problem, or nothing is to be shown.
  std::string problem;
  std::string why_unfaithful;  ///< With no edit.
  std::string fix;
  std::vector<dvec3> strays;  ///< Positions outside the volume, in the order of memory.
  std::uint64_t stray_count = 0;
};

/// Who wrote one voxel, and what the first of them read.
struct VoxelHistory {
  Int3 voxel{};
  std::string problem;
  std::vector<capture::Accessor> writers;  ///< The first few.
  std::size_t writer_count = 0;
  std::vector<std::string> reads;  ///< Likewise.
  std::size_t read_count = 0;
  std::vector<capture::TracedFetch> fetches;
};

/// A replaying process, which the launches of one capture share.
struct SharedReplayer {
  std::mutex mutex;
  replay::Replayer replayer;
};

/// Calls take their turns. `shown` is the item of the capture to give results for.
class ReplayWork {
 public:
  ReplayWork(ReplaySubject subject, std::shared_ptr<SharedReplayer> process)
      : subject_(std::move(subject)), process_(std::move(process)) {}

  /// `gpu` is the back end that will show the result, or null.
  ReplayResult run(const ReplayEdits& edits, const std::optional<capture::Item>& shown,
                   Backend* gpu, const Progress& progress);
  VoxelHistory history_of(const Int3& voxel, const ReplayEdits& edits,
                          const std::optional<capture::Item>& shown, const Progress& progress);

 private:
  const replay::SavedLaunchPtr& launch_for(const ReplayEdits& edits, const Progress& progress);
  [[nodiscard]] replay::KernelCall call_for(const ReplayEdits& edits,
                                            const replay::SavedLaunch& launch) const;
  /// With no storage.
  const Volume& look_of(const std::optional<capture::Item>& item);
  std::string read_text(const replay::SavedLaunch& launch, const replay::Trace& trace,
                        const replay::Access& access);

  ReplaySubject subject_;
  std::shared_ptr<SharedReplayer> process_;
  replay::SavedLaunchPtr original_;
  replay::SavedLaunchPtr recompiled_;
  std::pair<Path, int> recompiled_from_;
  std::optional<std::string> why_unfaithful_;
  std::map<std::string, Volume> looks_;  ///< By the item's name.
};

}  // namespace voxscope
