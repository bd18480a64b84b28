#pragma once

#include <tiffio.h>

namespace voxscope {

/// A tag of the present page, or its default.
template <class T>
T tiff_field(TIFF* tiff, ttag_t tag) {
  T value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

/// A sparse file leaves out strips or tiles that hold nothing.
inline bool is_left_out(TIFF* tiff, std::uint32_t tile) {
  return TIFFGetStrileOffset(tiff, tile) == 0 && TIFFGetStrileByteCount(tiff, tile) == 0;
}

}  // namespace voxscope
