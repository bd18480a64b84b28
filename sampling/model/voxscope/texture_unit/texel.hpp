// Single texels. A texel travels as its bits, in the low end of a 32-bit word.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "voxscope/texture_unit/descriptor.hpp"

namespace voxscope::texture_unit {

constexpr float half_to_float(std::uint32_t half) {
  const std::uint32_t sign = (half & 0x8000U) << 16;
  const std::uint32_t magnitude = half & 0x7FFFU;
  if (magnitude >= 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | (magnitude << 13));
  if (magnitude >= 0x400U) return std::bit_cast<float>(sign | ((magnitude << 13) + (112U << 23)));
  const float subnormal = static_cast<float>(magnitude) * 0x1p-24F;
  return sign != 0 ? -subnormal : subnormal;
}

/// Rounds towards zero, so a finite value never becomes infinite.
constexpr std::uint32_t truncate_to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t sign = (bits >> 16) & 0x8000U;
  const std::uint32_t magnitude = bits & 0x7FFFFFFFU;
  if (magnitude >= 0x7F800000U) return sign | (magnitude == 0x7F800000U ? 0x7C00U : 0x7FFFU);
  if (magnitude >= (113U << 23)) return sign | std::min((magnitude - (112U << 23)) >> 13, 0x7BFFU);
  return sign | static_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p24F);
}

/// The number held by an integer texel.
constexpr std::int64_t integer_value(TexelType type, std::uint32_t texel) {
  if (!is_signed_integer(type)) return texel;
  const int unused = 32 - bit_count(type);
  return static_cast<std::int32_t>(texel << unused) >> unused;
}

/// The number held by a texel of any type.
constexpr double texel_value(TexelType type, std::uint32_t texel) {
  if (type == TexelType::float32) return std::bit_cast<float>(texel);
  if (type == TexelType::float16) return half_to_float(texel);
  return static_cast<double>(integer_value(type, texel));
}

/// The texel that stands outside the volume in border mode.
inline std::uint32_t border_as_texel(TexelType type, const Descriptor& descriptor) {
  if (type == TexelType::float16) return truncate_to_half(descriptor.border);
  const std::uint32_t mask = ~0U >> (32 - bit_count(type));
  // Read as elements, even an integer texture takes the float's bits as they are.
  if (descriptor.read_mode == ReadMode::element) {
    return std::bit_cast<std::uint32_t>(descriptor.border) & mask;
  }
  if (std::isnan(descriptor.border)) return 0;
  const double value = std::clamp<double>(descriptor.border, is_signed_integer(type) ? -1 : 0, 1);
  const std::int64_t one = normalized_one(type);
  const std::int64_t steps = 16 * (one + 1);
  const auto cut = static_cast<std::int64_t>(std::fabs(value) * static_cast<double>(steps));
  const std::int64_t magnitude = (cut * one + steps / 2 - 1) / steps;
  return static_cast<std::uint32_t>(value < 0 ? -magnitude : magnitude) & mask;
}

/// The bits that point filtering returns for a texel.
constexpr std::uint32_t read_texel(TexelType type, ReadMode read_mode, std::uint32_t texel) {
  if (type == TexelType::float32) return texel;
  if (type == TexelType::float16) return std::bit_cast<std::uint32_t>(half_to_float(texel));
  const std::int64_t value = integer_value(type, texel);
  if (read_mode == ReadMode::element) return static_cast<std::uint32_t>(value);
  const float quotient = static_cast<float>(value) / static_cast<float>(normalized_one(type));
  return std::bit_cast<std::uint32_t>(std::max(quotient, -1.0F));
}

/// The number that the bits of a result stand for.
constexpr double result_value(ResultType type, std::uint32_t bits) {
  if (type == ResultType::float32) return std::bit_cast<float>(bits);
  if (type == ResultType::int32) return static_cast<std::int32_t>(bits);
  return bits;
}

/// Whether two results have the same bits, any NaN standing for any NaN.
inline bool same_result(ResultType type, std::uint32_t a, std::uint32_t b) {
  return a == b || (std::isnan(result_value(type, a)) && std::isnan(result_value(type, b)));
}

}  // namespace voxscope::texture_unit
