#pragma once

#include <cmath>
#include <vector>

namespace voxscope {

/// Stored numbers that are no measurement.
struct MissingValues {
  std::vector<long double> markers;
  long double least_valid = -HUGE_VALL;
  long double most_valid = HUGE_VALL;

  [[nodiscard]] bool has_range() const {
    return least_valid > -HUGE_VALL || most_valid < HUGE_VALL;
  }
  [[nodiscard]] bool any() const { return !markers.empty() || has_range(); }
};

}  // namespace voxscope
