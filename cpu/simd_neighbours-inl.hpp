// The fast way to eight texels a lane, for lanes that lie side by side inside the volume, as they
// do in a magnified slice. Compiled once for each instruction set, as Highway does it.
#if defined(VOXSCOPE_SIMD_NEIGHBOURS) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXSCOPE_SIMD_NEIGHBOURS
#undef VOXSCOPE_SIMD_NEIGHBOURS
#else
#define VOXSCOPE_SIMD_NEIGHBOURS
#endif

#include "cpu/simd_blending-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {

/// Inside the volume no address mode acts. If each lane also starts in the row of the first lane or
/// of the last, and close to them along x, then a few 16-byte loads and shuffles replace the
/// gathers.
template <TexelType Type>
class Neighbours {
 public:
  HWY_INLINE Neighbours(const Setup& setup, const std::array<const float*, 3>& at,
                        std::size_t first)
      : row_stride_(setup.axes[1].stride), slice_stride_(setup.axes[2].stride) {
    Ints beyond = all(0);
    const auto fixed = [&](std::size_t axis) HWY_ATTR {
      const Floats coordinate = hn::LoadU(floats, at[axis] + first);
      // Whatever is negative, huge or NaN comes out beyond the volume, however it is converted.
      const Ints position = setup.descriptor.normalized
                                ? in_512ths(setup.axes[axis], true, coordinate)
                                : hn::ConvertInRangeTo(ints, hn::Mul(coordinate, all_floats(512)));
      const Ints value = hn::ShiftRight<1>(hn::Sub(position, all(255)));
      beyond = hn::Or3(beyond, value, hn::Sub(all(256 * (setup.axes[axis].length - 1) - 1), value));
      return value;
    };
    const Ints x = fixed(0);
    const Ints y = fixed(1);
    const Ints z = fixed(2);
    fractions = {hn::And(x, all(255)), hn::And(y, all(255)), hn::And(z, all(255))};

    const Ints column = hn::ShiftRight<8>(x);
    const Ints leftmost =
        hn::Min(hn::BroadcastLane<0>(column), hn::BroadcastLane<lanes - 1>(column));
    const Ints offset = hn::ShiftLeft<size / 2>(hn::Sub(column, leftmost));
    beyond = hn::Or3(beyond, offset, hn::Sub(all(16 - 2 * size), offset));
    const Ints row = hn::Or(hn::ShiftRight<8>(y), hn::ShiftLeft<16>(hn::ShiftRight<8>(z)));
    const Ints last_row = hn::BroadcastLane<lanes - 1>(row);
    in_first_row_ = hn::Eq(row, hn::BroadcastLane<0>(row));
    usable = hn::AllTrue(
        ints, hn::AndNot(hn::IsNegative(beyond), hn::Or(in_first_row_, hn::Eq(row, last_row))));
    if (!usable) return;

    const auto start = [&](std::int32_t packed) HWY_ATTR {
      return setup.origin + std::int64_t{hn::GetLane(leftmost)} * size +
             (packed & 0xFFFF) * row_stride_ + (packed >> 16) * slice_stride_;
    };
    first_row_ = start(hn::GetLane(row));
    last_row_ = start(hn::GetLane(last_row));
    pick_ = hn::Add(hn::Mul(offset, all(0x01010101)), all(0x03020100));
  }

  /// Whether a volume is laid out for this, and small enough for a row's number to fit in a lane.
  static bool suits(const Setup& setup) {
    return setup.axes[0].stride == size && !setup.is_swapped && !setup.is_too_wide &&
           std::ranges::max(setup.view->dims()) <= 1 << 15;
  }

  template <bool UpperY, bool UpperZ>
  HWY_INLINE void row(Ints& left, Ints& right) const {
    const std::int64_t step = (UpperY ? row_stride_ : 0) + (UpperZ ? slice_stride_ : 0);
    const Ints word = shuffled(step, pick_);
    left = texel_in<Type, 0>(word);
    if constexpr (size == 4) {
      right = shuffled(step, hn::Add(pick_, all(0x04040404)));
    } else {
      right = texel_in<Type, 1>(word);
    }
  }

  bool usable = false;
  Fractions fractions;

 private:
  static constexpr int size = bit_count(Type) / 8;

  [[nodiscard]] HWY_INLINE Ints shuffled(std::int64_t step, Ints pick) const {
    constexpr hn::Repartition<std::uint8_t, decltype(ints)> bytes;
    const auto from = [&](const std::byte* start) HWY_ATTR {
      return hn::TableLookupBytes(
          hn::LoadDup128(bytes, reinterpret_cast<const std::uint8_t*>(start + step)), pick);
    };
    return hn::IfThenElse(in_first_row_, from(first_row_), from(last_row_));
  }

  std::int64_t row_stride_;
  std::int64_t slice_stride_;
  const std::byte* first_row_ = nullptr;
  const std::byte* last_row_ = nullptr;
  hn::Mask<decltype(ints)> in_first_row_;
  Ints pick_;
};

}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
