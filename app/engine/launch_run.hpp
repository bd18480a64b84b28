#pragma once

#include "app/engine/resident.hpp"
#include "sampling/coverage.hpp"

namespace voxscope {

/// Runs the 3D launch in the background whenever it changes, and keeps what it wrote.
class LaunchRun {
 public:
  struct Outcome {
    CopyVolumes volumes;
    std::optional<Launch> really_run;  ///< Empty if the launch is refused.
    std::optional<KernelTiming> timing;
  };

  /// The job's launch may be a refused one, which writes nothing.
  void update(const CopyJob& job, Resident& source, Backends& backends);
  void clear() { *this = {}; }
  [[nodiscard]] bool is_busy() const;

  /// Null until the first run has ended.
  [[nodiscard]] Resident* buffer() const { return buffer_.get(); }
  [[nodiscard]] Resident* coverage() const { return coverage_.get(); }
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

 private:
  CopyJob job_;
  std::uint64_t source_stamp_ = 0;
  Outcome outcome_;
  std::unique_ptr<Resident> buffer_;
  std::unique_ptr<Resident> coverage_;
  Task<Outcome> running_;
};

struct BlockTiming {
  Int3 block;
  KernelTiming timing;
};

/// Times the copy with each legal block of powers of two, from a warp up. The fastest comes first.
std::vector<BlockTiming> time_blocks(Texture& texture, CopyJob job, const DeviceLimits& limits,
                                     Progress& progress);

}  // namespace voxscope
