// How a volume's values become a texture's texels, and how results become real values again.
#pragma once

#include "base/diagnostic.hpp"
#include "volume/voxel_view.hpp"
#include "voxscope/texture_unit/resource.hpp"

namespace voxscope {

namespace texture_unit {
constexpr auto enum_names(Filter /*tag*/) { return name_list("point", "linear"); }
constexpr auto enum_names(Address /*tag*/) {
  return name_list("wrap", "clamp", "mirror", "border");
}
constexpr auto enum_names(ReadMode /*tag*/) { return name_list("element", "normalized-float"); }
constexpr auto enum_names(ResultType /*tag*/) { return name_list("float32", "int32", "uint32"); }
constexpr auto enum_names(TexelType /*tag*/) {
  return name_list("uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", "float32");
}
}  // namespace texture_unit

using TextureKind = texture_unit::Kind;
using texture_unit::Address;
using texture_unit::Arguments;
using texture_unit::Descriptor;
using texture_unit::Filter;
using texture_unit::ReadMode;
using texture_unit::Resource;
using texture_unit::ResultType;
using texture_unit::TexelType;

constexpr std::string_view function_name(TextureKind kind) {
  return name_list("tex1D", "tex2D", "tex3D", "tex1Dfetch", "tex2D", "tex1DLayered", "tex2DLayered",
                   "tex2Dgather", "tex2DLod", "tex3DLod")[static_cast<std::size_t>(kind)];
}

/// "a 3D cudaArray"
constexpr std::string_view resource_name(TextureKind kind) {
  return name_list("a 1D cudaArray", "a 2D cudaArray", "a 3D cudaArray", "linear memory",
                   "pitched memory", "a layered 1D cudaArray", "a layered 2D cudaArray",
                   "a cudaArray for gathering", "a 2D mipmapped array",
                   "a 3D mipmapped array")[static_cast<std::size_t>(kind)];
}

/// No texture has this type, so it is read as float32.
constexpr bool is_too_wide(DType dtype) { return size_of(dtype) > 4; }

constexpr TexelType texel_type(DType dtype) {
  if (dtype == DType::boolean) return TexelType::uint8;
  return is_too_wide(dtype) ? TexelType::float32 : static_cast<TexelType>(dtype);
}
inline TexelType texel_type(const VoxelView& view) { return texel_type(view.layout.dtype); }
constexpr DType dtype_of(TexelType type) { return static_cast<DType>(type); }
constexpr std::int64_t size_of(TexelType type) { return texture_unit::bit_count(type) / 8; }

/// Whether linear filtering is accepted in some read mode.
constexpr bool can_filter(TexelType type) { return is_float(type) || can_normalize(type); }

/// What to tell the user if the texture cannot hold the stored values as they are.
std::optional<Diagnostic> narrowing_notice(DType dtype);

/// The VoxelView::texel_exponent under which stored values of about this size keep their digits.
int texel_exponent_for(DType dtype, double reach);

/// Writes `count` texels along x, packed; `out` must be aligned for them.
void pack_texels(const VoxelView& view, const Int3& first, std::int64_t count, std::byte* out);
std::uint32_t load_texel(const VoxelView& view, const Int3& at);

/// From what a fetch returns to the file's real units.
ValueScale result_scale(const VoxelView& view, ReadMode read_mode);
/// The same, and exact: it first undoes the rounding of a normalized integer to float.
double real_value(const VoxelView& view, const Descriptor& descriptor, double result);

}  // namespace voxscope
