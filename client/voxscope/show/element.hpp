// What a C++ type holds: one number, or the channels of a CUDA vector such as float4.
#pragma once

#include <complex>
#include <type_traits>

#include "voxscope/show/protocol.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names.
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)

namespace voxscope::live {

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
constexpr char kind_of() {
  if (std::is_same_v<T, bool>) return 'b';
  if (std::is_same_v<T, __nv_bfloat16>) return 'B';
  if (std::is_floating_point_v<T> || std::is_same_v<T, __half>) return 'f';
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? 'i' : 'u';
  return is_complex<T> ? 'c' : '\0';
}

template <class T, class = void>
struct ChannelFormat {
  using Type = T;
};
template <class T>
struct ChannelFormat<T, std::void_t<decltype(T::x)>> {
  using Type = std::conditional_t<kind_of<T>() == '\0', decltype(T::x), T>;
};

struct Element {
  ValueType type;
  std::int64_t channels;

  [[nodiscard]] constexpr std::int64_t size() const { return type.size * channels; }
};

template <class T>
constexpr Element element_of() {
  using Number = typename ChannelFormat<std::remove_cv_t<T>>::Type;
  static_assert(kind_of<Number>() != '\0' && sizeof(T) <= 4 * sizeof(Number),
                "voxscope::show takes numbers, and vectors such as float4. For a struct, pass a "
                "pointer to one field, and the struct's size as ShowOptions::stride");
  constexpr std::size_t size = sizeof(Number);
  return {{kind_of<Number>(), size}, sizeof(T) / size};
}

}  // namespace voxscope::live
