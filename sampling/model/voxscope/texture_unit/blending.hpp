// Linear filtering: from eight texels and their weights to a result.
#pragma once

#include <algorithm>
#include <optional>

#include "voxscope/texture_unit/addressing.hpp"
#include "voxscope/texture_unit/texel.hpp"

namespace voxscope::texture_unit {

using Corners = std::array<std::uint32_t, 8>;

/// What is read from one mipmap level. An empty one adds nothing.
struct Footprint {
  Corners texels{};
  Weights weights{};
  unsigned in_use = 0;
};

/// Filtered integers are whole multiples of 1 / filtered_one, even when the texels have 8 bits.
constexpr std::int32_t filtered_one(TexelType type) {
  return is_signed_integer(type) ? 32767 : 65535;
}

constexpr std::int64_t weighted_sum(TexelType type, const Corners& texels, const Weights& weights) {
  std::int64_t sum = 0;
  for (unsigned k = 0; k < 8; ++k) sum += integer_value(type, texels[k]) * weights[k];
  return sum;
}

constexpr float normalized_sum(TexelType type, std::int64_t sum) {
  std::int64_t wide = (sum + 128) >> 8;
  if (type == TexelType::uint8) wide += sum;
  // Shifts that come close to a factor of 32767 / (127 * 256).
  if (type == TexelType::int8) wide = sum + ((sum + 16 * (sum >> 12) + 64) >> 7);
  const std::int64_t one = filtered_one(type);
  return static_cast<float>(std::max(wide, -one)) / static_cast<float>(one);
}

constexpr float blend_integers(TexelType type, const Corners& texels, const Weights& weights) {
  return normalized_sum(type, weighted_sum(type, texels, weights));
}

/// Filters IEEE floats with the given field widths; returns bits in that same format.
template <int ExponentBits, int MantissaBits, bool FlushSubnormals>
class FloatBlender {
 public:
  static constexpr std::uint32_t blend(const Corners& texels, const Weights& weights,
                                       unsigned in_use) {
    return blend({texels, weights, in_use}, {});
  }

  static constexpr std::uint32_t blend(const Footprint& lower, const Footprint& upper) {
    if (const auto special = special_result(lower, upper)) return *special;
    const Plane first = add_level({.sum = 0, .exponent = 1}, lower);
    const Plane total = upper.in_use == 0 ? first : add_level(first, upper);
    return round(total.sum, total.exponent);
  }

 private:
  static constexpr int guard_bits = 4;
  static constexpr int weight_bits = 8;
  static constexpr std::uint32_t hidden_bit = 1U << MantissaBits;
  static constexpr std::uint32_t sign_bit = hidden_bit << ExponentBits;
  static constexpr std::uint32_t infinity = sign_bit - hidden_bit;
  static constexpr std::uint32_t nan = sign_bit - 1;

  struct Plane {
    std::int64_t sum;
    int exponent;
  };

  static constexpr int exponent(std::uint32_t texel) {
    return std::max(1, static_cast<int>((texel & infinity) >> MantissaBits));
  }

  static constexpr std::uint32_t significand(std::uint32_t texel) {
    const std::uint32_t fraction = texel & (hidden_bit - 1);
    if ((texel & infinity) != 0) return hidden_bit | fraction;
    return FlushSubnormals ? 0 : fraction;
  }

  // NaN, the infinities and -0 depend on which corners are in use, not on their weights.
  static constexpr std::optional<std::uint32_t> special_result(const Footprint& lower,
                                                               const Footprint& upper) {
    std::optional<std::uint32_t> infinite;
    bool all_negative_zero = true;
    for (unsigned left = lower.in_use | upper.in_use << 8; left != 0; left &= left - 1) {
      const auto k = static_cast<unsigned>(std::countr_zero(left));
      const std::uint32_t texel = (k < 8 ? lower : upper).texels[k % 8];
      all_negative_zero = all_negative_zero && texel >= sign_bit && significand(texel) == 0;
      if ((texel & infinity) != infinity) continue;
      if ((texel & nan) != infinity || (infinite && *infinite != texel)) return nan;
      infinite = texel;
    }
    return all_negative_zero ? sign_bit : infinite;
  }

  static constexpr Plane sum_plane(const Corners& texels, const Weights& weights, unsigned first) {
    Plane plane{.sum = 0, .exponent = 1};
    for (unsigned k = first; k < first + 4; ++k) {
      if (weights[k] != 0) plane.exponent = std::max(plane.exponent, exponent(texels[k]));
    }
    for (unsigned k = first; k < first + 4; ++k) {
      const int shift = std::clamp(plane.exponent - exponent(texels[k]), 0, 31);
      const std::int64_t cut = (significand(texels[k]) << guard_bits) >> shift;
      plane.sum += (texels[k] >= sign_bit ? -cut : cut) * weights[k];
    }
    return plane;
  }

  static constexpr std::int64_t aligned(const Plane& plane, int shared) {
    const int shift = plane.exponent - shared;
    return shift >= 0 ? plane.sum << shift : plane.sum >> std::min(-shift, 63);
  }

  static constexpr Plane add_level(const Plane& so_far, const Footprint& level) {
    const Plane near = sum_plane(level.texels, level.weights, 0);
    const Plane far = sum_plane(level.texels, level.weights, 4);
    const int shared = std::max({so_far.exponent, near.exponent, far.exponent}) & ~3;
    return {aligned(so_far, shared) + aligned(near, shared) + aligned(far, shared), shared};
  }

  static constexpr std::uint32_t round(std::int64_t total, int shared) {
    if (total == 0) return 0;
    const std::int64_t magnitude = total < 0 ? -total : total;
    const int top_bit = 63 - std::countl_zero(static_cast<std::uint64_t>(magnitude));
    const int unit = shared - guard_bits - weight_bits;
    const int biased = std::max(top_bit - MantissaBits + unit, 1);
    const int dropped = biased - unit;
    const std::int64_t kept =
        dropped > 0 ? ((magnitude >> (dropped - 1)) + 1) >> 1 : magnitude << -dropped;
    // The hidden bit, and a carry out of the rounding, add to the exponent.
    const std::int64_t bits = (static_cast<std::int64_t>(biased - 1) << MantissaBits) + kept;
    const bool flushed = FlushSubnormals && bits < static_cast<std::int64_t>(hidden_bit);
    return (total < 0 ? sign_bit : 0) | (flushed ? 0 : static_cast<std::uint32_t>(bits));
  }
};

/// The bits that filtering returns for two mipmap levels.
constexpr std::uint32_t blend(TexelType type, ReadMode read_mode, const Footprint& lower,
                              const Footprint& upper) {
  if (type == TexelType::float32) return FloatBlender<8, 23, true>::blend(lower, upper);
  if (type == TexelType::float16)
    return std::bit_cast<std::uint32_t>(
        half_to_float(FloatBlender<5, 10, false>::blend(lower, upper)));
  const std::int64_t sum = weighted_sum(type, lower.texels, lower.weights) +
                           weighted_sum(type, upper.texels, upper.weights);
  if (read_mode == ReadMode::normalized_float)
    return std::bit_cast<std::uint32_t>(normalized_sum(type, sum));
  return static_cast<std::uint32_t>((sum + (bit_count(type) == 32 ? 0 : 128)) >> 8);
}

/// The bits of the float that linear filtering returns for one level.
constexpr std::uint32_t blend(TexelType type, const Corners& texels, const Weights& weights,
                              unsigned in_use) {
  return blend(type, ReadMode::normalized_float, {texels, weights, in_use}, {});
}

}  // namespace voxscope::texture_unit
