#pragma once

#include "volume/readers/tiff_file.hpp"

namespace voxscope {

/// What a TIFF's pages mean.
struct TiffStack {
  std::int64_t depth = 1;
  std::int64_t channels = 1;
  std::int64_t frames = 1;
  std::string order = "CZT";  ///< Channel, z and time, from the one that changes fastest.
  bool samples_are_slices = false;
  std::optional<Double3> spacing;
  std::string unit;

  [[nodiscard]] std::int64_t pages() const { return checked_product({depth, channels, frames}); }
};

/// From an ImageJ, OME or tifffile description; without one, every page is a slice.
TiffStack describe_stack(const TiffFile& file);

}  // namespace voxscope
