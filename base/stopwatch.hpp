#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

namespace voxscope {

class Stopwatch {
 public:
  [[nodiscard]] double milliseconds() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// The time below which this fraction of them lies.
inline double percentile(std::vector<double> times, double fraction = 0.5) {
  std::ranges::sort(times);
  return times[static_cast<std::size_t>(
      std::lround(fraction * static_cast<double>(times.size() - 1)))];
}

}  // namespace voxscope
