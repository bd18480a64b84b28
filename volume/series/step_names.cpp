#include "volume/series/step_names.hpp"

#include <map>

#include "base/text.hpp"

namespace voxscope {
namespace {

using Numerals = std::vector<std::string_view>;

std::size_t end_of_digits(std::string_view text, std::size_t at) {
  while (at < text.size() && is_digit(text[at])) ++at;
  return at;
}

/// Without an ending such as ".h5", whose digit counts nothing.
std::string_view stem_of(std::string_view file) {
  const std::size_t dot = file.find_last_of("./");
  const bool has_ending = dot < file.size() - 1 && file[dot] == '.' && !is_digit(file[dot + 1]);
  return has_ending ? file.substr(0, dot) : file;
}

Numerals numerals_in(std::string_view file, bool has_decimals) {
  const std::string_view stem = stem_of(file);
  const auto is_at = [&](std::size_t at, std::string_view letters) {
    return at < stem.size() && letters.find(stem[at]) != std::string_view::npos;
  };
  const auto with_digits_from = [&](std::size_t at, std::size_t otherwise) {
    return end_of_digits(stem, at) > at ? end_of_digits(stem, at) : otherwise;
  };
  Numerals found;
  for (std::size_t at = 0; at < stem.size(); ++at) {
    if (!is_digit(stem[at])) continue;
    std::size_t end = end_of_digits(stem, at);
    if (has_decimals && is_at(end, ".")) end = with_digits_from(end + 1, end);
    if (has_decimals && is_at(end, "eE") && is_at(end + 1, "+-"))
      end = with_digits_from(end + 2, end);
    if (at >= 2 && is_at(at - 1, "-") && is_at(at - 2, "_=")) --at;
    found.push_back(stem.substr(at, end - at));
    at = end - 1;
  }
  return found;
}

/// `is_replaced` says which of the file's numerals.
std::string with_sign_for(std::string_view file, const Numerals& numerals, char sign,
                          const auto& is_replaced) {
  std::string text;
  const char* next = file.data();
  for (std::size_t i = 0; i < numerals.size(); ++i) {
    if (!is_replaced(i)) continue;
    text.append(next, numerals[i].data()) += sign;
    next = numerals[i].data() + numerals[i].size();
  }
  return text.append(next, file.data() + file.size());
}

/// In run1.5.vti and run1.10.vti the point only parts two numbers: no program writes fractions with
/// as many digits as they need, and ends one in a zero.
bool have_decimals(const std::vector<Step>& steps) {
  std::map<std::size_t, std::size_t> digits;
  std::map<std::size_t, bool> varies_in_length;
  std::map<std::size_t, bool> ends_in_zero;
  for (const Step& step : steps) {
    for (std::size_t i = 0; const std::string_view numeral : numerals_in(step.file, true)) {
      const std::size_t place = i++;
      if (!holds_any(numeral, {"."}) || holds_any(numeral, {"e", "E"})) continue;
      const std::size_t length = numeral.size() - numeral.find('.') - 1;
      varies_in_length[place] |= digits.try_emplace(place, length).first->second != length;
      ends_in_zero[place] |= length > 1 && numeral.back() == '0';
      if (varies_in_length[place] && ends_in_zero[place]) return false;
    }
  }
  return true;
}

}  // namespace

bool differ_only_in_numbers(const std::string& one, const std::string& other) {
  const std::vector<Series> families = families_of({one, other});
  return families.size() == 1 && families[0].steps.size() == 2;
}

std::vector<Series> families_of(const std::vector<std::string>& files) {
  std::map<std::string, Series> by_pattern;
  for (const std::string& file : files) {
    const Numerals numerals = numerals_in(file, true);
    if (numerals.empty()) continue;
    by_pattern[with_sign_for(file, numerals, '#', [](std::size_t /*index*/) { return true; })]
        .steps.push_back({.file = file});
  }
  std::vector<Series> families;
  families.reserve(by_pattern.size());
  for (auto& [pattern, family] : by_pattern)
    families.emplace_back(std::move(family)).pattern = pattern;
  return families;
}

void number_steps(Series& family) {
  std::vector<Step>& steps = family.steps;
  const bool has_decimals = have_decimals(steps);
  const Numerals first = numerals_in(steps[0].file, has_decimals);
  std::vector<bool> varies(first.size());
  std::vector<Numerals> all;
  all.reserve(steps.size());
  for (const Step& step : steps) {
    const Numerals& own = all.emplace_back(numerals_in(step.file, has_decimals));
    if (own.size() != first.size())
      refuse("the numbers in the names {} and {} do not match", steps[0].file, step.file);
    for (std::size_t i = 0; i < own.size(); ++i) varies[i] = varies[i] || own[i] != first[i];
  }
  if (std::ranges::count(varies, true) == 0) varies.back() = true;
  family.name =
      with_sign_for(steps[0].file, first, '*', [&](std::size_t i) -> bool { return varies[i]; });
  // A later number, such as a time after the step, goes with the first.
  const auto counter = static_cast<std::size_t>(std::ranges::find(varies, true) - varies.begin());
  for (std::size_t i = 0; i < steps.size(); ++i)
    steps[i].number = parse_number<double>(all[i][counter]).value_or(0);
  std::ranges::sort(steps, {}, &Step::number);
  if (const auto twin = std::ranges::adjacent_find(steps, {}, &Step::number); twin != steps.end()) {
    const auto [one, other] = std::minmax(twin->file, std::next(twin)->file);
    refuse(
        "{} and {} would both be step {}. Name the files of one series, with * for its number, in "
        "quotes",
        one, other, twin->number);
  }
}

}  // namespace voxscope
