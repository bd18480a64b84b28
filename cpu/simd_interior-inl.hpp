// The fast way to eight texels a lane, inside the volume, where no address mode acts. Compiled once
// for each instruction set, as Highway does it.
#if defined(VOXSCOPE_SIMD_INTERIOR) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXSCOPE_SIMD_INTERIOR
#undef VOXSCOPE_SIMD_INTERIOR
#else
#define VOXSCOPE_SIMD_INTERIOR
#endif

#include "cpu/simd_blending-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {

/// Fills a vector with the words at `Count` offsets. Broadcasts and blends beat the gather
/// instruction.
template <class Word, std::size_t Count, class Index>
HWY_INLINE auto words_at(const std::byte* base, const Index& offset_of, std::size_t first = 0) {
  constexpr hn::Repartition<Word, decltype(ints)> words;
  if constexpr (Count == 1) {
    Word word;
    std::memcpy(&word, base + offset_of(first), sizeof word);
    return hn::BitCast(ints, hn::Set(words, word));
  } else {
    const Ints even = words_at<Word, Count / 2>(base, offset_of, first);
    const Ints odd = words_at<Word, Count / 2>(base, offset_of, first + Count / 2);
    constexpr std::size_t bytes = sizeof(Word) * Count / 2;
    if constexpr (bytes == 16) {
      return hn::OddEvenBlocks(odd, even);
    } else {
      constexpr hn::Repartition<hwy::UnsignedFromSize<bytes>, decltype(ints)> parts;
      return hn::BitCast(ints, hn::OddEven(hn::BitCast(parts, odd), hn::BitCast(parts, even)));
    }
  }
}

/// The even and the odd lanes of `a` and then `b`, in each 16 bytes.
HWY_INLINE void deinterleave(Ints a, Ints b, Ints& even, Ints& odd) {
#if HWY_TARGET == HWY_AVX2
  even = as_bits(Floats{_mm256_shuffle_ps(as_floats(a).raw, as_floats(b).raw, 0b10'00'10'00)});
  odd = as_bits(Floats{_mm256_shuffle_ps(as_floats(a).raw, as_floats(b).raw, 0b11'01'11'01)});
#else
  static_assert(lanes == 4);
  even = hn::ConcatEven(ints, b, a);
  odd = hn::ConcatOdd(ints, b, a);
#endif
}

/// The texels at a vector of offsets, where the two along x are one word.
template <TexelType Type>
struct InteriorTexels {
  template <bool UpperY, bool UpperZ>
  HWY_INLINE void row(Ints& left, Ints& right) const {
    const std::byte* start = base + (UpperY ? row_stride : 0) + (UpperZ ? slice_stride : 0);
    if constexpr (bit_count(Type) == 32) {
      // Lanes 0, 1, 4, 5 and lanes 2, 3, 6, 7, since shuffles stay within their half of a vector.
      const auto pairs = [&](std::size_t first) HWY_ATTR {
        return words_at<std::uint64_t, lanes / 2>(
            start, [&](std::size_t k) { return offsets[first + k % 2 + k / 2 * 4]; });
      };
      deinterleave(pairs(0), pairs(2), left, right);
    } else {
      const Ints word =
          words_at<std::uint32_t, lanes>(start, [&](std::size_t k) { return offsets[k]; });
      left = texel_in<Type, 0>(word);
      right = texel_in<Type, 1>(word);
    }
  }

  const std::byte* base;
  const std::uint32_t* offsets;
  std::int64_t row_stride;
  std::int64_t slice_stride;
};

/// Finds the vectors of a run that lie inside the volume, and their texels and fractions.
template <TexelType Type>
class Interior {
 public:
  HWY_INLINE Interior(const Setup& setup, const Coordinates& at, std::size_t vectors,
                      PerVector<Fractions>& fractions)
      : base_(setup.origin),
        row_stride_(setup.axes[1].stride),
        slice_stride_(setup.axes[2].stride) {
    if (setup.descriptor.normalized) {
      locate<true>(setup, at, vectors, fractions);
    } else {
      locate<false>(setup, at, vectors, fractions);
    }
  }

  [[nodiscard]] HWY_INLINE std::uint32_t vectors() const { return inside_; }

  /// Whether no sample gives the far plane any weight, as on a slice through the texel centres.
  [[nodiscard]] bool is_flat() const { return is_flat_; }

  [[nodiscard]] HWY_INLINE InteriorTexels<Type> texels(std::size_t vector) const {
    return {base_, &offsets_[vector * lanes], row_stride_, slice_stride_};
  }

 private:
  /// The part of an axis that offsets count from and may reach.
  struct Window {
    Ints start;  ///< In 512ths, less a half for rounding.
    Ints last;   ///< In 256ths from there.
    Ints stride;
  };

  /// In a huge volume, 32-bit offsets reach only the surroundings of the coordinate.
  HWY_INLINE Window window_on(const Setup& setup, std::size_t index, float coordinate) {
    const BatchSampler::Axis& axis = setup.axes[index];
    std::int32_t first = 0;
    std::int32_t span = axis.length - 1;
    if (HWY_UNLIKELY(setup.is_huge && span / 2 > axis.reach)) {
      const std::int32_t middle =
          hn::GetLane(in_512ths(axis, setup.descriptor.normalized, all_floats(coordinate))) >> 9;
      first = std::clamp(middle - axis.reach, 0, span - 2 * axis.reach);
      span = 2 * axis.reach;
      base_ += first * axis.stride;
    }
    return {all(512 * first + 255), all(256 * span - 1),
            all(static_cast<std::int32_t>(axis.stride))};
  }

  template <bool Normalized>
  HWY_INLINE void locate(const Setup& setup, const Coordinates at, std::size_t vectors,
                         PerVector<Fractions>& fractions) {
    const std::size_t middle = vectors * lanes / 2;
    const std::array windows{window_on(setup, 0, at[0][middle]), window_on(setup, 1, at[1][middle]),
                             window_on(setup, 2, at[2][middle])};
    std::uint32_t inside = 0;
    Ints any_z = all(0);
    for (std::size_t v = 0; v < vectors; ++v) {
      Ints offset = all(0);
      Ints beyond = all(0);
      const auto fraction = [&](std::size_t axis) HWY_ATTR {
        const Floats coordinate = hn::LoadU(floats, at[axis] + v * lanes);
        // Whatever is negative, huge or NaN comes out beyond the window, however it is converted.
        const Ints position =
            Normalized ? in_512ths(setup.axes[axis], true, coordinate)
                       : hn::ConvertInRangeTo(ints, hn::Mul(coordinate, all_floats(512)));
        const Ints fixed = hn::ShiftRight<1>(hn::Sub(position, windows[axis].start));
        beyond = hn::Or3(beyond, fixed, hn::Sub(windows[axis].last, fixed));
        offset = hn::MulAdd(hn::ShiftRight<8>(fixed), windows[axis].stride, offset);
        return hn::And(fixed, all<255>());
      };
      fractions[v] = {fraction(0), fraction(1), fraction(2)};
      any_z = hn::Or(any_z, fractions[v][2]);
      inside |= (hn::AllFalse(ints, hn::IsNegative(beyond)) ? 1U : 0U) << v;
      store(offset, &offsets_[v * lanes]);
    }
    inside_ = inside;
    is_flat_ = hn::AllTrue(ints, hn::Eq(any_z, all(0)));
  }

  const std::byte* base_;
  std::int64_t row_stride_;
  std::int64_t slice_stride_;
  std::uint32_t inside_ = 0;
  bool is_flat_ = false;
  HWY_ALIGN std::array<std::uint32_t, run_length> offsets_;
};

}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
