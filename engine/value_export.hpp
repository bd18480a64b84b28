// Images as the real values that they stand for.
#pragma once

#include "engine/resident.hpp"
#include "volume/statistics.hpp"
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
                       const Sampling& sampling);

/// The same for the pixels of a slice, which may be integers.
ValueImage real_values(std::span<const std::uint32_t> pixels, const VoxelView& view,
                       const SliceJob& job);

/// Integers stay exact.
ValueImage sample_slice(const Textures& textures, const VoxelView& view, SliceJob job,
                        Progress& progress);

/// No image that is asked for may have more pixels.
inline constexpr std::int64_t max_image_pixels = std::int64_t{1} << 28;

}  // namespace voxscope
