// Linear filtering of floats, on vectors. Compiled once for each instruction set, as Highway does
// it.
#if defined(VOXSCOPE_SIMD_FLOAT_BLEND) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXSCOPE_SIMD_FLOAT_BLEND
#undef VOXSCOPE_SIMD_FLOAT_BLEND
#else
#define VOXSCOPE_SIMD_FLOAT_BLEND
#endif

#include "cpu/simd_blending-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {

using Mask = hn::Mask<decltype(ints)>;

/// `value`, or zero where `weight` is.
HWY_INLINE Ints if_weighted(Ints weight, Ints value) {
#if HWY_TARGET == HWY_AVX2
  return Ints{_mm256_sign_epi32(value.raw, weight.raw)};
#else
  return hn::IfThenZeroElse(hn::Eq(weight, all(0)), value);
#endif
}

/// Blends float32 bits with the precision of Type.
///
/// For float32 the hardware's sums have up to 39 bits, and lanes have 32. So each sum is taken
/// twice: in integers, which wrap around and keep the low bits, and in floats, which keep the high
/// ones.
template <TexelType Type>
class FloatBlend {
 public:
  /// Returns the vectors that it leaves to the model: those with a result at the low end of the
  /// range.
  static HWY_INLINE std::uint32_t blend(const PerVector<Cell>& cells,
                                        const PerVector<Fractions>& fractions, std::size_t vectors,
                                        std::uint32_t* results) {
    PerVector<Weights> weights;
    PerVector<Exponents> exponents;
    for (std::size_t v = 0; v < vectors; ++v) {
      weights[v] = corner_weights(fractions[v]);
      exponents[v] = exponents_of(cells[v], weights[v]);
    }
    PerVector<Total> totals;
    for (std::size_t v = 0; v < vectors; ++v)
      totals[v] = total_of(cells[v], weights[v], exponents[v]);
    std::uint32_t unfinished = 0;
    for (std::size_t v = 0; v < vectors; ++v) {
      if (HWY_LIKELY(finish(totals[v], exponents[v], results + v * lanes))) continue;
      if (!blend_unusual(cells[v], fractions[v], results + v * lanes)) unfinished |= 1U << v;
    }
    return unfinished;
  }

 private:
  static constexpr bool is_half = Type == TexelType::float16;
  static constexpr int mantissa = is_half ? 10 : 23;
  // Exponents stay where a float has them.
  static constexpr std::int32_t exponent_mask = 0xFF << 23;
  static constexpr std::int32_t largest_subnormal = (1 << 23) - 1;
  // For float16, that of its subnormals, rounded down; for float32, what keeps the scales normal.
  static constexpr std::int32_t least_exponent = (is_half ? 112 : 40) << 23;
  /// A rough total is off by less than 2^19, so 20 low bits of an aligned sum must be right.
  static constexpr int most_shift = is_half ? 31 : 12;

  /// The exponent that each plane is cut at.
  struct Exponents {
    Ints near, far, shared;
    Mask unusual;
  };

  struct Total {
    Floats rough;
    Ints low_bits;
  };

  static HWY_INLINE Exponents exponents_of(const Cell& cell, const Weights& weights) {
    const Ints near = highest_exponent(cell.near, weights.near);
    const Ints far = highest_exponent(cell.far, weights.far);
    const Ints shared = hn::Max(shared_exponent(near, far), all<least_exponent>());
    const Ints lowest =
        hn::Max(hn::Sub(shared, all<(most_shift - 3) << 23>()), all<least_exponent>());
    // Only if the first texel is -0, or flushes to it, can all of them be.
    return {.near = hn::Max(near, lowest),
            .far = hn::Max(far, lowest),
            .shared = shared,
            .unusual = hn::Or(is_negative_zero(cell.near.t0), either_below(near, far, lowest))};
  }

  static HWY_INLINE Total total_of(const Cell& cell, const Weights& weights, const Exponents& e) {
    const Total a = sum_plane(cell.near, weights.near, e.near);
    const Total b = sum_plane(cell.far, weights.far, e.far);
    const Ints drop_a = drop(e.near, e.shared);
    const Ints drop_b = drop(e.far, e.shared);
    return {rough_total(a, drop_a, b, drop_b), hn::Add(aligned(a, drop_a), aligned(b, drop_b))};
  }

  /// Says no for NaN, infinities, negative zero, tiny values, and planes of very different size.
  static HWY_INLINE bool finish(const Total& total, const Exponents& e, std::uint32_t* results) {
    const Floats value = rounded(total, e.shared);
    store(as_bits(value), results);
    const auto infinite = hn::Eq(exponent_of(as_bits(total.rough)), all<exponent_mask>());
    return hn::AllFalse(ints, hn::Or(hn::Or(e.unusual, infinite), is_subnormal_half(value)));
  }

  /// Says no only for a result at the low end of the range.
  static HWY_NOINLINE bool blend_unusual(const Cell& given, const Fractions& f,
                                         std::uint32_t* results) {
    Cell cell = given;
    const Weights weights = corner_weights(f);
    Oddities odd{.sum = hn::Zero(floats), .all_negative_zero = is_negative_zero(cell.near.t0)};
    odd.take(cell.near, weights.near, f[0], f[1], all(1));
    odd.take(cell.far, weights.far, f[0], f[1], f[2]);
    const Ints near = highest_exponent(cell.near, weights.near);
    const Ints far = highest_exponent(cell.far, weights.far);
    const Ints shared = shared_exponent(near, far);
    const Total a = sum_any_plane(cell.near, weights.near, near);
    const Total b = sum_any_plane(cell.far, weights.far, far);
    // A plane far enough below the other is -1 or 0 after the shift, however far that is.
    const Ints drop_a = hn::Min(drop(near, shared), all<42 << 23>());
    const Ints drop_b = hn::Min(drop(far, shared), all<42 << 23>());
    const Ints lift = lift_for(shared);
    const Floats lifted =
        rounded({rough_total(a, drop_a, b, drop_b),
                 hn::Add(aligned_from_afar(a, drop_a), aligned_from_afar(b, drop_b))},
                hn::Add(shared, lift));
    const Ints magnitude = hn::Sub(as_bits(hn::Abs(lifted)), lift);
    const Mask is_normal = hn::Gt(magnitude, all<largest_subnormal>());
    Ints result =
        hn::OrAnd(hn::IfThenElseZero(is_normal, magnitude), as_bits(lifted), all<INT32_MIN>());
    result = hn::IfThenElse(hn::RebindMask(ints, hn::Eq(odd.sum, hn::Zero(floats))), result,
                            as_bits(odd.sum));
    store(hn::IfThenElse(odd.all_negative_zero, all<INT32_MIN>(), result), results);
    // Subnormals are rounded more coarsely before they are flushed, so the largest may yet become
    // normal.
    return hn::AllFalse(
        ints, hn::Or(hn::Eq(magnitude, all<largest_subnormal>()), is_subnormal_half(lifted)));
  }

  /// What is added to an exponent that is too low to work with.
  static HWY_INLINE Ints lift_for(Ints exponent) {
    return hn::IfThenElseZero(hn::Lt(exponent, all<least_exponent>()), all<64 << 23>());
  }

  static HWY_INLINE Total sum_any_plane(const Quad& q, const Quad& weights, Ints exponent) {
    const Ints lift = lift_for(exponent);
    const auto lifted = [&](Ints texel) HWY_ATTR {
      return hn::IfThenZeroElse(hn::Eq(exponent_of(texel), all(0)), hn::Add(texel, lift));
    };
    return sum_plane({lifted(q.t0), lifted(q.t1), lifted(q.t2), lifted(q.t3)}, weights,
                     hn::Add(exponent, lift));
  }

  static HWY_INLINE Ints exponent_of(Ints texel) { return hn::And(texel, all<exponent_mask>()); }

  static HWY_INLINE Mask is_negative_zero(Ints texel) {
    return hn::Lt(texel, all<INT32_MIN + (1 << 23)>());
  }

  static HWY_INLINE Mask is_subnormal_half(Floats value) {
    if constexpr (!is_half) return hn::MaskFalse(ints);
    return hn::RebindMask(ints, hn::And(hn::Lt(hn::Abs(value), all_floats(0x1p-14F)),
                                        hn::Ne(value, hn::Zero(floats))));
  }

  /// Planes of zeros do not count.
  static HWY_INLINE Mask either_below(Ints a, Ints b, Ints exponent) {
    // This turns zero into the largest number, and keeps the order of the others.
    const auto zero_last = [](Ints value) HWY_ATTR { return hn::Add(value, all<INT32_MAX>()); };
    return hn::Lt(hn::Min(zero_last(a), zero_last(b)), zero_last(exponent));
  }

  /// What depends on which texels are in use, and not on their weights.
  struct Oddities {
    /// Zeroes NaN, infinities, and texels without weight, which could overflow when scaled.
    HWY_INLINE void take(Quad& q, const Quad& weights, Ints a, Ints b, Ints c) {
      take(q.t0, weights.t0, c);
      take(q.t1, weights.t1, hn::Min(a, c));
      take(q.t2, weights.t2, hn::Min(b, c));
      take(q.t3, weights.t3, hn::Min(hn::Min(a, b), c));
    }

    HWY_INLINE void take(Ints& texel, Ints weight, Ints least_fraction) {
      const Mask unused = hn::Eq(least_fraction, all(0));
      const Mask special = hn::Eq(exponent_of(texel), all<exponent_mask>());
      sum = hn::Add(sum, as_floats(hn::IfThenElseZero(hn::AndNot(unused, special), texel)));
      all_negative_zero = hn::And(all_negative_zero, hn::Or(unused, is_negative_zero(texel)));
      texel = if_weighted(weight, hn::IfThenZeroElse(special, texel));
    }

    Floats sum;  ///< Of NaN and infinities.
    Mask all_negative_zero;
  };

  static HWY_INLINE Ints highest_exponent(const Quad& q, const Quad& weights) {
    const auto counted = [](Ints texel, Ints weight)
                             HWY_ATTR { return if_weighted(weight, exponent_of(texel)); };
    const Ints highest = hn::Max(hn::Max(counted(q.t0, weights.t0), counted(q.t1, weights.t1)),
                                 hn::Max(counted(q.t2, weights.t2), counted(q.t3, weights.t3)));
    return is_half ? hn::Max(highest, all<113 << 23>()) : highest;
  }

  static HWY_INLINE Ints shared_exponent(Ints near, Ints far) {
    return hn::And(hn::Max(near, far), all<0xFC << 23>());
  }

  static HWY_INLINE Total sum_plane(const Quad& q, const Quad& weights, Ints exponent) {
    // 2^(mantissa + 4 - exponent), in unsigned arithmetic since the biases add up past 255.
    const Floats scale =
        as_floats(hn::Sub(all<static_cast<std::int32_t>((254U + mantissa + 4) << 23)>(), exponent));
    Floats scaled = hn::Mul(as_floats(q.t0), scale);
    Total sum{.rough = hn::Mul(scaled, hn::ConvertTo(floats, weights.t0)),
              .low_bits = hn::Mul(hn::ConvertInRangeTo(ints, scaled), weights.t0)};
    const auto add = [&](Ints texel, Ints weight) HWY_ATTR {
      scaled = hn::Mul(as_floats(texel), scale);
      sum.rough = hn::MulAdd(scaled, hn::ConvertTo(floats, weight), sum.rough);
      sum.low_bits = hn::MulAdd(hn::ConvertInRangeTo(ints, scaled), weight, sum.low_bits);
    };
    add(q.t1, weights.t1);
    add(q.t2, weights.t2);
    add(q.t3, weights.t3);
    return sum;
  }

  /// How far a plane lies below the highest exponent that `shared` stands for.
  static HWY_INLINE Ints drop(Ints exponent, Ints shared) {
    return hn::Sub(hn::Add(shared, all<3 << 23>()), exponent);
  }

  static HWY_INLINE Floats rough_total(const Total& a, Ints drop_a, const Total& b, Ints drop_b) {
    const Ints eight = all<(127 + 3) << 23>();
    return hn::MulAdd(a.rough, as_floats(hn::Sub(eight, drop_a)),
                      hn::Mul(b.rough, as_floats(hn::Sub(eight, drop_b))));
  }

  static HWY_INLINE Ints aligned(const Total& plane, Ints drop) {
    return hn::Shr(hn::ShiftLeft<3>(plane.low_bits), hn::ShiftRight<23>(drop));
  }

  /// Also right past most_shift, where the plane's high bits come down into the low ones.
  static HWY_INLINE Ints aligned_from_afar(const Total& plane, Ints drop) {
    if constexpr (is_half) return aligned(plane, hn::Min(drop, all<31 << 23>()));
    const Ints guess = hn::ConvertInRangeTo(ints, hn::Mul(plane.rough, all_floats(0x1p-8F)));
    const Ints in_256s =
        hn::Add(guess, hn::ShiftRight<8>(hn::Sub(plane.low_bits, hn::ShiftLeft<8>(guess))));
    const Ints near_part = hn::Min(drop, all<(3 + 8) << 23>());
    return hn::IfThenElse(hn::Eq(near_part, drop), aligned(plane, near_part),
                          hn::Shr(in_256s, hn::ShiftRight<23>(hn::Sub(drop, near_part))));
  }

  static HWY_INLINE Floats rounded(const Total& total, Ints shared) {
    const Floats unit = as_floats(hn::Sub(shared, all<(mantissa + 12) << 23>()));
    return hn::Mul(
        is_half ? rounded_to_half(total.low_bits) : rounded_to_float(total.rough, total.low_bits),
        unit);
  }

  /// Ties go away from zero.
  static HWY_INLINE Floats rounded_to_float(Floats rough, Ints low_bits) {
    // Adding this leaves a whole number of 2^17s, in the low bits of the float.
    const Floats magic = all_floats(0x1.8p40F);
    const Floats stepped = hn::Add(rough, magic);
    const Floats high = hn::Sub(stepped, magic);
    const Ints rest = hn::Sub(low_bits, hn::ShiftLeft<17>(as_bits(stepped)));
    const Floats low =
        hn::ConvertTo(floats, hn::ShiftRight<most_shift>(hn::ShiftLeft<most_shift>(rest)));
    const Floats to_even = hn::Add(high, low);
    // On a tie, and only then, a little more than what was lost leads to the other neighbour.
    const Floats lost = hn::Sub(low, hn::Sub(to_even, high));
    const Floats other = hn::MulAdd(lost, all_floats(1 + 0x1p-20F), to_even);
    return as_floats(hn::Max(as_bits(to_even), as_bits(other)));
  }

  static HWY_INLINE Floats rounded_to_half(Ints total) {
    Ints magnitude = hn::Abs(total);
    // Bits that cannot matter go first, so that the conversion does not round.
    magnitude =
        hn::AndNot(hn::IfThenElseZero(hn::Gt(magnitude, all<1 << 24>()), all<15>()), magnitude);
    const Ints bits = hn::Add(as_bits(hn::ConvertTo(floats, magnitude)), all<1 << 12>());
    return as_floats(hn::OrAnd(hn::And(bits, all<-(1 << 13)>()), total, all<INT32_MIN>()));
  }
};

}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
