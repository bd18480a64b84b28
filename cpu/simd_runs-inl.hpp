// A run of samples, from coordinates to results. Compiled once for each instruction set, as Highway
// does it.
#if defined(VOXSCOPE_SIMD_RUNS) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXSCOPE_SIMD_RUNS
#undef VOXSCOPE_SIMD_RUNS
#else
#define VOXSCOPE_SIMD_RUNS
#endif

#include "cpu/simd_float_blend-inl.hpp"
#include "cpu/simd_interior-inl.hpp"
#include "sampling/explain/explain.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {

// A run has sample(), for up to run_length coordinates. All but ModelRun also have resample(),
// which updates the results once the coordinates have moved between the same two texels of one
// axis.

HWY_NOINLINE inline void ask_the_model(const Setup& setup, const Coordinates& at, std::size_t first,
                                       std::size_t end, std::uint32_t* results) {
  for (std::size_t i = first; i < end; ++i) {
    results[i] = trace_fetch(*setup.view, setup.descriptor, {at[0][i], at[1][i], at[2][i]}).result;
  }
}

template <Filter TheFilter>
HWY_INLINE std::array<AxisTaps, 3> taps_at(const Setup& setup, const Coordinates& at,
                                           std::size_t i) {
  const auto on = [&](std::size_t axis) HWY_ATTR {
    return axis_taps<TheFilter>(setup.axes[axis], setup.descriptor.normalized,
                                hn::LoadU(floats, at[axis] + i));
  };
  return {on(0), on(1), on(2)};
}

/// For axes so long that they overflow the arithmetic of lanes.
struct ModelRun {
  static void sample(const Setup& setup, const Coordinates& at, std::size_t count,
                     std::uint32_t* results) {
    ask_the_model(setup, at, 0, count, results);
  }
};

template <TexelType Type>
class PointRun {
 public:
  static constexpr Filter filter = Filter::point;

  static HWY_NOINLINE void sample(const Setup& shared_setup, const Coordinates& at,
                                  std::size_t count, std::uint32_t* results) {
    // A copy, which the compiler knows that writing results cannot change.
    const Setup setup = shared_setup;
    for (std::size_t i = 0; i < count; i += lanes) {
      const auto [x, y, z] = taps_at<filter>(setup, at, i);
      const Texels<Type> texels(setup, x, y, z);
      if (HWY_LIKELY(texels.reachable())) {
        store(as_read(setup, texels.first()), results + i);
      } else {
        ask_the_model(shared_setup, at, i, i + lanes, results);
      }
    }
  }

  static void resample(const Setup& /*setup*/, const Coordinates& /*at*/, std::size_t /*count*/,
                       std::size_t /*axis*/, std::int32_t /*fraction*/,
                       std::uint32_t* /*results*/) {}

 private:
  static HWY_INLINE Ints as_read(const Setup& setup, Ints texel) {
    if constexpr (Type == TexelType::float16) return half_to_float(texel);
    if constexpr (can_normalize(Type)) {
      if (setup.descriptor.read_mode == ReadMode::normalized_float)
        return normalized(texel, normalized_one(Type));
    }
    return texel;
  }
};

/// Each step is a loop of its own over the run, short enough for the processor to overlap its
/// rounds.
template <TexelType Type>
class LinearRun {
 public:
  static constexpr Filter filter = Filter::linear;

  HWY_NOINLINE void sample(const Setup& setup, const Coordinates& at, std::size_t count,
                           std::uint32_t* results) {
    read(setup, at, count / lanes);
    blend(setup, at, count / lanes, results);
  }

  HWY_INLINE void resample(const Setup& setup, const Coordinates& at, std::size_t count,
                           std::size_t axis, std::int32_t fraction, std::uint32_t* results) {
    for (std::size_t v = 0; v < count / lanes; ++v) fractions_[v][axis] = all(fraction);
    blend(setup, at, count / lanes, results);
  }

 private:
  HWY_INLINE void read(const Setup& setup, const Coordinates& at, std::size_t vectors) {
    unread_ = 0;
    std::uint32_t left = first_vectors(vectors);
    if (setup.has_pairs) {
      const Interior<Type> interior(setup, at, vectors, fractions_);
      // Along a slice's row these are all in one stretch.
      const auto first = static_cast<std::size_t>(std::countr_zero(interior.vectors())) % 32;
      const auto count = static_cast<std::size_t>(std::countr_one(interior.vectors() >> first));
      if (interior.is_flat()) {
        read_stretch<true>(interior.texels(first), count, &cells_[first]);
      } else {
        read_stretch<false>(interior.texels(first), count, &cells_[first]);
      }
      left &= ~(first_vectors(count) << first);
    }
    if (left != 0) read_anywhere(setup, at, left);
  }

  template <bool Flat>
  static HWY_NOINLINE void read_stretch(InteriorTexels<Type> texels, std::size_t count,
                                        Cell* cells) {
    for (Cell* cell = cells; cell != cells + count; ++cell, texels.offsets += lanes)
      *cell = read_cell(texels, Flat);
  }

  HWY_NOINLINE void read_anywhere(const Setup& shared_setup, const Coordinates& at,
                                  std::uint32_t vectors) {
    const Setup setup = shared_setup;
    for (; vectors != 0; vectors &= vectors - 1) {
      const auto v = static_cast<std::size_t>(std::countr_zero(vectors));
      const auto [x, y, z] = taps_at<filter>(setup, at, v * lanes);
      const Texels<Type> texels(setup, x, y, z);
      fractions_[v] = {x.fraction, y.fraction, z.fraction};
      if (HWY_LIKELY(texels.reachable())) {
        cells_[v] = read_cell(texels, hn::AllTrue(ints, hn::Eq(z.fraction, all(0))));
      } else {
        cells_[v] = {no_texels(), no_texels()};
        unread_ |= 1U << v;
      }
    }
  }

  static HWY_INLINE Quad no_texels() { return {all(0), all(0), all(0), all(0)}; }

  template <bool UpperZ>
  static HWY_INLINE Quad read_plane(const auto& texels) {
    Quad q{};
    texels.template row<false, UpperZ>(q.t0, q.t1);
    texels.template row<true, UpperZ>(q.t2, q.t3);
    if constexpr (Type != TexelType::float16) return q;
    return {half_to_float(q.t0), half_to_float(q.t1), half_to_float(q.t2), half_to_float(q.t3)};
  }

  static HWY_INLINE Cell read_cell(const auto& texels, bool is_flat) {
    return {read_plane<false>(texels), is_flat ? no_texels() : read_plane<true>(texels)};
  }

  HWY_NOINLINE void blend(const Setup& setup, const Coordinates& at, std::size_t vectors,
                          std::uint32_t* results) const {
    std::uint32_t for_the_model = unread_;
    if constexpr (is_float(Type)) {
      for_the_model |= FloatBlend<Type>::blend(cells_, fractions_, vectors, results);
    } else {
      for (std::size_t v = 0; v < vectors; ++v)
        store(blend_integers<Type>(cells_[v], corner_weights(fractions_[v])), results + v * lanes);
    }
    for (; for_the_model != 0; for_the_model &= for_the_model - 1) {
      const std::size_t first = static_cast<std::size_t>(std::countr_zero(for_the_model)) * lanes;
      ask_the_model(setup, at, first, first + lanes, results);
    }
  }

  PerVector<Cell> cells_;
  PerVector<Fractions> fractions_;
  std::uint32_t unread_ = 0;  ///< A bit for each vector whose lanes lie too far apart.
};

}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
