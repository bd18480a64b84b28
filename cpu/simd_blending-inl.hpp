// Texels to results, on vectors. Compiled once for each instruction set, as Highway does it.
#if defined(VOXSCOPE_SIMD_BLENDING) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXSCOPE_SIMD_BLENDING
#undef VOXSCOPE_SIMD_BLENDING
#else
#define VOXSCOPE_SIMD_BLENDING
#endif

#include "cpu/simd_addressing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {

/// One z plane: x0y0, x1y0, x0y1, x1y1.
struct Quad {
  Ints t0, t1, t2, t3;
};

struct Fractions {
  Ints x, y, z;
};

HWY_INLINE Quad plane_weights(Ints plane, Ints a, Ints b) {
  const Ints right = hn::ShiftRight<8>(hn::Add(times_small(plane, a), all(128)));
  const Ints left = hn::Sub(plane, right);
  const Ints right_up = hn::ShiftRight<8>(hn::Add(times_small(right, b), all(128)));
  const Ints left_up = hn::ShiftRight<8>(hn::Add(times_small(left, b), all(127)));
  return {hn::Sub(left, left_up), hn::Sub(right, right_up), left_up, right_up};
}

HWY_INLINE Ints weighted_sum(const Quad& texels, const Quad& weights) {
  return hn::Add(hn::Add(hn::Mul(texels.t0, weights.t0), hn::Mul(texels.t1, weights.t1)),
                 hn::Add(hn::Mul(texels.t2, weights.t2), hn::Mul(texels.t3, weights.t3)));
}

HWY_INLINE Ints normalized(Ints value, std::int32_t one) {
  const Floats whole = hn::ConvertTo(floats, hn::Max(value, all(-one)));
  return hn::BitCast(ints, hn::Div(whole, all_floats(static_cast<float>(one))));
}

template <TexelType Type>
HWY_INLINE Ints finish_integers(Ints sum) {
  Ints wide = hn::ShiftRight<8>(hn::Add(sum, all(128)));
  if constexpr (Type == TexelType::uint8) wide = hn::Add(wide, sum);
  if constexpr (Type == TexelType::int8) {
    const Ints nudge = hn::Add(hn::ShiftLeft<4>(hn::ShiftRight<12>(sum)), all(64));
    wide = hn::Add(sum, hn::ShiftRight<7>(hn::Add(sum, nudge)));
  }
  return normalized(wide, filtered_one(Type));
}

HWY_INLINE Ints half_to_float(Ints half) {
  const Ints magnitude = hn::And(half, all(0x7FFF));
  const Ints rebias =
      hn::IfThenElse(hn::Ge(magnitude, all(0x7C00)), all(224 << 23), all(112 << 23));
  const Floats subnormal = hn::Mul(hn::ConvertTo(floats, magnitude), all_floats(0x1p-24F));
  return hn::Or(hn::ShiftLeft<16>(hn::Xor(half, magnitude)),
                hn::IfThenElse(hn::Lt(magnitude, all(0x400)), hn::BitCast(ints, subnormal),
                               hn::Add(hn::ShiftLeft<13>(magnitude), rebias)));
}

/// Blends float32 bits with the precision of Type. Says no, and leaves it to the model, for values
/// near the ends of the range and for negative zero.
template <TexelType Type>
class FloatBlend {
 public:
  static HWY_INLINE bool blend(Quad near, Quad far, const Quad& near_weights,
                               const Quad& far_weights, const Fractions& f, Ints& result) {
    const Ints top = hn::Max(highest_exponent(near), highest_exponent(far));
    Floats special = hn::Zero(floats);
    const bool has_special = !hn::AllTrue(ints, hn::Lt(top, all(exponent_mask)));
    if (HWY_UNLIKELY(has_special)) {
      special = hn::Add(take_special(near, f.x, f.y, all(1)), take_special(far, f.x, f.y, f.z));
    }
    const Plane a = sum_plane(near, near_weights);
    const Plane b = sum_plane(far, far_weights);
    const Ints shared = hn::And(hn::Max(a.exponent, b.exponent), all(0xFC << 23));
    // A plane far enough below the other is -1 or 0 after the shift, however far that is.
    const auto shift = [&](const Plane& plane) HWY_ATTR {
      return hn::BitCast(floats, hn::Add(hn::Max(hn::Sub(plane.exponent, shared), all(-(60 << 23))),
                                         all(127 << 23)));
    };
    const Floats total = rounded_sum(a, shift(a), b, shift(b));
    const Floats unit = hn::BitCast(
        floats, hn::Sub(hn::Max(shared, all(least_exponent)), all((mantissa + 12) << 23)));
    const Floats value = hn::Mul(total, unit);
    result = hn::BitCast(ints, value);

    // Only if the first texel is -0, or flushes to it, can all of them be.
    auto hard = hn::Or(hn::Lt(near.t0, all(INT32_MIN + (1 << 23))), hn::Or(a.is_tiny, b.is_tiny));
    if constexpr (is_half) {
      const auto subnormal =
          hn::And(hn::Lt(hn::Abs(value), all_floats(0x1p-14F)), hn::Ne(value, hn::Zero(floats)));
      hard = hn::Or(hard, hn::RebindMask(ints, subnormal));
    }
    if (HWY_UNLIKELY(has_special)) {
      result = hn::BitCast(ints, hn::IfThenElse(hn::Eq(special, hn::Zero(floats)), value, special));
    }
    return hn::AllFalse(ints, hard);
  }

 private:
  static constexpr bool is_half = Type == TexelType::float16;
  static constexpr int mantissa = is_half ? 10 : 23;
  static constexpr std::int32_t exponent_mask = 0xFF << 23;
  // For float16, that of its subnormals, rounded down; for float32, what keeps the scales normal.
  static constexpr std::int32_t least_exponent = (is_half ? 112 : 40) << 23;

  /// The sum is high * 256 + low. Exponents stay where a float has them.
  struct Plane {
    Ints high, low, exponent;
    hn::Mask<decltype(ints)> is_tiny;
  };

  static HWY_INLINE Ints exponent_of(Ints texel) { return hn::And(texel, all(exponent_mask)); }

  static HWY_INLINE Ints highest_exponent(const Quad& q) {
    return hn::Max(hn::Max(exponent_of(q.t0), exponent_of(q.t1)),
                   hn::Max(exponent_of(q.t2), exponent_of(q.t3)));
  }

  /// Zeroes NaN and infinities, and returns the sum of those in use.
  static HWY_INLINE Floats take_special(Quad& q, Ints a, Ints b, Ints c) {
    const auto take = [](Ints& texel, Ints in_use) HWY_ATTR {
      const auto special = hn::Eq(exponent_of(texel), all(exponent_mask));
      const Ints taken = hn::IfThenElseZero(hn::And(special, hn::Gt(in_use, all(0))), texel);
      texel = hn::IfThenZeroElse(special, texel);
      return hn::BitCast(floats, taken);
    };
    return hn::Add(hn::Add(take(q.t0, c), take(q.t1, hn::Min(a, c))),
                   hn::Add(take(q.t2, hn::Min(b, c)), take(q.t3, hn::Min(hn::Min(a, b), c))));
  }

  static HWY_INLINE Plane sum_plane(const Quad& q, const Quad& weights) {
    // A texel without weight may overflow when it is cut, and is then multiplied by zero.
    const auto counted = [](Ints texel, Ints weight) HWY_ATTR {
      return hn::IfThenZeroElse(hn::Eq(weight, all(0)), exponent_of(texel));
    };
    Plane plane{};
    plane.exponent = hn::Max(hn::Max(counted(q.t0, weights.t0), counted(q.t1, weights.t1)),
                             hn::Max(counted(q.t2, weights.t2), counted(q.t3, weights.t3)));
    if constexpr (is_half) plane.exponent = hn::Max(plane.exponent, all(113 << 23));
    plane.is_tiny =
        hn::And(hn::Lt(plane.exponent, all(least_exponent)), hn::Gt(plane.exponent, all(0)));
    // 2^(mantissa + 4 - exponent), in unsigned arithmetic since the biases add up past 255.
    const Ints biases = all(static_cast<std::int32_t>((254U + mantissa + 4) << 23));
    const Floats scale =
        hn::BitCast(floats, hn::Sub(biases, hn::Max(plane.exponent, all(least_exponent))));
    const auto cut = [&](Ints texel) HWY_ATTR {
      return hn::ConvertInRangeTo(ints, hn::Mul(hn::BitCast(floats, texel), scale));
    };
    const Quad whole{cut(q.t0), cut(q.t1), cut(q.t2), cut(q.t3)};
    plane.high = weighted_sum({hn::ShiftRight<8>(whole.t0), hn::ShiftRight<8>(whole.t1),
                               hn::ShiftRight<8>(whole.t2), hn::ShiftRight<8>(whole.t3)},
                              weights);
    // The full sum wraps around, but what it has over the high part is small.
    plane.low = hn::Sub(weighted_sum(whole, weights), hn::ShiftLeft<8>(plane.high));
    return plane;
  }

  /// Sums of 41 bits are exact in doubles, half a vector at a time.
  static HWY_INLINE Floats rounded_sum(const Plane& a, Floats shift_a, const Plane& b,
                                       Floats shift_b) {
    constexpr hn::Repartition<double, decltype(floats)> doubles;
    constexpr hn::RebindToSigned<decltype(doubles)> longs;
    constexpr hn::Half<decltype(floats)> half;
    const auto sum = [&](auto widen) HWY_ATTR {
      const auto aligned = [&](const Plane& plane, Floats shift) HWY_ATTR {
        return hn::Floor(hn::Mul(
            hn::MulAdd(widen(plane.high), hn::Set(doubles, 256), widen(plane.low)), widen(shift)));
      };
      constexpr std::int64_t last_place = std::int64_t{1} << (52 - mantissa);
      const auto bits = hn::BitCast(longs, hn::Add(aligned(a, shift_a), aligned(b, shift_b)));
      const auto away =
          hn::And(hn::Add(bits, hn::Set(longs, last_place / 2)), hn::Set(longs, -last_place));
      return hn::DemoteTo(half, hn::BitCast(doubles, away));
    };
    return hn::Combine(floats, sum([&](auto v) HWY_ATTR { return hn::PromoteUpperTo(doubles, v); }),
                       sum([&](auto v) HWY_ATTR { return hn::PromoteLowerTo(doubles, v); }));
  }
};

}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
