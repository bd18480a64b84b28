// The pixels of a plain slice, on vectors. Compiled once for each instruction set, as Highway does
// it.
#if defined(VOXSCOPE_SIMD_SLICE) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXSCOPE_SIMD_SLICE
#undef VOXSCOPE_SIMD_SLICE
#else
#define VOXSCOPE_SIMD_SLICE
#endif

#include "cpu/simd_runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {

using Triple = std::array<float, 3>;

HWY_INLINE Triple components(Float3 vector) { return {vector.x, vector.y, vector.z}; }

/// Plane::at() and CoordinateMap on vectors, with the same operations in the same order.
class PixelCoordinates {
 public:
  HWY_INLINE explicit PixelCoordinates(const SliceJob& job)
      : origin_(components(job.plane.origin)),
        right_(components(job.plane.right)),
        down_(components(job.plane.down)),
        scale_(components(job.sampling.map.scale)),
        shift_(components(job.sampling.map.shift)) {}

  [[nodiscard]] HWY_INLINE Floats position(std::size_t axis, Floats columns, int row) const {
    return hn::Add(all_floats(origin_[axis] + down_[axis] * static_cast<float>(row)),
                   hn::Mul(all_floats(right_[axis]), columns));
  }

  [[nodiscard]] HWY_INLINE Floats coordinate(std::size_t axis, Floats columns, int row) const {
    return hn::Mul(hn::Add(position(axis, columns, row), all_floats(shift_[axis])),
                   all_floats(scale_[axis]));
  }

  /// The one axis along which rows differ, if it is the same all along a row.
  [[nodiscard]] std::optional<std::size_t> row_axis() const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (right_[axis] == 0 && down_[(axis + 1) % 3] == 0 && down_[(axis + 2) % 3] == 0)
        return axis;
    }
    return std::nullopt;
  }

 private:
  Triple origin_, right_, down_, scale_, shift_;
};

/// Asks the cache for some of a row's texels, since the processor cannot foresee the way of a slice
/// through memory. Four rows in turn ask for nearly all.
HWY_INLINE void prefetch_texels(const Setup& setup, const PixelCoordinates& pixels, int left,
                                int row) {
  constexpr int spacing = run_length / lanes + 1;
  const int first = left + ((row & 2) == 0 ? 0 : spacing / 2);
  const Floats columns =
      hn::ConvertTo(floats, hn::MulAdd(hn::Iota(ints, 0), all(spacing), all(first)));
  // To either side along x, for the texels that lie across the end of a cache line.
  const Triple aside{(row & 1) == 0 ? -1.5F : 1.5F, -0.5F, -0.5F};
  std::array<std::array<std::int32_t, lanes>, 3> texels;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Floats position = hn::Add(pixels.position(axis, columns, row), all_floats(aside[axis]));
    hn::StoreU(
        hn::Clamp(hn::ConvertInRangeTo(ints, position), all(0), all(setup.axes[axis].length - 1)),
        ints, texels[axis].data());
  }
  const auto& [x, y, z] = setup.axes;
  for (std::size_t k = 0; k < lanes; ++k) {
    const std::byte* near = setup.origin + texels[0][k] * x.stride + (texels[1][k] + 1) * y.stride +
                            texels[2][k] * z.stride;
    __builtin_prefetch(near);
    __builtin_prefetch(near + z.stride);
  }
}

HWY_INLINE void write_pixels(ResultType type, const std::uint32_t* results, std::size_t count,
                             std::uint32_t* pixels) {
  constexpr hn::RebindToUnsigned<decltype(ints)> words;
  const auto write = [&](const auto& to_float) HWY_ATTR {
    const auto at = [&](std::size_t i) HWY_ATTR {
      return hn::BitCast(words, to_float(hn::LoadU(words, results + i)));
    };
    std::size_t i = 0;
    for (; i + lanes <= count; i += lanes) hn::StoreU(at(i), words, pixels + i);
    if (i < count) hn::StoreN(at(i), words, pixels + i, count - i);
  };
  if (type == ResultType::uint32)
    return write([](auto bits) HWY_ATTR { return hn::ConvertTo(floats, bits); });
  if (type == ResultType::int32)
    return write([](auto bits) HWY_ATTR { return hn::ConvertTo(floats, hn::BitCast(ints, bits)); });
  write([](auto bits) HWY_ATTR {
    const Floats value = hn::BitCast(floats, bits);
    return hn::IfThenElse(hn::IsNaN(value), as_floats(all<nan_pixel>()), value);
  });
}

/// What a row reads along one axis. Rows for which this is the same differ only in their weights.
struct RowTexels {
  HWY_INLINE explicit RowTexels(const AxisTaps& taps)
      : low(hn::GetLane(hn::Or(taps.low, taps.low_outside))),
        high(hn::GetLane(taps.fraction) == 0 ? -2
                                             : hn::GetLane(hn::Or(taps.high, taps.high_outside))) {}

  std::int32_t low;
  std::int32_t high;  ///< -1 for the border, like `low`; -2 if it is not read.

  bool operator==(const RowTexels&) const = default;
};

template <class Run>
void slice_tile(const Setup& setup, const SliceJob& job, const Tile& tile, std::uint32_t* image) {
  const PixelCoordinates pixels(job);
  const auto width = static_cast<std::size_t>(tile.right - tile.left);
  const std::size_t count = hwy::RoundUpTo(width, lanes);
  PerVector<Floats> columns;
  for (std::size_t v = 0; v < columns.size(); ++v)
    columns[v] = hn::ConvertTo(floats, hn::Iota(ints, tile.left + static_cast<int>(v * lanes)));

  HWY_ALIGN std::array<std::array<float, run_length>, 3> coordinates;
  const Coordinates at{coordinates[0].data(), coordinates[1].data(), coordinates[2].data()};
  const auto place = [&](std::size_t axis, int row) HWY_ATTR {
    for (std::size_t v = 0; v < columns.size(); ++v)
      hn::StoreU(pixels.coordinate(axis, columns[v], row), floats, &coordinates[axis][v * lanes]);
  };

  Run run;
  HWY_ALIGN std::array<std::uint32_t, run_length> results;
  const std::optional<std::size_t> row_axis = pixels.row_axis();
  std::optional<RowTexels> read;
  // In a magnified slice along an axis, several rows lie between the same texels.
  const auto resample = [&](int row) HWY_ATTR {
    if constexpr (!std::is_same_v<Run, ModelRun>) {
      if (!row_axis) return false;
      const AxisTaps taps =
          axis_taps<Run::filter>(setup.axes[*row_axis], setup.descriptor.normalized,
                                 pixels.coordinate(*row_axis, columns[0], row));
      if (std::exchange(read, RowTexels(taps)) == RowTexels(taps)) {
        place(*row_axis, row);
        run.resample(setup, at, count, *row_axis, hn::GetLane(taps.fraction), results.data());
        return true;
      }
    }
    return false;
  };

  constexpr int rows_ahead = 8;
  for (int row = tile.top - 4; row < tile.top + rows_ahead; ++row)
    prefetch_texels(setup, pixels, tile.left, row);
  for (int row = tile.top; row < tile.bottom; ++row) {
    std::uint32_t* out = image + std::int64_t{row} * job.width + tile.left;
    for (std::size_t i = 0; i < width; i += 16) __builtin_prefetch(out + i, 1);
    if (!resample(row)) {
      prefetch_texels(setup, pixels, tile.left, row + rows_ahead);
      for (std::size_t axis = 0; axis < 3; ++axis) place(axis, row);
      run.sample(setup, at, count, results.data());
    }
    if (job.keeps_integers) {
      std::copy_n(results.begin(), width, out);
    } else {
      write_pixels(setup.result_type, results.data(), width, out);
    }
  }
}

}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
