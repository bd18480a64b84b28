// From a DType to its C++ type. Apart from dtype.hpp because nvcc does not know _Float16.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <limits>

#include "volume/dtype.hpp"

namespace voxscope {

static_assert(std::endian::native == std::endian::little);

/// Calls `function` with a zero of the C++ type.
template <class Function>
decltype(auto) visit_dtype(DType dtype, Function&& function) {
  switch (dtype) {
    case DType::int8: return function(std::int8_t{});
    case DType::uint16: return function(std::uint16_t{});
    case DType::int16: return function(std::int16_t{});
    case DType::uint32: return function(std::uint32_t{});
    case DType::int32: return function(std::int32_t{});
    case DType::float16: return function(_Float16{});
    case DType::float32: return function(float{});
    case DType::uint64: return function(std::uint64_t{});
    case DType::int64: return function(std::int64_t{});
    case DType::float64: return function(double{});
    case DType::float128: return function(0.0L);
    default: return function(std::uint8_t{});
  }
}

/// Whether the value is within an integer type's range. Any value fits a float.
inline bool fits(DType dtype, double value) {
  return visit_dtype(dtype, [value]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<long double>(value) >= std::numeric_limits<T>::min() &&
             static_cast<long double>(value) <= std::numeric_limits<T>::max();
    }
    return true;
  });
}

/// Reads a T from any address.
template <class T>
T load(const std::byte* address, ByteOrder order = ByteOrder::little) {
  std::array<std::byte, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), address, sizeof(T));
  if (order == ByteOrder::big) std::ranges::reverse(bytes);
  T value{};
  std::memcpy(&value, bytes.data(), sizeof(T));
  return value;
}

/// Writes `value`, converted to `dtype`, to any address.
template <class Number>
void store(std::byte* address, DType dtype, Number value) {
  visit_dtype(dtype, [&]<class T>(T) {
    const auto converted = static_cast<T>(value);
    std::memcpy(address, &converted, sizeof(T));
  });
}

}  // namespace voxscope
