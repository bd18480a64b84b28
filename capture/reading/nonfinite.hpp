// Whether a launch made a NaN or an overflow of its own. The recorder asks this to know what to
// save, and a report asks it again of what was saved.
#pragma once

#include <optional>
#include <span>

#include "capture/file/records.hpp"
#include "capture/reading/cubin.hpp"
#include "capture/reading/number_formats.hpp"
#include "capture/reading/signature.hpp"

namespace voxscope::capture {

Numbers numbers_of(const std::optional<ElementType>& type);

/// One of a launch's memories. Both contents have the same size.
struct JudgedArray {
  Numbers numbers;
  std::string_view before;
  std::string_view after;
};

/// By the look of its values, if that is not known.
Numbers likely_numbers(const JudgedArray& array);

struct JudgedLaunch {
  const Kernel& kernel;
  std::string_view arguments;
  const Cubin::Function* code;  ///< Null if it is not known.
  std::span<const JudgedArray> arrays;
};

struct Verdict {
  enum class Doubt : std::uint8_t {
    none,
    input_had_nan,
    code_has_nan,
    may_be_integers,
    no_large_value  ///< An infinity then comes from a division by zero, which may be meant.
  };

  Doubt doubt = Doubt::none;
  std::size_t array = 0;
  std::int64_t first = 0;  ///< In bytes.
  std::int64_t count = 0;
  std::size_t input = 0;  ///< The one that had NaN.
};

/// Both are empty if it made none, passed on those of its inputs, or wrote them on purpose.
std::optional<Verdict> judge_nans(const JudgedLaunch& launch);
std::optional<Verdict> judge_infinities(const JudgedLaunch& launch);

/// Whether one of its small arguments is a NaN, or an infinity. Then it writes those on purpose.
bool is_given_nan(const Kernel& kernel, std::string_view arguments);
bool is_given_infinity(const Kernel& kernel, std::string_view arguments);

/// Puts finite values of the same array where it has NaN.
void replace_nans(Numbers numbers, std::span<char> bytes);

}  // namespace voxscope::capture
