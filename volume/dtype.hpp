#pragma once

#include <cstdint>

#include "base/enum_names.hpp"

namespace voxscope {

/// A stored type. The first eight can be texels as they are.
enum class DType : std::uint8_t {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  float16,
  float32,
  uint64,
  int64,
  float64,
  float128,
  boolean
};

constexpr auto enum_names(DType /*tag*/) {
  return name_list("uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", "float32",
                   "uint64", "int64", "float64", "float128", "bool");
}

enum class ByteOrder : std::uint8_t { little, big };

constexpr auto enum_names(ByteOrder /*tag*/) { return name_list("little", "big"); }

constexpr std::int64_t size_of(DType dtype) {
  constexpr std::array<std::int64_t, 13> sizes{1, 1, 2, 2, 4, 4, 2, 4, 8, 8, 8, 16, 1};
  return sizes[static_cast<std::size_t>(dtype)];
}

/// NumPy's letter: u, i, f or b.
constexpr char kind_of(DType dtype) { return name_of(dtype).front(); }

constexpr std::optional<DType> dtype_of(char kind, std::int64_t size) {
  for (const DType dtype : all_values<DType>()) {
    if (kind_of(dtype) == kind && size_of(dtype) == size) return dtype;
  }
  return std::nullopt;
}

}  // namespace voxscope
