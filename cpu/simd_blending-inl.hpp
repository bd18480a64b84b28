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

/// The upper texel's share along x, y and z, in 256ths.
using Fractions = std::array<Ints, 3>;

struct Cell {
  Quad near, far;
};
using Weights = Cell;

HWY_INLINE Weights corner_weights(const Fractions& f) {
  // (whole * fraction + 128) >> 8 is one instruction, given the fraction in 32768ths.
  const auto share = [](Ints whole, Ints fraction) HWY_ATTR {
    constexpr hn::Repartition<std::int16_t, decltype(ints)> halves;
    return hn::BitCast(
        ints, hn::MulFixedPoint15(hn::BitCast(halves, whole), hn::BitCast(halves, fraction)));
  };
  const Ints a = hn::ShiftLeft<7>(f[0]);
  const Ints b = hn::ShiftLeft<7>(f[1]);
  const Ints not_b = hn::Min(hn::Sub(all<32768>(), b), all<32767>());
  const auto split = [&](Ints plane) HWY_ATTR {
    const Ints right = share(plane, a);
    const Ints left = hn::Sub(plane, right);
    const Ints right_up = share(right, b);
    const Ints left_down = share(left, not_b);
    return Quad{left_down, hn::Sub(right, right_up), hn::Sub(left, left_down), right_up};
  };
  return {split(hn::Sub(all<256>(), f[2])), split(f[2])};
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
HWY_INLINE Ints blend_integers(const Cell& cell, const Weights& weights) {
  const Ints sum =
      hn::Add(weighted_sum(cell.near, weights.near), weighted_sum(cell.far, weights.far));
  Ints wide = hn::ShiftRight<8>(hn::Add(sum, all<128>()));
  if constexpr (Type == TexelType::uint8) wide = hn::Add(wide, sum);
  if constexpr (Type == TexelType::int8) {
    const Ints nudge = hn::Add(hn::ShiftLeft<4>(hn::ShiftRight<12>(sum)), all<64>());
    wide = hn::Add(sum, hn::ShiftRight<7>(hn::Add(sum, nudge)));
  }
  return normalized(wide, filtered_one(Type));
}

HWY_INLINE Ints half_to_float(Ints half) {
  const Ints magnitude = hn::And(half, all<0x7FFF>());
  const Ints rebias =
      hn::IfThenElse(hn::Ge(magnitude, all<0x7C00>()), all<224 << 23>(), all<112 << 23>());
  const Floats subnormal = hn::Mul(hn::ConvertTo(floats, magnitude), all_floats(0x1p-24F));
  return hn::Or(hn::ShiftLeft<16>(hn::Xor(half, magnitude)),
                hn::IfThenElse(hn::Lt(magnitude, all<0x400>()), hn::BitCast(ints, subnormal),
                               hn::Add(hn::ShiftLeft<13>(magnitude), rebias)));
}

}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
