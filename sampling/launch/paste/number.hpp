// Arithmetic in C++'s own types, as on 64-bit Linux. Python's integers are taken to have 64 bits.
#pragma once

#include <map>
#include <optional>

#include "sampling/launch/paste/tokens.hpp"

namespace voxscope::paste {

/// Holds any value of any integer type.
__extension__ using Whole = __int128;

struct NumberType {
  int bits = 32;  ///< 1 for bool.
  bool is_signed = true;
  bool is_float = false;

  bool operator==(const NumberType&) const = default;
};

inline constexpr NumberType bool_type{1, false};
inline constexpr NumberType unsigned_type{32, false};
inline constexpr NumberType long_type{64};
inline constexpr NumberType size_type{64, false};
inline constexpr NumberType float_type{32, true, true};
inline constexpr NumberType double_type{64, true, true};

struct Number {
  NumberType type;
  Whole whole = 0;
  double real = 0;
  bool is_sum = false;  ///< As in (n + 255) / 256, which loses nothing by truncating.
  std::string
      truncation;  ///< A note about a fraction that it lost. Adding to it makes up for that.

  [[nodiscard]] double as_real() const { return type.is_float ? real : static_cast<double>(whole); }
  [[nodiscard]] bool is_true() const { return as_real() != 0; }
  [[nodiscard]] std::string text() const;
};

/// A name that the text uses, and does not define.
struct OpenName {
  enum class From : std::uint8_t { nowhere, extent, user };

  From from = From::nowhere;
  std::string value;
};

/// What a value rests on. It only reaches the user if the launch uses that value.
struct Remarks {
  std::map<std::string, OpenName> names;
  std::vector<std::string> notes;
  std::string problem;  ///< The first one.
  bool has_comma_operator = false;

  void note(const std::string& text);
  void fail(const std::string& text);
  void add(const Remarks& other);
  [[nodiscard]] bool lacks_names() const;
};

/// An int if it fits, as a literal would be.
Number integer(Whole value, Language language);
Number truth(bool value);
/// Throws InputError.
Number literal(const std::string& token, Language language, Remarks& remarks);

/// The type in which C++ combines the two.
NumberType common_type(NumberType a, NumberType b);
Number converted(const Number& number, NumberType type, Remarks& remarks);

/// For any operator of either language that evaluates both sides.
Number calculate(std::string_view operation, const Number& a, const Number& b, Language language,
                 Remarks& remarks);
/// For + - ~ and !.
Number calculate(std::string_view operation, const Number& a, Remarks& remarks);

}  // namespace voxscope::paste
