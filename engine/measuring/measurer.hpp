#pragma once

#include "base/stopwatch.hpp"
#include "engine/measuring/measurement.hpp"
#include "engine/scheduler.hpp"

namespace voxscope {

/// Keeps one kind of measurement in line with the scene, in the background. For one thread.
class Measurer {
 public:
  struct Outcome {
    std::shared_ptr<const Measurement> measurement;  ///< Null if there is a problem, or none yet.
    std::optional<Diagnostic> problem;
    bool is_current = false;  ///< Otherwise it is of the scene as it was a moment ago.
  };

  /// Without a choice, it measures nothing.
  void update(std::optional<MeasureChoice> choice, const Scene& scene, const Shown& shown,
              Scheduler& scheduler);

  [[nodiscard]] const Outcome& outcome() const { return outcome_; }
  [[nodiscard]] bool is_busy() const { return job_.is_pending(); }

 private:
  std::optional<MeasureRequest> started_;
  Job<Measurement> job_;
  Stopwatch since_start_;
  Outcome outcome_;
};

}  // namespace voxscope
