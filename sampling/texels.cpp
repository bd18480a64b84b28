#include "sampling/texels.hpp"

#include <algorithm>
#include <cmath>

#include "voxscope/texture_unit/blending.hpp"

namespace voxscope {

std::optional<Diagnostic> narrowing_notice(DType dtype) {
  if (!is_too_wide(dtype)) return std::nullopt;
  return a_note(Code::texture, "No texture holds {}, so it is sampled as float32.", name_of(dtype));
}

int texel_exponent_for(DType dtype, double reach) {
  if (kind_of(dtype) != 'f' || !is_too_wide(dtype) || !(reach > 0 && std::isfinite(reach)))
    return 0;
  // In large steps, so that few changes of contrast need a new texture.
  constexpr int step = 64;
  const int exponent = std::ilogb(reach);
  return std::abs(exponent) < 96 ? 0 : std::clamp(exponent / step * step, -960, 960);
}

void pack_texels(const VoxelView& view, const Int3& first, std::int64_t count, std::byte* out) {
  if (is_too_wide(view.layout.dtype)) {
    view.read_stored(first, {reinterpret_cast<float*>(out), static_cast<std::size_t>(count)});
  } else {
    view.copy_run(first, count, out);
  }
}

std::uint32_t load_texel(const VoxelView& view, const Int3& at) {
  if (is_too_wide(view.layout.dtype)) {
    float narrowed = 0;
    view.read_stored(at, {&narrowed, 1});
    return std::bit_cast<std::uint32_t>(narrowed);
  }
  std::uint32_t texel = 0;
  view.copy_run(at, 1, reinterpret_cast<std::byte*>(&texel));
  return texel;
}

ValueScale result_scale(const VoxelView& view, ReadMode read_mode) {
  ValueScale scale = view.scale;
  scale.slope = std::ldexp(scale.slope, view.texel_exponent);
  if (read_mode == ReadMode::normalized_float) scale.slope *= normalized_one(texel_type(view));
  return scale;
}

double real_value(const VoxelView& view, const Descriptor& descriptor, double result) {
  if (descriptor.read_mode == ReadMode::element)
    return result_scale(view, ReadMode::element).real(result);
  const TexelType type = texel_type(view);
  const double steps =
      descriptor.filter == Filter::point ? normalized_one(type) : filtered_one(type);
  const double whole = std::round(result * steps);
  // A mean or a spline of several results lies between the steps.
  const bool is_a_step = static_cast<float>(whole / steps) == static_cast<float>(result);
  return view.scale.real((is_a_step ? whole : result * steps) * normalized_one(type) / steps);
}

}  // namespace voxscope
