#pragma once

#include <vector>

namespace voxscope {

class Stopwatch {
 public:
  [[nodiscard]] double milliseconds() const { return now() - start_; }

 private:
  /// Not inline, since <chrono> adds seconds to the compiling of each file that includes it.
  static double now();

  double start_ = now();
};

/// The time below which this fraction of them lies.
double percentile(std::vector<double> times, double fraction = 0.5);

}  // namespace voxscope
