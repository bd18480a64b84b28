// From a coordinate to texel indices and weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "voxscope/texture_unit/resource.hpp"

namespace voxscope::texture_unit {

/// Stands for a texel index where the border colour is read instead.
inline constexpr std::int64_t border_texel = -1;

/// How many fractional bits of a normalized coordinate survive on each axis of a volume.
constexpr std::array<int, 3> coordinate_bits(const Extent& extent) {
  if (extent[2] > 16384) return {23, 23, 23};
  const bool deep = extent[2] > 2300;
  const bool wide = deep || extent[0] > 8192 || extent[1] > 8192;
  return {wide ? 22 : 21, wide ? 22 : 21, deep ? 22 : 21};
}

/// The same for one level or layer of any kind.
constexpr std::array<int, 3> coordinate_bits(Kind kind, const Extent& extent) {
  if (coordinate_count(kind) == 3) return coordinate_bits(extent);
  const bool is_plain = kind == Kind::array_1d || kind == Kind::array_2d || kind == Kind::pitch_2d;
  const std::int64_t longest = std::max(extent[0], extent[1]);
  const int bits = 21 + (longest > 8192 ? 1 : 0) + (longest > (is_plain ? 65536 : 16384) ? 1 : 0);
  return {bits, bits, bits};
}

/// In 256ths, after the bias and the clamps.
inline int level_of_detail(float lod, const Descriptor& descriptor, int levels) {
  const auto cut = [](float value, float reach, float for_nan) {
    return static_cast<int>(256 * (std::isnan(value) ? for_nan : std::clamp(value, -reach, reach)));
  };
  const auto setting = [&](float value) { return cut(value, last_level, last_level); };
  const int biased = cut(lod, 128, 0) + setting(descriptor.mip_bias);
  const int clamped =
      std::max(std::min(biased, setting(descriptor.max_level)), setting(descriptor.min_level));
  return std::clamp(clamped, 0, 256 * (levels - 1));
}

/// What the texture unit makes of one coordinate.
struct AxisTrace {
  Address mode = Address::clamp;            ///< The mode that really acts.
  double position = 0;                      ///< In texels, after scaling.
  std::array<std::int64_t, 2> requested{};  ///< Lower and upper index before the address mode.
  std::array<std::int64_t, 2> texel{};      ///< The same after it; may be border_texel.
  int fraction = 0;                         ///< The upper texel's share, in 256ths.
  int bits = 0;  ///< The fractional bits kept, if the coordinate is normalized.
};

inline std::int64_t apply_address(std::int64_t index, std::int64_t length, Address mode) {
  if (index >= 0 && index < length) return index;
  if (mode == Address::clamp) return index < 0 ? 0 : length - 1;
  if (mode == Address::border) return border_texel;
  const std::int64_t period = mode == Address::wrap ? length : 2 * length;
  const std::int64_t phase = ((index % period) + period) % period;
  return phase < length ? phase : period - 1 - phase;
}

/// The coordinate with NaN and subnormals as zero, and brought near enough for integer arithmetic
/// in a way that leaves the texels read unchanged.
inline double usable_coordinate(float coordinate, Address mode, bool normalized) {
  if (!(std::fabs(coordinate) >= std::numeric_limits<float>::min())) return 0;
  const double reach = normalized ? 256 : 0x1p40;
  const double value = coordinate;
  if (std::fabs(value) <= reach) return value;
  if (mode == Address::clamp || mode == Address::border) return std::copysign(reach, value);
  return std::isinf(value) ? 0 : std::fmod(value, 2.0);
}

inline AxisTrace trace_axis(float coordinate, std::int64_t length, int bits, Address mode,
                            const Descriptor& descriptor) {
  AxisTrace axis;
  axis.mode = effective_address(mode, descriptor.normalized);
  const double usable = usable_coordinate(coordinate, axis.mode, descriptor.normalized);

  std::int64_t in_512ths = 0;
  if (descriptor.normalized) {
    axis.bits = bits;
    const auto one = static_cast<double>(1 << bits);
    const std::int64_t scaled = static_cast<std::int64_t>(std::floor(usable * one)) * length;
    axis.position = static_cast<double>(scaled) / one;
    in_512ths = scaled >> (bits - 9);
  } else {
    axis.position = usable;
    in_512ths = static_cast<std::int64_t>(std::floor(usable * 512));
  }

  if (descriptor.filter == Filter::point) {
    axis.requested = {in_512ths >> 9, in_512ths >> 9};
  } else {
    const std::int64_t fixed = ((in_512ths + 1) >> 1) - 128;
    const bool past_the_centres = fixed < 0 || fixed > 256 * (length - 1);
    axis.requested = {fixed >> 8, (fixed >> 8) + 1};
    axis.fraction =
        axis.mode == Address::clamp && past_the_centres ? 0 : static_cast<int>(fixed & 255);
  }
  axis.texel = {apply_address(axis.requested[0], length, axis.mode),
                apply_address(axis.requested[1], length, axis.mode)};
  return axis;
}

/// Corners are numbered with bit 0 for the upper x, bit 1 for the upper y, bit 2 for the upper z.
using Weights = std::array<int, 8>;

/// The far z plane's part of a mipmap level's share, for the fraction c along z.
constexpr int far_share(int c, int share) { return (share * c + 127) >> 8; }

/// The eight weights in whole 256ths, which add up to `share`, for fractions a, b, c along x, y, z.
constexpr Weights corner_weights(int a, int b, int c, int share = 256) {
  Weights weights{};
  for (unsigned first = 0; first < 8; first += 4) {
    const int plane = first == 0 ? share - far_share(c, share) : far_share(c, share);
    const int right = (plane * a + 128) >> 8;
    weights[first + 3] = (right * b + 128) >> 8;
    weights[first + 1] = right - weights[first + 3];
    weights[first + 2] = ((plane - right) * b + 127) >> 8;
    weights[first] = plane - right - weights[first + 2];
  }
  return weights;
}

/// Bit k is set if corner k takes part: it does unless it is the upper one along an axis whose
/// fraction is zero. Its weight may still round to zero.
constexpr unsigned corners_in_use(int a, int b, int c) {
  return (a == 0 ? 0x55U : 0xFFU) & (b == 0 ? 0x33U : 0xFFU) & (c == 0 ? 0x0FU : 0xFFU);
}

}  // namespace voxscope::texture_unit
