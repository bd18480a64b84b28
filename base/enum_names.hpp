// Names for enumerations. Each one supplies `enum_names(E)`: its names, in order.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace voxscope {

template <class... Names>
constexpr auto name_list(Names... names) {
  return std::array<std::string_view, sizeof...(Names)>{names...};
}

template <class E>
concept NamedEnum = requires(E value) { enum_names(value); };

template <NamedEnum E>
inline constexpr auto names_of = enum_names(E{});

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  return names_of<E>[static_cast<std::size_t>(value)];
}

template <NamedEnum E>
constexpr std::optional<E> enum_named(std::string_view name) {
  for (std::size_t i = 0; i < names_of<E>.size(); ++i) {
    if (names_of<E>[i] == name) return static_cast<E>(i);
  }
  return std::nullopt;
}

template <NamedEnum E>
constexpr auto all_values() {
  std::array<E, names_of<E>.size()> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<E>(i);
  return values;
}

/// The value after this one, starting over at the end.
template <NamedEnum E>
constexpr E next_value(E value) {
  return static_cast<E>((static_cast<std::size_t>(value) + 1) % names_of<E>.size());
}

}  // namespace voxscope
