#include "cpu/batch_sampler.hpp"

#include <algorithm>

#include "sampling/explain.hpp"
#include "volume/dtype_visit.hpp"

// Vectors have eight lanes at most, so wider instruction sets would only add to the build time.
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_SSE2 | HWY_NEON | HWY_NEON_WITHOUT_AES | HWY_EMU128))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/batch_sampler.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include "cpu/simd_neighbours-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {
namespace {

using Coordinates = std::array<const float*, 3>;

HWY_NOINLINE void ask_the_model(const Setup& setup, const Coordinates& at, std::size_t first,
                                std::size_t end, std::uint32_t* results) {
  for (std::size_t i = first; i < end; ++i) {
    results[i] = trace_fetch(*setup.view, setup.descriptor, {at[0][i], at[1][i], at[2][i]}).result;
  }
}

template <TexelType Type>
HWY_INLINE Ints read_point(const Setup& setup, const Texels<Type>& texels) {
  const Ints texel = texels.first();
  if constexpr (Type == TexelType::float16) return half_to_float(texel);
  if constexpr (can_normalize(Type)) {
    if (setup.descriptor.read_mode == ReadMode::normalized_float)
      return normalized(texel, normalized_one(Type));
  }
  return texel;
}

template <TexelType Type, bool UpperZ>
HWY_INLINE Quad read_plane(const auto& texels) {
  Quad q{};
  texels.template row<false, UpperZ>(q.t0, q.t1);
  texels.template row<true, UpperZ>(q.t2, q.t3);
  if constexpr (Type != TexelType::float16) return q;
  return {half_to_float(q.t0), half_to_float(q.t1), half_to_float(q.t2), half_to_float(q.t3)};
}

template <TexelType Type>
HWY_INLINE bool read_linear(const auto& texels, const Fractions& f, Ints& result) {
  const Quad near = read_plane<Type, false>(texels);
  // On a slice through the texel centres the far plane has no weight, and need not be read.
  const Quad far = hn::AllTrue(ints, hn::Eq(f.z, all(0))) ? near : read_plane<Type, true>(texels);
  const Quad near_weights = plane_weights(hn::Sub(all(256), f.z), f.x, f.y);
  const Quad far_weights = plane_weights(f.z, f.x, f.y);
  if constexpr (is_float(Type)) {
    return FloatBlend<Type>::blend(near, far, near_weights, far_weights, f, result);
  } else {
    result = finish_integers<Type>(
        hn::Add(weighted_sum(near, near_weights), weighted_sum(far, far_weights)));
    return true;
  }
}

template <TexelType Type, Filter TheFilter>
HWY_NOINLINE void sample_anywhere(const Setup& shared_setup, const Coordinates& at,
                                  std::size_t first, std::size_t end, std::uint32_t* results) {
  // A copy, which the compiler knows that writing results cannot change.
  const Setup setup = shared_setup;
  const bool normalized = setup.descriptor.normalized;
  for (std::size_t i = first; i < end; i += lanes) {
    const AxisTaps x = axis_taps<TheFilter>(setup.axes[0], normalized, at[0] + i);
    const AxisTaps y = axis_taps<TheFilter>(setup.axes[1], normalized, at[1] + i);
    const AxisTaps z = axis_taps<TheFilter>(setup.axes[2], normalized, at[2] + i);
    const Texels<Type> texels(setup, x, y, z);
    Ints result = all(0);
    bool done = texels.reachable();
    if constexpr (TheFilter == Filter::point) {
      if (done) result = read_point(setup, texels);
    } else {
      done = done && read_linear<Type>(texels, {x.fraction, y.fraction, z.fraction}, result);
    }
    hn::StoreU(result, ints, reinterpret_cast<std::int32_t*>(results + i));
    if (HWY_UNLIKELY(!done)) ask_the_model(shared_setup, at, i, i + lanes, results);
  }
}

/// Returns where it had to stop.
template <TexelType Type>
HWY_NOINLINE std::size_t sample_neighbours(const Setup& shared_setup, Coordinates at,
                                           std::size_t first, std::size_t end,
                                           std::uint32_t* results) {
  const Setup setup = shared_setup;
  for (; first < end; first += lanes) {
    const Neighbours<Type> texels(setup, at, first);
    Ints result;
    if (!texels.usable || !read_linear<Type>(texels, texels.fractions, result)) break;
    hn::StoreU(result, ints, reinterpret_cast<std::int32_t*>(results + first));
  }
  return first;
}

template <TexelType Type, Filter TheFilter>
void sample(const Setup& setup, const Coordinates& at, std::size_t count, std::uint32_t* results) {
  std::size_t done = 0;
  if constexpr (TheFilter == Filter::linear) {
    // A single vector is a ray's, whose samples are seldom side by side.
    for (int tries = count > batch_size && Neighbours<Type>::suits(setup) ? 3 : 0; tries > 0;
         --tries) {
      done = sample_neighbours<Type>(setup, at, done, count, results);
      if (done == count) return;
      sample_anywhere<Type, TheFilter>(setup, at, done, done + lanes, results);
      done += lanes;
    }
  }
  sample_anywhere<Type, TheFilter>(setup, at, done, count, results);
}

template <TexelType Type>
BatchSampler::Kernel kernel_for(Filter filter) {
  if constexpr (is_float(Type) || can_normalize(Type)) {
    if (filter == Filter::linear) return sample<Type, Filter::linear>;
  }
  return sample<Type, Filter::point>;
}

BatchSampler::Kernel pick_kernel(const Setup& setup) {
  // Longer axes overflow the 32-bit arithmetic.
  const std::int64_t longest = setup.descriptor.normalized ? 1 << 17 : 1 << 21;
  if (std::ranges::max(setup.view->dims()) > longest) {
    return [](const Setup& s, const Coordinates& at, std::size_t count, std::uint32_t* results) {
      ask_the_model(s, at, 0, count, results);
    };
  }
  const Filter filter = setup.descriptor.filter;
  switch (texel_type(*setup.view)) {
    case TexelType::uint8: return kernel_for<TexelType::uint8>(filter);
    case TexelType::int8: return kernel_for<TexelType::int8>(filter);
    case TexelType::uint16: return kernel_for<TexelType::uint16>(filter);
    case TexelType::int16: return kernel_for<TexelType::int16>(filter);
    case TexelType::float16: return kernel_for<TexelType::float16>(filter);
    case TexelType::float32: return kernel_for<TexelType::float32>(filter);
    default: return kernel_for<TexelType::uint32>(filter);
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope {
namespace {

HWY_EXPORT(pick_kernel);
HWY_EXPORT(target_name);

BatchSampler::Setup make_setup(const VoxelView& view, const Descriptor& descriptor) {
  const TexelType type = texel_type(view);
  const std::uint32_t border = border_as_texel(type, descriptor);
  BatchSampler::Setup setup{
      .view = &view,
      .origin = view.address({0, 0, 0}),
      .descriptor = descriptor,
      .border = static_cast<std::int32_t>(integer_value(type, border)),
      .has_border = std::ranges::count(descriptor.address, Address::border) > 0,
      .is_huge = span_bytes(view.layout) > INT32_MAX,
      .is_swapped = view.layout.byte_order == ByteOrder::big,
      .is_too_wide = is_too_wide(view.layout.dtype)};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t stride = view.layout.stride[axis];
    setup.axes[axis] = {.length = static_cast<std::int32_t>(view.dims()[axis]),
                        .stride = stride,
                        .mode = effective_address(descriptor.address[axis], descriptor.normalized),
                        .bits = texture_unit::coordinate_bits(view.dims())[axis],
                        .reach = static_cast<std::int32_t>(INT32_MAX / 3 / stride)};
  }
  return setup;
}

}  // namespace

BatchSampler::BatchSampler(const VoxelView& view, const Descriptor& descriptor)
    : setup_(make_setup(view, descriptor)),
      kernel_(HWY_DYNAMIC_DISPATCH(pick_kernel)(setup_)),
      result_type_(result_type(texel_type(view), descriptor.read_mode)) {}

void narrow_to_float(const Layout& layout, const std::byte* base, std::span<std::int32_t> offsets) {
  visit_dtype(layout.dtype, [&]<class T>(T) {
    for (std::int32_t& offset : offsets) {
      offset = std::bit_cast<std::int32_t>(
          static_cast<float>(load<T>(base + offset, layout.byte_order)));
    }
  });
}

std::string simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

void for_each_simd_target(const std::function<void()>& function) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    function();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace voxscope
#endif
