// Counting NaN and infinities, so that every update is checked whether the viewer gets it or not.
#pragma once

#include <limits>

#include "voxscope/show/array.hpp"

namespace voxscope::live {

/// Of every `Step`-th word, those in which all bits of the exponent are set.
template <class Word, std::int64_t Step = 1>
std::int64_t count_full_exponents(const char* bytes, std::int64_t size, Word exponent,
                                  bool is_big_endian) {
  std::array<char, sizeof(Word)> mask{};
  std::memcpy(mask.data(), &exponent, sizeof exponent);
  if (is_big_endian) std::reverse(mask.begin(), mask.end());
  std::memcpy(&exponent, mask.data(), sizeof exponent);
  const auto* words = reinterpret_cast<const Word*>(bytes);
  const std::int64_t length = size / static_cast<std::int64_t>(sizeof(Word));
  std::uint32_t count = 0;
  for (std::int64_t i = 0; i < length; i += Step) count += (words[i] & exponent) == exponent;
  return count;
}

/// `values` are packed, from the start of a page on. A complex number counts as two.
inline std::int64_t count_not_finite(const char* values, std::int64_t bytes,
                                     const ValueType& type) {
  if (type.kind != 'f' && type.kind != 'c' && type.kind != 'B') return 0;
  const int size = type.size / (type.kind == 'c' ? 2 : 1);
  const bool is_big = type.is_big_endian != 0;
  // The byte at which a long double has its exponent.
  const int top = std::numeric_limits<long double>::digits == 64 ? 8 : 14;
  const int exponent_at = is_big ? 14 - top : top;
  std::atomic<std::int64_t> count{0};
  for_each_part(bytes, [&](std::int64_t begin, std::int64_t end) {
    const char* part = values + begin;
    const std::int64_t length = end - begin;
    if (size == 2)
      count += count_full_exponents<std::uint16_t>(part, length, type.kind == 'B' ? 0x7F80 : 0x7C00,
                                                   is_big);
    if (size == 4) count += count_full_exponents<std::uint32_t>(part, length, 0x7F800000, is_big);
    if (size == 8)
      count +=
          count_full_exponents<std::uint64_t>(part, length, std::uint64_t{0x7FF} << 52, is_big);
    if (size == 16)
      count += count_full_exponents<std::uint16_t, 8>(part + exponent_at, length - exponent_at,
                                                      0x7FFF, is_big);
  });
  return count;
}

}  // namespace voxscope::live
