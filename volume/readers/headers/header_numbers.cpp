#include "volume/readers/headers/header_numbers.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope {

std::string checked_integers(std::string_view value, std::string_view field) {
  std::string text;
  for (const std::string_view word : words(value)) {
    const double number = decimal_in(word, field);
    if (word.find(',') != std::string_view::npos || number != std::trunc(number))
      refuse("its {} has {} where a whole number belongs", field, excerpt(word));
    text += fmt::format("{}{:.0f}", text.empty() ? "" : " ", number);
  }
  return text;
}

std::string checked_decimals(std::string_view value, std::string_view field) {
  std::string text;
  for (const std::string_view word : words(value))
    text += fmt::format("{}{}", text.empty() ? "" : " ", decimal_in(word, field));
  return text;
}

std::string checked_vectors(std::string_view value, std::string_view field) {
  std::string text;
  while (!value.empty()) {
    const std::size_t end = std::min(value.find_first_of("(), \t"), value.size());
    const std::string_view word = value.substr(0, end);
    text += word.empty() || word == "none" ? std::string(word) : checked_decimals(word, field);
    text += value.substr(end, 1);
    value.remove_prefix(std::min(end + 1, value.size()));
  }
  return text;
}

}  // namespace voxscope
