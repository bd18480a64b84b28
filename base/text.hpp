#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxscope {

inline constexpr std::string_view white_space{" \t\r\n\f\v\0", 7};

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// ASCII letters only, so the result does not depend on the locale.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

inline bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

/// Removes and returns the first word; empty when none is left.
std::string_view take_word(std::string_view& text, std::string_view separators = white_space);
/// Removes the first line and returns it trimmed.
std::string_view take_line(std::string_view& text);
std::vector<std::string_view> words(std::string_view text,
                                    std::string_view separators = white_space);

/// A short piece of someone's input that is safe to show in a message.
std::string excerpt(std::string_view text);

/// "28,991,029,248" from "28991029248"
std::string with_commas(std::string digits);
std::string counted(auto count) { return with_commas(fmt::format("{}", count)); }
/// "1st", "2nd", "11th"
std::string ordinal(std::size_t number);

/// With this many digits or all of its whole part, and an exponent only if it is very large or
/// small.
std::string readable(double value, int digits);

/// "s2" comes before "s10", whatever the case of the letters.
bool is_naturally_before(std::string_view first, std::string_view second);
void sort_naturally(std::vector<std::string>& names);

/// The whole text as a number, or nothing.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

/// A number in a header, where a locale may have put a comma for the point, or a typeset minus.
/// Throws InputError, which names the field, for anything else.
double decimal_in(std::string_view text, std::string_view field);

}  // namespace voxscope
