#include "capture/reading/nonfinite.hpp"

#include <algorithm>
#include <cstring>

#include "volume/marker.hpp"

namespace voxscope::capture {
namespace {

using Doubt = Verdict::Doubt;

// Larger structs have padding, in which anything may lie.
constexpr std::int64_t largest_plain_argument = 32;

std::uint64_t bits_at(std::string_view bytes, std::size_t offset, unsigned size) {
  const auto read = [&](auto bits) -> std::uint64_t {
    std::memcpy(&bits, bytes.data() + offset, sizeof bits);
    return bits;
  };
  return size == 8 ? read(std::uint64_t{})
                   : (size == 4 ? read(std::uint32_t{}) : read(std::uint16_t{}));
}

/// What words of no known type look like. Zeros, NaN and infinity say nothing.
struct WordCensus {
  /// It leaves out those that equal `old`, unless that is empty.
  WordCensus(std::string_view bytes, std::string_view old) {
    const FloatFormat wide = float_format(Numbers::float64);
    for (std::size_t at = 0; at + 4 <= bytes.size(); at += 4) {
      const auto bits = static_cast<std::uint32_t>(bits_at(bytes, at, 4));
      const std::size_t half = at / 4 % 2;
      if (bits == 0 || bits == marker || (!old.empty() && bits == bits_at(old, at, 4))) continue;
      const std::uint64_t pair = half == 1 ? bits_at(bytes, at - 4, 8) : 0;
      has_special_double |= pair == wide.gpu_nan() || wide.is_infinite(pair);
      const std::uint32_t exponent = bits >> 23 & 255;
      if (exponent == 255 && (bits >> 31 == 0 || bits == 0xFF800000)) continue;
      ++words[half];
      ++(looks_like_float(bits) ? everyday[half]
                                : (exponent > 127 && exponent < 255 ? huge : tiny));
      like_doubles +=
          half == 1 && std::abs(static_cast<int>(bits >> 20 & 2047) - 1023) < 300 ? 1 : 0;
    }
  }

  [[nodiscard]] std::int64_t all() const { return words[0] + words[1]; }
  [[nodiscard]] Numbers numbers() const {
    if (has_special_double ||
        (words[1] >= 8 && like_doubles * 10 > words[1] * 9 && everyday[0] * 10 < words[1] * 7))
      return Numbers::float64;
    // A third of random words are tiny as floats, and a quarter huge.
    const bool is_random = all() >= 64 && tiny * 5 > all() && huge * 7 > all();
    return is_random || tiny * 2 > all() ? Numbers::no_floats : Numbers::float32;
  }

  std::array<std::int64_t, 2> words{};  ///< These two by the place in a pair.
  std::array<std::int64_t, 2> everyday{};
  std::int64_t tiny = 0;
  std::int64_t huge = 0;
  std::int64_t like_doubles = 0;
  bool has_special_double = false;
};

/// An array of floats, value by value.
struct Floats {
  explicit Floats(const JudgedArray& given, std::size_t place)
      : array(&given),
        index(place),
        numbers(likely_numbers(given)),
        format(float_format(numbers)) {}

  [[nodiscard]] std::size_t size() const { return array->after.size() / format.size; }
  [[nodiscard]] std::uint64_t before(std::size_t i) const {
    return bits_at(array->before, i * format.size, format.size);
  }
  [[nodiscard]] std::uint64_t after(std::size_t i) const {
    return bits_at(array->after, i * format.size, format.size);
  }
  [[nodiscard]] bool is_guessed() const { return array->numbers == Numbers::unknown; }
  /// What is taken for floats may be negative integers, which have the bits of other NaNs.
  [[nodiscard]] bool is_nan(std::uint64_t bits) const {
    return is_guessed() ? bits == format.gpu_nan() || format.is_literal_nan(format.magnitude(bits))
                        : format.is_nan(bits);
  }
  [[nodiscard]] bool has_new_nan(std::size_t i) const {
    return after(i) != before(i) &&
           (is_guessed() ? after(i) == format.gpu_nan() : format.is_computed_nan(after(i)));
  }
  /// Calls `visit(i)` at least for each value that is or was NaN or infinite, and for few others.
  void for_each_special(const auto& visit) const {
    const std::size_t in_a_word = 8 / format.size;
    const std::size_t words = size() / in_a_word;
    for (std::size_t word = 0; word < words; ++word) {
      if (!format.has_nonfinite(bits_at(array->before, 8 * word, 8)) &&
          !format.has_nonfinite(bits_at(array->after, 8 * word, 8)))
        continue;
      for (std::size_t i = 0; i < in_a_word; ++i) visit(word * in_a_word + i);
    }
    for (std::size_t i = words * in_a_word; i < size(); ++i) visit(i);
  }
  [[nodiscard]] bool has_written_numbers() const {
    for (std::size_t i = 0; i < size(); ++i)
      if (before(i) != after(i) && !is_nan(after(i))) return true;
    return false;
  }
  /// Its power of two.
  [[nodiscard]] int exponent(std::uint64_t bits) const {
    return static_cast<int>(format.magnitude(bits) / format.lowest_exponent()) - most_exponent();
  }
  [[nodiscard]] int most_exponent() const {
    return static_cast<int>(format.infinity / format.lowest_exponent() / 2);
  }
  void count_at(std::size_t i, Verdict& verdict) const {
    verdict.array = index;
    if (verdict.count++ == 0) verdict.first = static_cast<std::int64_t>(i * format.size);
  }

  const JudgedArray* array;
  std::size_t index;
  Numbers numbers;
  FloatFormat format;
};

std::vector<Floats> floats_in(std::span<const JudgedArray> arrays) {
  std::vector<Floats> all;
  for (std::size_t i = 0; i < arrays.size(); ++i)
    if (all.emplace_back(arrays[i], i).numbers == Numbers::no_floats) all.pop_back();
  return all;
}

/// Two or four bytes of a pointer match by chance.
bool is_in_pointer(std::string_view arguments, std::size_t at) {
  const std::size_t word = at / 8 * 8;
  return word + 8 <= arguments.size() && bits_at(arguments, word + 6, 2) == 0 &&
         arguments[word + 5] != 0;
}

bool has_argument(const Kernel& kernel, std::string_view arguments, std::int64_t largest,
                  bool (FloatFormat::*is_wanted)(std::uint64_t) const) {
  for (const auto& [offset, size] : kernel.parameters) {
    if (size > largest) continue;
    for (const Numbers numbers :
         {Numbers::float16, Numbers::bfloat16, Numbers::float32, Numbers::float64}) {
      const FloatFormat format = float_format(numbers);
      // So do two bytes of a size.
      if (format.size == 2 && size > 2 && largest == largest_plain_argument) continue;
      for (std::int64_t byte = offset; byte + format.size <= offset + size; byte += format.size) {
        const auto at = static_cast<std::size_t>(byte);
        if ((format.*is_wanted)(bits_at(arguments, at, format.size)) &&
            (size < 8 || (format.size > 2 && largest > largest_plain_argument) ||
             !is_in_pointer(arguments, at)))
          return true;
      }
    }
  }
  return false;
}

struct NanCounts {
  Verdict fresh;      ///< Where there was a number.
  Verdict rewritten;  ///< Where there was another NaN.
  Verdict unchanged;  ///< Of those that are kept, the ones with the bits that arithmetic gives.
  std::int64_t kept = 0;
  std::int64_t healed = 0;

  explicit NanCounts(const Floats& it) {
    it.for_each_special([&](std::size_t i) {
      const bool was_nan = it.is_nan(it.before(i));
      if (it.has_new_nan(i)) {
        it.count_at(i, was_nan ? rewritten : fresh);
      } else if (was_nan) {
        ++(it.is_nan(it.after(i)) ? kept : healed);
        if (it.after(i) == it.format.gpu_nan()) it.count_at(i, unchanged);
      }
    });
  }
  /// If most of the NaNs that it wrote over are gone, they only marked an output.
  [[nodiscard]] bool is_input() const {
    return kept + rewritten.count > 0 && healed <= rewritten.count;
  }
};

/// Whether each new NaN lies where an input of as many values has one.
bool only_passes_on(const Floats& output, std::span<const Floats* const> inputs) {
  bool has_own = false;
  output.for_each_special([&](std::size_t i) {
    has_own = has_own ||
              (output.has_new_nan(i) && std::ranges::none_of(inputs, [&](const Floats* it) {
                 return it != &output && it->size() == output.size() && it->is_nan(it->before(i));
               }));
  });
  return !has_own;
}

bool has_constant(const JudgedLaunch& launch, std::initializer_list<std::uint32_t> words) {
  return launch.code != nullptr && launch.code->sets_one_of(words);
}

/// Roots and powers have that constant too, for their own NaN. powf() shows by its infinity.
bool has_nan_constant(const JudgedLaunch& launch, const Floats& output) {
  if (launch.code == nullptr || launch.code->has_roots_or_powers() ||
      has_constant(launch, {0x7F800000}))
    return false;
  if (output.format.size == 8) return has_constant(launch, {0xFFF80000});
  return has_constant(launch, {0x7FFFFFFF}) ||
         (output.format.size == 2 && has_constant(launch, {0x7FFF, 0x7FFF7FFF}));
}

/// What the values around a launch say of an overflow.
struct Extremes {
  int after = 0;  ///< The largest exponent.
  int before = 0;
  std::array<bool, 2> had_infinity{};  ///< By the sign bit.

  void add(const Floats& it) {
    const FloatFormat& format = it.format;
    for (std::size_t i = 0; i < it.size(); ++i) {
      const std::uint64_t old = it.before(i);
      const std::uint64_t now = it.after(i);
      // Masks often have the largest finite value in place of infinity.
      const auto is_bound = [&](std::uint64_t bits) {
        return format.is_infinite(bits) || format.magnitude(bits) == format.infinity - 1;
      };
      const auto exponent_of = [&](std::uint64_t bits) {
        return format.magnitude(bits) < format.infinity - 1 ? it.exponent(bits) : 0;
      };
      if (is_bound(old) && is_bound(now)) had_infinity[old >= format.sign() ? 1 : 0] = true;
      after = std::max(after, exponent_of(now));
      if (format.is_infinite(now)) before = std::max(before, exponent_of(old));
    }
  }
};

}  // namespace

Numbers numbers_of(const std::optional<ElementType>& type) {
  if (!type) return Numbers::unknown;
  switch (type->dtype) {
    case DType::float16: return type->is_bfloat16 ? Numbers::bfloat16 : Numbers::float16;
    case DType::float32: return Numbers::float32;
    case DType::float64: return Numbers::float64;
    default: return Numbers::no_floats;
  }
}

Numbers likely_numbers(const JudgedArray& array) {
  if (array.numbers != Numbers::unknown) return array.numbers;
  const WordCensus changed(array.after, array.before);
  return changed.has_special_double ? Numbers::float64
         : changed.all() >= 16      ? changed.numbers()
                                    : WordCensus(array.after, {}).numbers();
}

bool is_given_nan(const Kernel& kernel, std::string_view arguments) {
  return has_argument(kernel, arguments, largest_plain_argument, &FloatFormat::is_literal_nan);
}

bool is_given_infinity(const Kernel& kernel, std::string_view arguments) {
  return has_argument(kernel, arguments, largest_plain_argument, &FloatFormat::is_infinite);
}

std::optional<Verdict> judge_nans(const JudgedLaunch& launch) {
  if (is_given_nan(launch.kernel, launch.arguments)) return std::nullopt;
  const std::vector<Floats> all = floats_in(launch.arrays);
  const std::vector<NanCounts> counts(all.begin(), all.end());
  std::vector<const Floats*> inputs;
  for (std::size_t i = 0; i < all.size(); ++i)
    if (counts[i].is_input()) inputs.push_back(&all[i]);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const NanCounts& own = counts[i];
    Verdict verdict = own.fresh.count > 0 ? own.fresh : own.rewritten;
    verdict.count = own.fresh.count + own.rewritten.count;
    if (verdict.count == 0 || only_passes_on(all[i], inputs)) continue;
    if (!inputs.empty()) {
      verdict.doubt = Doubt::input_had_nan;
      verdict.input = inputs[0]->index;
    } else if (has_nan_constant(launch, all[i])) {
      if (!all[i].has_written_numbers()) continue;
      verdict.doubt = Doubt::code_has_nan;
    } else if (all[i].is_guessed() && all[i].numbers == Numbers::float32 &&
               WordCensus(all[i].array->after, {}).all() == 0 &&
               launch.kernel.name.find("float") == std::string::npos) {
      verdict.doubt = Doubt::may_be_integers;
    }
    return verdict;
  }
  // In an output that was marked with such NaNs, only a replay tells the new from the left over.
  for (const NanCounts& own : counts) {
    if (own.healed > 0 && own.unchanged.count > 0)
      return Verdict{Doubt::input_had_nan, own.unchanged.array, own.unchanged.first,
                     own.unchanged.count, own.unchanged.array};
  }
  return std::nullopt;
}

std::optional<Verdict> judge_infinities(const JudgedLaunch& launch) {
  if (is_given_infinity(launch.kernel, launch.arguments)) return std::nullopt;
  const std::vector<Floats> all = floats_in(launch.arrays);
  Extremes extremes;
  for (const Floats& it : all) extremes.add(it);
  const bool is_at_hand =
      has_argument(launch.kernel, launch.arguments, largest_size, &FloatFormat::is_infinite) ||
      has_constant(launch, {0x7F800000, 0xFF800000, 0x7FF00000, 0xFFF00000, 0xFC00, 0xFF80});
  for (const Floats& it : all) {
    Verdict verdict;
    bool has_positive = false;
    for (std::size_t i = 0; i < it.size(); ++i) {
      const bool is_negative = it.after(i) >= it.format.sign();
      if (!it.format.is_infinite(it.after(i)) || it.after(i) == it.before(i) ||
          extremes.had_infinity[is_negative ? 1 : 0] || (is_negative && is_at_hand))
        continue;
      it.count_at(i, verdict);
      has_positive |= !is_negative;
    }
    if (verdict.count == 0) continue;
    const bool may_be_passed_on = is_at_hand || std::ranges::count(extremes.had_infinity, true) > 0;
    const int largest = std::max(extremes.after, may_be_passed_on ? 0 : extremes.before);
    // A product of four such values overflows, and so does exp() of such an argument.
    const bool has_huge = largest >= std::max(it.most_exponent() / 4, 8);
    const bool has_large =
        has_positive && (2 << std::min(largest, 16)) > it.most_exponent() * 2 / 3;
    if (!has_huge && (may_be_passed_on || !has_positive)) continue;
    if (!has_huge && !has_large) verdict.doubt = Doubt::no_large_value;
    return verdict;
  }
  return std::nullopt;
}

void replace_nans(Numbers numbers, std::span<char> bytes) {
  const std::string_view view(bytes.data(), bytes.size());
  const JudgedArray array{numbers, view, view};
  const Floats it(array, 0);
  if (it.numbers == Numbers::no_floats) return;
  const std::uint64_t one = it.format.infinity / 2 & it.format.infinity;
  std::size_t source = 0;
  for (std::size_t i = 0; i < it.size(); ++i) {
    if (!it.is_nan(it.after(i))) continue;
    // Each takes the next, since equal neighbours could give a 0/0 of their own.
    while (source < it.size() && it.format.magnitude(it.after(source)) >= it.format.infinity)
      ++source;
    const std::uint64_t finite = source < it.size() ? it.after(source++) : one;
    std::memcpy(&bytes[i * it.format.size], &finite, it.format.size);
  }
}

}  // namespace voxscope::capture
