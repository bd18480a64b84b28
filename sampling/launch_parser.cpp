#include "sampling/launch_parser.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope {
namespace {

// Operands stay below this, so that no step can overflow.
constexpr std::int64_t largest_value = std::int64_t{1} << 40;
constexpr int deepest_nesting = 32;

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  ParsedLaunch parse() {
    result_.launch.grid = dimensions();
    expect(",");
    result_.launch.block = dimensions();
    if (next_is(",")) {
      const std::string_view others = rest_.substr(0, rest_.find(">>>"));
      if (std::ranges::count(others, ',') > 2) {
        refuse("a launch takes four arguments at most: grid, block, shared memory and stream");
      }
      result_.surprises.emplace_back(
          "After grid and block come shared memory and a stream, not more dimensions.");
      rest_.remove_prefix(others.size());
    }
    expect(">>>");
    return result_;
  }

 private:
  bool next_is(std::string_view token) {
    while (true) {
      rest_ = trimmed(rest_);
      if (rest_.starts_with("//") || rest_.starts_with('\\')) {
        take_line(rest_);
      } else if (rest_.starts_with("/*") && rest_.find("*/", 2) != std::string_view::npos) {
        rest_.remove_prefix(rest_.find("*/", 2) + 2);
      } else {
        return rest_.starts_with(token);
      }
    }
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      refuse("expected {} at {}", token, rest_.empty() ? "the end" : excerpt(rest_));
  }

  std::int64_t as_unsigned(std::int64_t value) {
    const std::int64_t converted = value & max_dim3;
    if (converted != value)
      result_.surprises.push_back(
          fmt::format("{} becomes {} as an unsigned int.", value, converted));
    return converted;
  }

  Int3 dimensions() {
    const bool is_named = accept("dim3");
    const bool is_braced = accept("{");
    if (!is_named && !is_braced) return {as_unsigned(shift()), 1, 1};
    if (!is_braced) expect("(");
    const std::string_view closing = is_braced ? "}" : ")";
    Int3 sizes{1, 1, 1};
    for (std::size_t axis = 0; axis < 3 && !next_is(closing); ++axis) {
      if (axis > 0) expect(",");
      sizes[axis] = as_unsigned(shift());
    }
    expect(closing);
    return sizes;
  }

  static std::int64_t times(std::int64_t a, std::int64_t b) {
    if (std::abs(static_cast<double>(a) * static_cast<double>(b)) > largest_value) {
      refuse("a number is too large for a launch");
    }
    return a * b;
  }

  std::int64_t shift() {
    std::int64_t value = sum();
    while (!next_is(">>>") && (next_is("<<") || next_is(">>"))) {
      const bool is_left = accept("<<") || !accept(">>");
      const std::int64_t places = sum();
      if (places < 0 || places > 40) refuse("a shift by {} is out of range", places);
      value = is_left ? times(value, std::int64_t{1} << places) : value >> places;
    }
    return value;
  }

  std::int64_t sum() {
    std::int64_t value = term();
    while (next_is("+") || next_is("-")) value = times(1, value + term());
    return value;
  }

  std::int64_t term() {
    std::int64_t value = operand();
    while (next_is("*") || next_is("/") || next_is("%")) {
      const char operation = rest_.front();
      rest_.remove_prefix(1);
      const std::int64_t other = operand();
      if (operation != '*' && other == 0) refuse("it divides by zero");
      if (operation == '/' && value % other != 0) {
        result_.surprises.push_back(
            fmt::format("{} / {} is {}: integer division truncates.", value, other, value / other));
      }
      if (operation == '*') value = times(value, other);
      if (operation == '/') value /= other;
      if (operation == '%') value %= other;
    }
    return value;
  }

  std::int64_t operand() {
    bool negative = false;
    while (next_is("+") || next_is("-")) {
      negative = negative != (rest_.front() == '-');
      rest_.remove_prefix(1);
    }
    const std::int64_t value = accept("(") ? parenthesized() : literal();
    return negative ? -value : value;
  }

  std::int64_t parenthesized() {
    if (++depth_ > deepest_nesting) refuse("parentheses nest deeper than {}", deepest_nesting);
    std::vector<std::int64_t> values{shift()};
    while (accept(",")) values.push_back(shift());
    expect(")");
    --depth_;
    if (values.size() > 1) {
      result_.surprises.push_back(
          fmt::format("({0}) is the comma operator, which gives {1}. Write dim3({0}).",
                      fmt::join(values, ", "), values.back()));
    }
    return values.back();
  }

  std::int64_t literal() {
    const std::string_view token = rest_.substr(0, rest_.find_first_of(" \t\r\n,(){}<>+-*/%\\"));
    std::string digits = lower_case(token);
    std::erase(digits, '\'');
    digits.erase(digits.find_last_not_of("ul") + 1);
    int base = digits.starts_with('0') ? 8 : 10;
    if (digits.starts_with("0x") || digits.starts_with("0b")) {
      base = digits[1] == 'x' ? 16 : 2;
      digits.erase(0, 2);
    }
    std::int64_t value = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
    if (error != std::errc() || stop != end) {
      refuse("{} is not a whole number; put literal numbers in place of names",
             excerpt(token.empty() ? rest_ : token));
    }
    if (base == 8 && value > 7)
      result_.surprises.push_back(fmt::format("{} is octal, so it is {}.", token, value));
    rest_.remove_prefix(token.size());
    return times(1, value);
  }

  std::string_view rest_;
  int depth_ = 0;
  ParsedLaunch result_;
};

}  // namespace

ParsedLaunch parse_launch(std::string_view text) {
  if (text.size() > max_launch_text)
    refuse("the launch is longer than {} characters", max_launch_text);
  const std::size_t start = text.find("<<<");
  if (start == std::string_view::npos) refuse("there is no <<<grid, block>>> in it");
  return Parser(text.substr(start + 3)).parse();
}

}  // namespace voxscope
