// Counting NaN and infinities, which are the numbers in which all bits of the exponent are set.
#pragma once

#include <cstring>
#include <limits>

#include "voxscope/show/protocol.hpp"

namespace voxscope::live {

/// A complex number counts as two. 0 for integers.
constexpr int float_size(const ValueType& type) {
  if (type.kind == 'c') return type.size / 2;
  return type.kind == 'f' || type.kind == 'B' ? type.size : 0;
}

/// Those of all the floats in 8 bytes.
constexpr std::uint64_t exponent_bits(const ValueType& type) {
  if (type.kind == 'B') return 0x7F80'7F80'7F80'7F80;
  if (float_size(type) == 2) return 0x7C00'7C00'7C00'7C00;
  return float_size(type) == 4 ? 0x7F80'0000'7F80'0000 : 0x7FF0'0000'0000'0000;
}

/// Looks at every `Step`-th word.
template <class Word, std::int64_t Step = 1>
std::uint64_t count_full_exponents(const char* bytes, std::int64_t size, std::uint64_t bits,
                                   bool is_big_endian) {
  const auto exponent = static_cast<Word>(is_big_endian ? __builtin_bswap64(bits) : bits);
  // Compilers use SIMD at -O2 only for a loop whose length they know.
  constexpr std::int64_t block = 256;
  const auto* word = reinterpret_cast<const Word*>(bytes);
  std::int64_t left = size / static_cast<std::int64_t>(sizeof(Word));
  std::uint64_t count = 0;
  for (; left >= block; left -= block, word += block) {
    Word in_block = 0;
    for (std::int64_t i = 0; i < block; i += Step)
      in_block = static_cast<Word>(in_block + ((word[i] & exponent) == exponent));
    count += in_block;
  }
  for (std::int64_t i = 0; i < left; i += Step) count += (word[i] & exponent) == exponent;
  return count;
}

/// `values` are packed and aligned.
inline std::uint64_t count_not_finite(const char* values, std::int64_t bytes,
                                      const ValueType& type) {
  const bool is_big = type.is_big_endian != 0;
  const std::uint64_t bits = exponent_bits(type);
  // The byte at which a long double has its exponent.
  const int top = std::numeric_limits<long double>::digits == 64 ? 8 : 14;
  const int at = is_big ? 14 - top : top;
  switch (float_size(type)) {
    case 2: return count_full_exponents<std::uint16_t>(values, bytes, bits, is_big);
    case 4: return count_full_exponents<std::uint32_t>(values, bytes, bits, is_big);
    case 8: return count_full_exponents<std::uint64_t>(values, bytes, bits, is_big);
    case 16:
      return count_full_exponents<std::uint16_t, 8>(values + at, bytes - at, 0x7FFF'7FFF'7FFF'7FFF,
                                                    is_big);
    default: return 0;
  }
}

}  // namespace voxscope::live
