#pragma once

#include "engine/engine.hpp"

namespace voxscope {

/// Steps through the frames, or else the slices. It never skips one, and never steps to a frame
/// that is still on its way to the GPU.
class Playback {
 public:
  /// Call it before each update of the engine. `is_drawn` says whether the present step has been.
  void advance(Engine& engine, bool is_playing, bool is_drawn);
  [[nodiscard]] double milliseconds_to_wait() const {
    return std::max(due_ - clock_.milliseconds(), 1.0);
  }

 private:
  Stopwatch clock_;
  double due_ = 0;
};

/// Steps a second: the user's, or enough to get through in about six seconds.
double play_rate(const Scene& scene, const Shown& shown);

}  // namespace voxscope
