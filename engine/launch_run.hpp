#pragma once

#include "engine/shown.hpp"

namespace voxscope {

/// Runs the 3D launch in the background whenever it changes, and keeps what it wrote. For the
/// engine's thread.
class LaunchRun {
 public:
  /// The job's launch may be a refused one, which writes nothing.
  void update(const CopyJob& job, const ShownLayer& source, const DeviceLimits& limits,
              Scheduler& scheduler);
  [[nodiscard]] bool is_busy() const { return running_.is_pending(); }
  /// Null until the first run has ended.
  [[nodiscard]] const std::shared_ptr<const LaunchOutcome>& outcome() const { return outcome_; }

 private:
  CopyJob job_;
  Textures textures_;
  std::shared_ptr<const LaunchOutcome> outcome_;
  Job<LaunchOutcome> running_;
};

/// Times the copy with each legal block of powers of two, from a warp up. The fastest comes first.
std::vector<BlockTiming> time_blocks(const Texture& texture, CopyJob job, Progress& progress);

}  // namespace voxscope
