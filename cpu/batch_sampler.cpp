#include "cpu/batch_sampler.hpp"

#include <algorithm>

#include "cpu/simd_targets.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/texel_float.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/batch_sampler.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include "cpu/simd_slice-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace voxscope::HWY_NAMESPACE {
namespace {

template <class Run>
constexpr BatchSampler::Kernels kernels_of{
    .sample =
        [](const Setup& setup, const Coordinates& at, std::size_t count, std::uint32_t* results) {
          Run run;
          for (std::size_t i = 0; i < count; i += run_length)
            run.sample(setup, {at[0] + i, at[1] + i, at[2] + i}, std::min(count - i, run_length),
                       results + i);
        },
    .slice = slice_tile<Run>};

template <TexelType Type>
BatchSampler::Kernels kernels_for(Filter filter) {
  if constexpr (can_filter(Type)) {
    if (filter == Filter::linear) return kernels_of<LinearRun<Type>>;
  }
  return kernels_of<PointRun<Type>>;
}

BatchSampler::Kernels pick_kernels(const Setup& setup) {
  const std::int64_t longest = setup.descriptor.normalized ? 1 << 17 : 1 << 21;
  const bool is_too_fine = setup.descriptor.normalized && setup.axes[0].bits > 22;
  if (std::ranges::max(setup.view->dims()) > longest || is_too_fine) return kernels_of<ModelRun>;
  const Filter filter = setup.descriptor.filter;
  switch (texel_type(*setup.view)) {
    case TexelType::uint8: return kernels_for<TexelType::uint8>(filter);
    case TexelType::int8: return kernels_for<TexelType::int8>(filter);
    case TexelType::uint16: return kernels_for<TexelType::uint16>(filter);
    case TexelType::int16: return kernels_for<TexelType::int16>(filter);
    case TexelType::float16: return kernels_for<TexelType::float16>(filter);
    case TexelType::float32: return kernels_for<TexelType::float32>(filter);
    default: return kernels_for<TexelType::uint32>(filter);
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace voxscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope {
namespace {

HWY_EXPORT(pick_kernels);
HWY_EXPORT(target_name);

BatchSampler::Setup make_setup(const VoxelView& view, const Descriptor& descriptor) {
  const TexelType type = texel_type(view);
  const std::uint32_t border = border_as_texel(type, descriptor);
  BatchSampler::Setup setup{
      .view = &view,
      .origin = view.address({0, 0, 0}),
      .descriptor = descriptor,
      .result_type = result_type(type, descriptor.read_mode),
      .border = static_cast<std::int32_t>(integer_value(type, border)),
      .has_border = std::ranges::count(descriptor.address, Address::border) > 0,
      .is_huge = span_bytes(view.layout) > INT32_MAX,
      .is_swapped = view.layout.byte_order == ByteOrder::big,
      .is_too_wide = is_too_wide(view.layout.dtype)};
  setup.has_pairs =
      view.layout.stride[0] == size_of(type) && !setup.is_swapped && !setup.is_too_wide;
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
    : setup_(make_setup(view, descriptor)), kernels_(HWY_DYNAMIC_DISPATCH(pick_kernels)(setup_)) {}

void narrow_to_float(const VoxelView& view, const std::byte* base,
                     std::span<std::int32_t> offsets) {
  const Layout& layout = view.layout;
  const double factor = std::ldexp(1.0, -view.texel_exponent);
  visit_dtype(layout.dtype, [&]<class T>(T) {
    for (std::int32_t& offset : offsets) {
      offset = std::bit_cast<std::int32_t>(
          texel_float(load<T>(base + offset, layout.byte_order), factor));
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
