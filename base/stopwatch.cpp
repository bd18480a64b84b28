#include "base/stopwatch.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace voxscope {

double Stopwatch::now() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

double percentile(std::vector<double> times, double fraction) {
  std::ranges::sort(times);
  return times[static_cast<std::size_t>(
      std::lround(fraction * static_cast<double>(times.size() - 1)))];
}

}  // namespace voxscope
