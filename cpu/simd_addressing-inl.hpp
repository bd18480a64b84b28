// Coordinates to texels, on vectors. Compiled once for each instruction set, as Highway does it.
#if defined(VOXSCOPE_SIMD_ADDRESSING) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXSCOPE_SIMD_ADDRESSING
#undef VOXSCOPE_SIMD_ADDRESSING
#else
#define VOXSCOPE_SIMD_ADDRESSING
#endif

#include <hwy/highway.h>

#include "cpu/batch_sampler.hpp"
#include "voxscope/texture_unit.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, batch_size> floats;
constexpr hn::RebindToSigned<decltype(floats)> ints;
constexpr std::size_t lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;
using Setup = BatchSampler::Setup;
using Coordinates = std::array<const float*, 3>;

template <class T>
using PerVector = std::array<T, run_length / lanes>;

/// A set of a run's vectors has a bit for each.
constexpr std::uint32_t first_vectors(std::size_t count) {
  static_assert(run_length / lanes <= 32);
  return static_cast<std::uint32_t>((std::uint64_t{1} << count) - 1);
}

HWY_INLINE Floats as_floats(Ints bits) { return hn::BitCast(floats, bits); }
HWY_INLINE Ints as_bits(Floats values) { return hn::BitCast(ints, values); }

HWY_INLINE Ints all(std::int32_t value) { return hn::Set(ints, value); }
HWY_INLINE Floats all_floats(float value) { return hn::Set(floats, value); }

// Not const, so that it stays an operand in memory. A compiler that knows the value builds it anew
// with three instructions wherever it is short of registers.
template <std::int32_t Value>
alignas(32) inline std::array<std::int32_t, batch_size> repeated{Value, Value, Value, Value,
                                                                 Value, Value, Value, Value};

template <std::int32_t Value>
HWY_INLINE Ints all() {
  return hn::Load(ints, repeated<Value>.data());
}

HWY_INLINE void store(Ints values, std::uint32_t* to) {
  hn::StoreU(values, ints, reinterpret_cast<std::int32_t*>(to));
}

struct AxisTaps {
  Ints low, high;                  // Inside the volume, whatever the mode.
  Ints low_outside, high_outside;  // All ones where the border stands in.
  Ints fraction;
};

HWY_INLINE Ints in_512ths(const BatchSampler::Axis& axis, bool normalized, Floats coordinate) {
  const Floats magnitude = hn::Abs(coordinate);
  Floats usable = hn::IfThenElseZero(hn::Ge(magnitude, all_floats(0x1p-126F)), coordinate);
  if (!normalized) {
    usable = hn::Clamp(usable, all_floats(-2), all_floats(static_cast<float>(axis.length + 2)));
    return hn::ConvertInRangeTo(ints, hn::Floor(hn::Mul(usable, all_floats(512))));
  }
  const bool repeats = axis.mode == Address::wrap || axis.mode == Address::mirror;
  if (repeats) {
    // From 2^24 on, floats are even. Below, taking off whole periods is exact.
    usable = hn::IfThenElseZero(hn::Lt(magnitude, all_floats(0x1p24F)), usable);
    usable = hn::Sub(usable, hn::Mul(hn::Trunc(hn::Mul(usable, all_floats(0.5F))), all_floats(2)));
  } else {
    usable = hn::Clamp(usable, all_floats(-2), all_floats(2));
  }
  Ints cut = hn::ConvertInRangeTo(
      ints, hn::Floor(hn::Mul(usable, all_floats(static_cast<float>(1 << axis.bits)))));
  if (repeats)
    cut = hn::And(cut, all((1 << (axis.bits + (axis.mode == Address::mirror ? 1 : 0))) - 1));
  // cut * length takes more than 32 bits, so it is done in two parts.
  const Ints high = hn::Mul(hn::ShiftRight<11>(cut), all(axis.length));
  const Ints low = hn::Mul(hn::And(cut, all(2047)), all(axis.length));
  return hn::ShiftRightSame(hn::Add(high, hn::ShiftRight<11>(low)), axis.bits - 20);
}

/// For an index at most one past either end of the mode's period.
HWY_INLINE Ints addressed(const BatchSampler::Axis& axis, Ints index, Ints& outside) {
  const Ints last = all(axis.length - 1);
  if (axis.mode == Address::wrap) {
    return hn::IfThenElse(hn::IsNegative(index), last,
                          hn::IfThenZeroElse(hn::Gt(index, last), index));
  }
  if (axis.mode == Address::mirror)
    index = hn::Min(index, hn::Sub(all(2 * axis.length - 1), index));
  const Ints inside = hn::Clamp(index, all(0), last);
  if (axis.mode == Address::border) outside = hn::VecFromMask(ints, hn::Ne(inside, index));
  return inside;
}

template <Filter TheFilter>
HWY_INLINE AxisTaps axis_taps(const BatchSampler::Axis& axis, bool normalized, Floats coordinate) {
  const Ints position = in_512ths(axis, normalized, coordinate);
  AxisTaps taps{all(0), all(0), all(0), all(0), all(0)};
  if constexpr (TheFilter == Filter::point) {
    taps.high = taps.low = addressed(axis, hn::ShiftRight<9>(position), taps.low_outside);
    return taps;
  }
  Ints fixed = hn::ShiftRight<1>(hn::Sub(position, all(255)));
  if (axis.mode == Address::clamp) fixed = hn::Clamp(fixed, all(0), all(256 * (axis.length - 1)));
  const Ints index = hn::ShiftRight<8>(fixed);
  taps.fraction = hn::And(fixed, all(255));
  if (axis.mode == Address::clamp) {
    taps.low = index;
    taps.high = hn::Min(hn::Add(index, all(1)), all(axis.length - 1));
  } else {
    taps.low = addressed(axis, index, taps.low_outside);
    taps.high = addressed(axis, hn::Add(index, all(1)), taps.high_outside);
  }
  return taps;
}

/// The first or second texel in a word.
template <TexelType Type, int Place>
HWY_INLINE Ints texel_in(Ints word) {
  constexpr int bits = bit_count(Type);
  if constexpr (bits == 32) {
    return word;
  } else if constexpr (is_signed_integer(Type)) {
    return hn::ShiftRight<32 - bits>(hn::ShiftLeft<32 - bits*(Place + 1)>(word));
  } else {
    return hn::And(hn::ShiftRight<bits * Place>(word), all((1 << bits) - 1));
  }
}

/// Reads the texels at a vector of positions: integers as numbers, floats as bits.
template <TexelType Type>
class Texels {
 public:
  HWY_INLINE Texels(const Setup& setup, const AxisTaps& x, const AxisTaps& y, const AxisTaps& z)
      : setup_(setup), x_(x), y_(y), z_(z), base_(setup.origin) {
    set_offsets(setup.axes[0], x, x_low_, x_high_);
    set_offsets(setup.axes[1], y, y_low_, y_high_);
    set_offsets(setup.axes[2], z, z_low_, z_high_);
    pairs_ = bit_count(Type) < 32 && setup.has_pairs &&
             hn::AllTrue(
                 ints, hn::Or(hn::Eq(x.high, hn::Add(x.low, all(1))), hn::Eq(x.fraction, all(0))));
  }

  /// False if the lanes lie too far apart in a huge volume.
  [[nodiscard]] HWY_INLINE bool reachable() const { return reachable_; }

  [[nodiscard]] HWY_INLINE Ints first() const {
    const Ints outside = hn::Or3(x_.low_outside, y_.low_outside, z_.low_outside);
    return bordered(texel_in<Type, 0>(words(hn::Add(x_low_, hn::Add(y_low_, z_low_)))), outside);
  }

  /// The two texels along x of one of the four rows.
  template <bool UpperY, bool UpperZ>
  HWY_INLINE void row(Ints& left, Ints& right) const {
    const Ints start = hn::Add(UpperY ? y_high_ : y_low_, UpperZ ? z_high_ : z_low_);
    const Ints word = words(hn::Add(start, x_low_));
    left = texel_in<Type, 0>(word);
    right = pairs_ ? texel_in<Type, (bit_count(Type) < 32 ? 1 : 0)>(word)
                   : texel_in<Type, 0>(words(hn::Add(start, x_high_)));
    const Ints outside = hn::Or(UpperY ? y_.high_outside : y_.low_outside,
                                UpperZ ? z_.high_outside : z_.low_outside);
    left = bordered(left, hn::Or(outside, x_.low_outside));
    right = bordered(right, hn::Or(outside, x_.high_outside));
  }

 private:
  HWY_INLINE void set_offsets(const BatchSampler::Axis& axis, const AxisTaps& taps, Ints& low,
                              Ints& high) {
    low = taps.low;
    high = taps.high;
    if (HWY_UNLIKELY(setup_.is_huge)) {
      const std::int32_t anchor = hn::GetLane(low);
      base_ += anchor * axis.stride;
      low = hn::Sub(low, all(anchor));
      high = hn::Sub(high, all(anchor));
      reachable_ = reachable_ &&
                   hn::AllTrue(ints, hn::Le(hn::Max(hn::Abs(low), hn::Abs(high)), all(axis.reach)));
    }
    low = hn::Mul(low, all(static_cast<std::int32_t>(axis.stride)));
    high = hn::Mul(high, all(static_cast<std::int32_t>(axis.stride)));
  }

  /// Four bytes from each offset, with the texel in the low end.
  [[nodiscard]] HWY_INLINE Ints words(Ints offsets) const {
    if (Type == TexelType::float32 && HWY_UNLIKELY(setup_.is_too_wide)) return narrowed(offsets);
    const Ints word = gather(offsets);
    if (bit_count(Type) == 8 || HWY_LIKELY(!setup_.is_swapped)) return word;
    return hn::ShiftRight<32 - bit_count(Type)>(hn::ReverseLaneBytes(word));
  }

  [[nodiscard]] HWY_INLINE Ints gather(Ints offsets) const {
#if HWY_TARGET == HWY_AVX2
    // Highway's GatherOffset wants multiples of four that are not negative.
    return Ints{_mm256_i32gather_epi32(reinterpret_cast<const int*>(base_), offsets.raw, 1)};
#else
    std::array<std::int32_t, lanes> values{};
    hn::StoreU(offsets, ints, values.data());
    for (std::int32_t& value : values) std::memcpy(&value, base_ + value, sizeof value);
    return hn::LoadU(ints, values.data());
#endif
  }

  [[nodiscard]] HWY_INLINE Ints narrowed(Ints offsets) const {
    std::array<std::int32_t, lanes> values{};
    hn::StoreU(offsets, ints, values.data());
    narrow_to_float(*setup_.view, base_, values);
    return hn::LoadU(ints, values.data());
  }

  [[nodiscard]] HWY_INLINE Ints bordered(Ints texels, Ints outside) const {
    return setup_.has_border ? hn::IfVecThenElse(outside, all(setup_.border), texels) : texels;
  }

  const Setup& setup_;
  const AxisTaps& x_;
  const AxisTaps& y_;
  const AxisTaps& z_;
  const std::byte* base_;
  Ints x_low_, x_high_, y_low_, y_high_, z_low_, z_high_;
  bool reachable_ = true;
  bool pairs_ = false;  // One load gives both texels along x.
};

}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
