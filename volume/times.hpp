#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace voxscope {

/// When a volume's frames are, as its file says.
struct Times {
  std::vector<double> values;  ///< One for each frame, or none.
  std::string unit;            ///< Empty if there is none.

  /// None unless the step is positive.
  static Times evenly(std::int64_t count, double first, double step, std::string unit) {
    Times times{.unit = std::move(unit)};
    // A header may claim any count.
    for (std::int64_t i = 0; step > 0 && count > 1 && count <= 1 << 23 && i < count; ++i)
      times.values.push_back(first + step * static_cast<double>(i));
    return times;
  }
};

}  // namespace voxscope
