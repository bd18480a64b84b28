#include "sampling/launch/paste/number.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope::paste {
namespace {

Whole wrapped(Whole value, NumberType type) {
  const Whole span = Whole{1} << type.bits;
  const Whole low_bits = value & (span - 1);
  return type.is_signed && low_bits >= span / 2 ? low_bits - span : low_bits;
}

bool fits(Whole value, NumberType type) { return wrapped(value, type) == value; }

NumberType promoted(NumberType type) { return type.bits < 32 ? NumberType{} : type; }

std::string type_name(NumberType type) {
  const std::map<int, std::string> names{{8, "char"}, {16, "short"}, {32, "int"}, {64, "long"}};
  return (type.is_signed ? "" : "unsigned ") + names.at(type.bits);
}

Number real_number(double value, NumberType type) {
  return {.type = type, .real = type.bits == 32 ? static_cast<float>(value) : value};
}

Number integer_literal(const std::string& token, std::string digits, Language language,
                       Remarks& remarks) {
  const std::string suffix = digits.substr(digits.find_last_not_of("ul") + 1);
  digits.resize(digits.size() - suffix.size());
  int base = digits.starts_with('0') && language == Language::cpp ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0b")) {
    base = digits[1] == 'x' ? 16 : 2;
    digits.erase(0, 2);
  }
  std::uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error == std::errc::invalid_argument || stop != end)
    refuse("{} is not a number", excerpt(token));
  if (base == 8 && value > 7) remarks.note(fmt::format("{} is octal, so it is {}.", token, value));
  const bool says_unsigned = suffix.find('u') != std::string::npos;
  const bool says_long = suffix.find('l') != std::string::npos || language == Language::python;
  for (const NumberType type : {NumberType{}, unsigned_type, long_type, size_type}) {
    const bool may_have_sign = type.is_signed ? !says_unsigned : says_unsigned || base != 10;
    if (error == std::errc() && may_have_sign && (type.bits == 64 || !says_long) &&
        fits(value, type))
      return {.type = type, .whole = value};
  }
  refuse("{} is too large for any integer type", excerpt(token));
}

template <class T>
std::optional<bool> compared(std::string_view operation, T a, T b) {
  if (operation == "==" || operation == "!=") return (a == b) == (operation == "==");
  if (operation == "<" || operation == "<=") return a < b || (operation == "<=" && a == b);
  if (operation == ">" || operation == ">=") return a > b || (operation == ">=" && a == b);
  return std::nullopt;
}

Number with_floats(std::string_view operation, double a, double b, NumberType type,
                   Remarks& remarks) {
  if (const auto answer = compared(operation, a, b)) return truth(*answer);
  if (operation == "+" || operation == "-")
    return real_number(operation == "+" ? a + b : a - b, type);
  if (operation == "*") return real_number(a * b, type);
  if (operation == "**") return real_number(std::pow(a, b), type);
  if (operation == "/" || operation == "//")
    return real_number(operation == "/" ? a / b : std::floor(a / b), type);
  remarks.fail(fmt::format("{} is understood for whole numbers only", operation));
  return {};
}

/// The result before it is cut to its type. Empty if even a Whole cannot hold it, though `low_bits`
/// is then still right.
std::optional<Whole> exactly(std::string_view operation, Whole a, Whole b, Whole& low_bits) {
  bool overflows = false;
  if (operation == "+" || operation == "-") {
    low_bits = operation == "+" ? a + b : a - b;
  } else if (operation == "**") {
    low_bits = 1;
    for (Whole i = 0; i < std::min<Whole>(b, 128 + b % 2); ++i)
      overflows |= __builtin_mul_overflow(low_bits, a, &low_bits);
  } else {
    overflows = __builtin_mul_overflow(a, operation == "<<" ? Whole{1} << b : b, &low_bits);
  }
  return overflows ? std::nullopt : std::optional(low_bits);
}

Number with_overflow(std::string_view operation, const Number& a, const Number& b, NumberType type,
                     Language language, Remarks& remarks) {
  Whole low_bits = 0;
  const std::optional<Whole> exact = exactly(operation, a.whole, b.whole, low_bits);
  Number result{.type = type, .whole = wrapped(low_bits, type)};
  if (exact == result.whole) return result;
  const std::string step = fmt::format("{} {} {}", a.whole, operation, b.whole);
  if (language == Language::python) {
    remarks.fail(step + " is too large for a launch");
  } else if (type.is_signed && operation != "<<") {
    remarks.note(fmt::format("{} overflows {}. C++ leaves that undefined, and it usually gives {}.",
                             step, type_name(type), result.whole));
  } else {
    remarks.note(fmt::format("{} does not fit {}, and wraps around to {}.", step, type_name(type),
                             result.whole));
  }
  return result;
}

Number divided(std::string_view operation, const Number& dividend, Whole b, NumberType type,
               Language language, Remarks& remarks) {
  const Whole a = wrapped(dividend.whole, type);
  if (b == 0) {
    remarks.fail("it divides by zero");
    return {.type = type};
  }
  const bool rounds_down = language == Language::python && a % b != 0 && (a < 0) != (b < 0);
  const Whole quotient = a / b - (rounds_down ? 1 : 0);
  if (!fits(quotient, type)) remarks.fail(fmt::format("{} / {} overflows", a, b));
  if (operation == "%") return {.type = type, .whole = a - quotient * b};
  Number result{.type = type, .whole = quotient};
  if (a % b != 0 && a > 0 && b > 0 && !dividend.is_sum)
    result.truncation =
        fmt::format("{} {} {} is {}: integer division truncates.", a, operation, b, quotient);
  return result;
}

Number with_integers(std::string_view operation, const Number& a, const Number& b,
                     Language language, Remarks& remarks) {
  const bool shifts = operation == "<<" || operation == ">>";
  NumberType type = shifts ? promoted(a.type) : common_type(a.type, b.type);
  if (language == Language::python) type = long_type;
  if (shifts && (b.whole < 0 || b.whole >= type.bits)) {
    remarks.fail(fmt::format("a shift by {} is out of range for {}", b.whole, type_name(type)));
    return {.type = type};
  }
  if (operation == ">>") return {.type = type, .whole = a.whole >> b.whole};
  if (is_one_of(operation, "+ - * ** <<"))
    return with_overflow(operation, a, b, type, language, remarks);
  const Whole left = wrapped(a.whole, type);
  const Whole right = wrapped(b.whole, type);
  if (const auto answer = compared(operation, left, right)) return truth(*answer);
  if (operation == "&") return {.type = type, .whole = left & right};
  if (operation == "|") return {.type = type, .whole = left | right};
  if (operation == "^") return {.type = type, .whole = left ^ right};
  return divided(operation, a, right, type, language, remarks);
}

}  // namespace

std::string Number::text() const {
  if (!type.is_float) return fmt::format("{}", whole);
  return type.bits == 32 ? fmt::format("{}", static_cast<float>(real)) : fmt::format("{}", real);
}

void Remarks::note(const std::string& text) {
  if (!text.empty() && std::ranges::count(notes, text) == 0) notes.push_back(text);
}

void Remarks::fail(const std::string& text) {
  if (problem.empty()) problem = text;
}

void Remarks::add(const Remarks& other) {
  names.insert(other.names.begin(), other.names.end());
  for (const std::string& text : other.notes) note(text);
  fail(other.problem);
  has_comma_operator |= other.has_comma_operator;
}

bool Remarks::lacks_names() const {
  return std::ranges::any_of(
      names, [](const auto& it) { return it.second.from == OpenName::From::nowhere; });
}

Number integer(Whole value, Language language) {
  return {.type = language == Language::cpp && fits(value, {}) ? NumberType{} : long_type,
          .whole = value};
}

Number truth(bool value) { return {.type = bool_type, .whole = value ? 1 : 0}; }

Number literal(const std::string& token, Language language, Remarks& remarks) {
  std::string digits = lower_case(token);
  std::erase(digits, language == Language::cpp ? '\'' : '_');
  if (digits.starts_with("0x") || digits.find_first_of(".e") == std::string::npos)
    return integer_literal(token, digits, language, remarks);
  const bool is_single = digits.ends_with('f');
  if (is_single) digits.pop_back();
  const std::optional<double> value =
      is_single ? std::optional<double>(parse_number<float>(digits)) : parse_number<double>(digits);
  if (!value) refuse("{} is not a number", excerpt(token));
  return real_number(*value, is_single ? float_type : double_type);
}

NumberType common_type(NumberType a, NumberType b) {
  a = promoted(a);
  b = promoted(b);
  if (a.is_float != b.is_float) return a.is_float ? a : b;
  if (a.bits != b.bits) return a.bits > b.bits ? a : b;
  return a.is_signed ? b : a;
}

Number converted(const Number& number, NumberType type, Remarks& remarks) {
  Number result = number;
  result.type = type;
  if (type.bits == 1) return truth(number.is_true());
  if (type.is_float) {
    const bool rounds_once = type.bits == 32 && !number.type.is_float;
    result.real =
        real_number(rounds_once ? static_cast<float>(number.whole) : number.as_real(), type).real;
  } else if (!number.type.is_float) {
    result.whole = wrapped(number.whole, type);
    if (result.whole != number.whole)
      remarks.note(
          fmt::format("{} becomes {} as {}.", number.whole, result.whole, type_name(type)));
  } else if (std::abs(number.real) < 0x1p64 && fits(static_cast<Whole>(number.real), type)) {
    result.whole = static_cast<Whole>(number.real);
    if (result.as_real() != number.real && !number.is_sum)
      result.truncation =
          fmt::format("{} becomes {}: the fraction is cut off.", number.text(), result.whole);
  } else {
    result.whole = 0;
    remarks.fail(fmt::format("{} does not fit {}, which C++ leaves undefined", number.text(),
                             type_name(type)));
  }
  return result;
}

Number calculate(std::string_view operation, const Number& a, const Number& b, Language language,
                 Remarks& remarks) {
  const bool is_python = language == Language::python;
  const bool gives_float =
      is_python && (operation == "/" || (operation == "**" && b.as_real() < 0));
  const NumberType type = gives_float ? double_type : common_type(a.type, b.type);
  Number result = type.is_float ? with_floats(operation, converted(a, type, remarks).real,
                                              converted(b, type, remarks).real, type, remarks)
                                : with_integers(operation, a, b, language, remarks);
  result.is_sum =
      operation == "+" || operation == "-" || (type.is_float && operation == "/" && a.is_sum);
  if (operation == "*") result.truncation = a.truncation.empty() ? b.truncation : a.truncation;
  return result;
}

Number calculate(std::string_view operation, const Number& a, Remarks& remarks) {
  if (operation == "!") return truth(!a.is_true());
  Number result{
      .type = promoted(a.type), .whole = a.whole, .real = operation == "-" ? -a.real : a.real};
  if (operation == "~" && a.type.is_float) remarks.fail("~ is understood for whole numbers only");
  if (operation != "+") result.whole = wrapped(operation == "-" ? -a.whole : ~a.whole, result.type);
  return result;
}

}  // namespace voxscope::paste
