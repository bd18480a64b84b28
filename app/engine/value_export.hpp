// Images as the real values that they stand for.
#pragma once

#include "app/engine/resident.hpp"
#include "volume/writers.hpp"

namespace voxscope {

struct ValueImage {
  int width = 0;
  int height = 0;
  std::vector<double> values;  ///< NaN where no thread wrote.
  bool needs_doubles = false;

  /// float32, unless that would round the values.
  [[nodiscard]] std::string to_npy() const;
  [[nodiscard]] Picture to_grey(const Range& window) const;
};

ValueImage real_values(std::span<const std::uint32_t> pixels, int width, const VoxelView& view,
                       const Descriptor& descriptor);

ValueImage sample_slice(Resident& resident, const SliceJob& job);

/// No image that is asked for may have more pixels.
inline constexpr std::int64_t max_image_pixels = std::int64_t{1} << 28;

}  // namespace voxscope
