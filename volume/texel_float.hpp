#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace voxscope {

/// A stored value as a float32 texel. `factor` is 2 to the power of minus
/// VoxelView::texel_exponent. What is finite stays so.
template <class T>
float texel_float(T value, double factor) {
  if constexpr (std::is_floating_point_v<T> && sizeof(T) > 4) {
    constexpr T most = std::numeric_limits<float>::max();
    value = std::isinf(value) ? value : std::clamp<T>(value * factor, -most, most);
  }
  return static_cast<float>(value);
}

}  // namespace voxscope
