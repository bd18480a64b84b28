// Floats, NaN and infinity by their bits. The recorder uses this too, on the host and on the GPU.
#pragma once

#include <cstdint>

namespace voxscope::capture {

/// Whether the bits are those of a float32 of an everyday size. Small integers are not.
constexpr bool looks_like_float(std::uint32_t bits) {
  const std::uint32_t exponent = bits >> 23 & 255;
  return exponent > 127 - 40 && exponent < 127 + 60;
}

constexpr bool looks_like_double(std::uint64_t bits) {
  const std::uint64_t exponent = bits >> 52 & 2047;
  return exponent > 1023 - 100 && exponent < 1023 + 100;
}

/// What some memory holds.
enum class Numbers : std::uint8_t { no_floats, unknown, float16, bfloat16, float32, float64 };

struct FloatFormat {
  unsigned size;
  std::uint64_t infinity;

  [[nodiscard]] constexpr std::uint64_t sign() const { return std::uint64_t{1} << (8 * size - 1); }
  [[nodiscard]] constexpr std::uint64_t all_ones() const { return 2 * sign() - 1; }
  [[nodiscard]] constexpr std::uint64_t lowest_exponent() const { return infinity & -infinity; }
  [[nodiscard]] constexpr std::uint64_t magnitude(std::uint64_t bits) const {
    return bits & (sign() - 1);
  }
  [[nodiscard]] constexpr bool is_infinite(std::uint64_t bits) const {
    return magnitude(bits) == infinity;
  }
  /// All ones is -1 far more often than it is a NaN.
  [[nodiscard]] constexpr bool is_nan(std::uint64_t bits) const {
    return magnitude(bits) > infinity && bits != all_ones();
  }
  /// Languages spell NaN with just one of the fraction's top two bits, and the GPU's arithmetic
  /// never does.
  [[nodiscard]] constexpr bool is_literal_nan(std::uint64_t bits) const {
    return bits == (infinity | lowest_exponent() / 2) || bits == (infinity | lowest_exponent() / 4);
  }
  [[nodiscard]] constexpr bool is_computed_nan(std::uint64_t bits) const {
    return is_nan(bits) && !is_literal_nan(bits);
  }
  /// The one that an invalid operation gives.
  [[nodiscard]] constexpr std::uint64_t gpu_nan() const {
    return size == 8 ? 0xFFF8000000000000 : sign() - 1;
  }
  /// Whether any value in eight bytes has all of its exponent's bits.
  [[nodiscard]] constexpr bool has_nonfinite(std::uint64_t word) const {
    const std::uint64_t each = size == 2 ? 0x0001000100010001 : (size == 4 ? 0x100000001 : 1);
    return (((word & infinity * each) + lowest_exponent() * each) & sign() * each) != 0;
  }
};

/// float32 stands in for the unknown, since the upper half of such a double is such a float.
constexpr FloatFormat float_format(Numbers numbers) {
  switch (numbers) {
    case Numbers::float16: return {2, 0x7C00};
    case Numbers::bfloat16: return {2, 0x7F80};
    case Numbers::float64: return {8, 0x7FF0000000000000};
    default: return {4, 0x7F800000};
  }
}

/// Of NaNs or of infinities, after a launch.
struct Tally {
  unsigned long long written = 0;  ///< Those that it may have computed.
  unsigned long long all = 0;
};

struct Tallies {
  Tally nans;
  Tally infinities;

  /// For eight bytes. Where the type is not known, only the GPU's own NaN counts.
  constexpr void add(Numbers numbers, std::uint64_t before, std::uint64_t after) {
    const bool is_known = numbers != Numbers::unknown;
    add(float_format(numbers), is_known, before, after);
    if (!is_known) add(float_format(Numbers::float64), false, before, after);
  }

 private:
  constexpr void add(const FloatFormat& format, bool is_known, std::uint64_t before,
                     std::uint64_t after) {
    for (unsigned shift = 0; shift < 64; shift += 8 * format.size) {
      const std::uint64_t bits = after >> shift & format.all_ones();
      const bool is_changed = bits != (before >> shift & format.all_ones());
      if (format.is_infinite(bits)) {
        ++infinities.all;
        infinities.written += is_changed ? 1 : 0;
      } else if (is_known ? format.is_computed_nan(bits) : bits == format.gpu_nan()) {
        // It may have been written over a NaN with the same bits.
        nans.written = ++nans.all;
      }
    }
  }
};

}  // namespace voxscope::capture
