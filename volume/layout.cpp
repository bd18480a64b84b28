#include "volume/layout.hpp"

#include "base/error.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t max_size = std::int64_t{1} << 62;

[[noreturn]] void refuse_size() { refuse("the size claimed is over the limit of 2^62 bytes"); }

}  // namespace

std::string dims_text(const Int3& dims) {
  return fmt::format("{}×{}×{}", dims[0], dims[1], dims[2]);
}

std::int64_t checked_product(std::initializer_list<std::int64_t> factors) {
  std::int64_t product = 1;
  for (const std::int64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product) || product > max_size) refuse_size();
  }
  return product;
}

std::int64_t checked_sum(std::initializer_list<std::int64_t> terms) {
  std::int64_t sum = 0;
  for (const std::int64_t term : terms) {
    if (__builtin_add_overflow(sum, term, &sum) || sum > max_size) refuse_size();
  }
  return sum;
}

void check_dims(const Int3& dims) {
  for (const std::int64_t length : dims) {
    if (length < 1) refuse("the dimensions {} hold no voxels", dims_text(dims));
    if (length > max_axis_length) {
      refuse("the dimensions {} are over the limit of {} voxels an axis", dims_text(dims),
             max_axis_length);
    }
  }
  checked_product({dims[0], dims[1], dims[2]});
}

Layout packed_layout(const Int3& dims, DType dtype, std::int64_t frames, std::int64_t components) {
  check_dims(dims);
  if (frames < 1 || components < 1) {
    refuse("{} frames of {} components hold no voxels", frames, components);
  }
  const std::int64_t voxel = checked_product({size_of(dtype), components});
  checked_product({voxel, voxel_count(dims), frames});
  return {.dims = dims,
          .dtype = dtype,
          .stride = {voxel, voxel * dims[0], voxel * dims[0] * dims[1]},
          .frames = frames,
          .frame_stride = voxel * voxel_count(dims),
          .components = components,
          .component_stride = size_of(dtype)};
}

Layout planar_layout(const Int3& dims, DType dtype, std::int64_t frames, std::int64_t components) {
  Layout layout = packed_layout(dims, dtype, frames, components);
  for (std::int64_t& stride : layout.stride) stride /= components;
  layout.frame_stride /= components;
  layout.component_stride = layout.frame_stride * frames;
  return layout;
}

std::int64_t span_bytes(const Layout& layout) {
  return checked_sum({size_of(layout.dtype),
                      checked_product({layout.dims[0] - 1, layout.stride[0]}),
                      checked_product({layout.dims[1] - 1, layout.stride[1]}),
                      checked_product({layout.dims[2] - 1, layout.stride[2]}),
                      checked_product({layout.frames - 1, layout.frame_stride}),
                      checked_product({layout.components - 1, layout.component_stride})});
}

std::string describe(const Layout& layout) {
  std::string text = fmt::format("{} {}", dims_text(layout.dims), name_of(layout.dtype));
  if (layout.components > 1) text += fmt::format(", {} components", layout.components);
  if (layout.frames > 1) text += fmt::format(", {} frames", layout.frames);
  return text;
}

}  // namespace voxscope
