#pragma once

#include "sampling/float3.hpp"
#include "sampling/texels.hpp"

namespace voxscope {

/// What the kernel passes to a fetch: whatever the descriptor wants, or one kind regardless.
enum class CoordinateUnits : std::uint8_t { matching, texels, normalized };
constexpr auto enum_names(CoordinateUnits /*tag*/) {
  return name_list("matching", "texels", "normalized");
}

/// `cubic` is a B-spline from eight linear fetches; `exact` is trilinear with float weights from
/// eight point fetches. Both are ours, not CUDA's.
enum class Interpolation : std::uint8_t { hardware, cubic, exact };
constexpr auto enum_names(Interpolation /*tag*/) { return name_list("hardware", "cubic", "exact"); }

struct MipSettings {
  Filter filter = Filter::point;
  double lod = 0;  ///< What the kernel passes.
  double bias = 0;
  double min_level = 0;
  double max_level = texture_unit::last_level;

  bool operator==(const MipSettings&) const = default;
};

/// What the user asks for, which CUDA may refuse.
struct Sampler {
  Filter filter = Filter::point;
  std::array<Address, 3> address{Address::clamp, Address::clamp, Address::clamp};
  bool normalized = false;
  std::optional<ReadMode> read_mode;  ///< Empty: whichever the filter needs.
  double border = 0;
  bool border_as_integer = false;  ///< Put the integer's bits into borderColor.
  CoordinateUnits units = CoordinateUnits::matching;
  bool half_texel_offset = true;
  Interpolation interpolation = Interpolation::hardware;
  TextureKind kind = TextureKind::array_3d;
  int channels = 1;
  std::array<double, 3> other_borders{};  ///< Of the channels after the first.
  MipSettings mip;
  int gathered = 0;                   ///< Which of tex2Dgather's four values the views show.
  std::optional<std::int64_t> pitch;  ///< Of pitched memory. Empty: cudaMallocPitch's.

  [[nodiscard]] double& border_of(int channel) {
    return channel == 0 ? border : other_borders[static_cast<std::size_t>(channel - 1)];
  }
  bool operator==(const Sampler&) const = default;
};

inline constexpr const char* unmodelled_texture_notice =
    "The texels are the program's, but the probe may not give its results. The model leaves out "
    "cube maps, sRGB, resource views, anisotropy and some kinds of mipmaps.";

/// How a kernel turns a position, where texel i is centred on i + 0.5, into a coordinate.
struct CoordinateMap {
  Float3 shift;
  Float3 scale{1, 1, 1};

  [[nodiscard]] VOXSCOPE_SHARED Float3 operator()(Float3 position) const {
    return (position + shift) * scale;
  }
  bool operator==(const CoordinateMap&) const = default;
};

/// Whether a layered 1D texture takes its layers from the rows of a single image, and not from z.
VOXSCOPE_SHARED bool has_rows_as_layers(TextureKind kind, Float3 extent) {
  return kind == TextureKind::layered_1d && extent.z == 1;
}

/// How a kernel calls the function of a kind of texture.
struct Call {
  TextureKind kind = TextureKind::array_3d;
  Float3 extent;  ///< Of the volume.
  float lod = 0;
  int gathered = 0;

  /// An axis that picks a layer or an index counts in voxels.
  [[nodiscard]] VOXSCOPE_SHARED Arguments operator()(Float3 at) const {
    double index = floorf(has_rows_as_layers(kind, extent) ? at.y : at.z);
    if (kind == TextureKind::linear)
      index = (index * extent.y + floorf(at.y)) * extent.x + floorf(at.x);
    const double in_range = index > INT32_MAX ? INT32_MAX : (index > INT32_MIN ? index : INT32_MIN);
    return {at.x, at.y, at.z, static_cast<std::int32_t>(in_range), lod};
  }
  bool operator==(const Call&) const = default;
};

/// A coordinate for which `call` gives these arguments, but for the level of detail.
Float3 coordinate_for(const Call& call, const Arguments& arguments);

/// By their bits, since a border of NaN equals itself, and one of -0 is not one of 0.
bool same_descriptor(Descriptor a, Descriptor b);

/// A sampler that CUDA accepts, for one volume.
struct Sampling {
  Descriptor descriptor;
  CoordinateMap map;
  Interpolation interpolation = Interpolation::hardware;
  Float3 extent;
  Float3 texel;  ///< The size of a texel as the texture measures it.
  Call call;

  [[nodiscard]] VOXSCOPE_SHARED bool contains(Float3 at) const {
    return at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < extent.x && at.y < extent.y &&
           at.z < extent.z;
  }
  /// Whether a position reads the texels that lie there.
  [[nodiscard]] bool is_faithful() const {
    return call.kind == TextureKind::array_3d && map == CoordinateMap{.scale = texel};
  }
  bool operator==(const Sampling& other) const {
    return same_descriptor(descriptor, other.descriptor) && map == other.map &&
           interpolation == other.interpolation && extent == other.extent && texel == other.texel &&
           call == other.call;
  }
};

Float3 to_float3(const Int3& whole);

/// Whether our own interpolation can be built on its fetches.
constexpr bool can_interpolate(TextureKind kind) {
  return kind <= TextureKind::array_3d || kind == TextureKind::pitch_2d;
}

/// The descriptor with the filter whose steps a kind's normalized integers come in, for
/// real_value().
constexpr Descriptor steps_as(TextureKind kind, Descriptor descriptor) {
  if (kind == TextureKind::linear) descriptor.filter = Filter::point;
  if (kind == TextureKind::gather || descriptor.mip_filter == Filter::linear)
    descriptor.filter = Filter::linear;
  return descriptor;
}

inline double real_value(const VoxelView& view, const Sampling& sampling, double result) {
  return real_value(view, steps_as(sampling.call.kind, sampling.descriptor), result);
}

/// Whether its coordinates run from 0 to 1.
inline bool spans_one(const Sampler& sampler) {
  return sampler.normalized || is_mipmapped(sampler.kind);
}

/// The descriptor exactly as asked for.
Descriptor requested_descriptor(const Sampler& sampler, TexelType type);

/// The nearest sampling that works, so that a refused setting never blanks a view.
Sampling resolve(const Sampler& sampler, const VoxelView& view);

/// For whatever makes one fetch, however the slices are interpolated.
Sampling resolve_single_fetch(Sampler sampler, const VoxelView& view);

/// The sampler with the least change that makes CUDA accept its filter and read mode.
Sampler accepted(Sampler sampler, TexelType type);

}  // namespace voxscope
