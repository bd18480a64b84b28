#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"

namespace voxscope {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

std::string_view take_word(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return trimmed(line);
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> found;
  for (auto word = take_word(text, separators); !word.empty(); word = take_word(text, separators)) {
    found.push_back(word);
  }
  return found;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "…" : "");
}

std::string ordinal(std::size_t number) {
  constexpr std::array endings{"th", "st", "nd", "rd"};
  const bool is_plain = number % 10 >= endings.size() || number % 100 / 10 == 1;
  return fmt::format("{}{}", number, endings.at(is_plain ? 0 : number % 10));
}

std::string readable(double value, int digits) {
  const bool is_long = std::abs(value) >= std::pow(10.0, digits) - 0.5 && std::abs(value) < 1e9;
  return is_long ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value + 0.0, digits);
}

bool is_naturally_before(std::string_view first, std::string_view second) {
  const int order = strverscmp(lower_case(first).c_str(), lower_case(second).c_str());
  return order == 0 ? first < second : order < 0;
}

void sort_naturally(std::vector<std::string>& names) {
  std::vector<std::pair<std::string, std::string>> keyed;
  keyed.reserve(names.size());
  for (std::string& name : names) keyed.emplace_back(lower_case(name), "").second = std::move(name);
  std::ranges::sort(keyed, [](const auto& a, const auto& b) {
    const int order = strverscmp(a.first.c_str(), b.first.c_str());
    return order == 0 ? a.second < b.second : order < 0;
  });
  for (std::size_t i = 0; std::string& name : names) name = std::move(keyed[i++].second);
}

double decimal_in(std::string_view text, std::string_view field) {
  constexpr std::string_view minus = "−";
  std::string plain(text);
  for (std::size_t at = 0; (at = plain.find(minus, at)) != std::string::npos;)
    plain.replace(at, minus.size(), "-");
  if (!trimmed(plain).starts_with(',') && !trimmed(plain).ends_with(','))
    std::ranges::replace(plain, ',', '.');
  const std::optional<double> number = parse_number<double>(plain);
  if (!number) refuse("its {} has {} where a number belongs", field, excerpt(text));
  return *number;
}

std::string with_commas(std::string digits) {
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

}  // namespace voxscope
