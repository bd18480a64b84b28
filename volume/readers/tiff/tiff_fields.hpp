#pragma once

#include <tiffio.h>

#include <cstdint>

namespace voxscope {

/// A tag of the present page, or its default.
template <class T>
T tiff_field(TIFF* tiff, ttag_t tag) {
  T value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

/// The values of a tag that libtiff has no name for. None if they are of another size.
template <class Values>
Values unknown_field(TIFF* tiff, ttag_t tag) {
  using Value = Values::value_type;
  const TIFFField* field = TIFFFindField(tiff, tag, TIFF_ANY);
  std::uint32_t count = 0;
  Value* values = nullptr;
  const bool is_there = field != nullptr && TIFFFieldSetGetCountSize(field) == sizeof count &&
                        TIFFFieldSetGetSize(field) == sizeof(Value) &&
                        TIFFGetField(tiff, tag, &count, &values) == 1;
  return is_there ? Values(values, values + count) : Values();
}

/// A sparse file leaves out strips or tiles that hold nothing.
inline bool is_left_out(TIFF* tiff, std::uint32_t tile) {
  return TIFFGetStrileOffset(tiff, tile) == 0 && TIFFGetStrileByteCount(tiff, tile) == 0;
}

}  // namespace voxscope
