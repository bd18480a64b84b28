#pragma once

#include <vector>

#include "sampling/float3.hpp"
#include "sampling/texels.hpp"

namespace voxscope {

/// What the kernel passes to tex3D: whatever the descriptor wants, or one kind regardless.
enum class CoordinateUnits : std::uint8_t { matching, texels, normalized };
constexpr auto enum_names(CoordinateUnits /*tag*/) {
  return name_list("matching", "texels", "normalized");
}

/// `cubic` is a B-spline from eight linear fetches; `exact` is trilinear with float weights from
/// eight point fetches. Both are ours, not CUDA's.
enum class Interpolation : std::uint8_t { hardware, cubic, exact };
constexpr auto enum_names(Interpolation /*tag*/) { return name_list("hardware", "cubic", "exact"); }

/// What the user asks for, which CUDA may refuse.
struct Sampler {
  Filter filter = Filter::point;
  std::array<Address, 3> address{Address::clamp, Address::clamp, Address::clamp};
  bool normalized = false;
  std::optional<ReadMode> read_mode;  ///< Empty: whichever the filter needs.
  double border = 0;
  bool border_as_integer = false;  ///< Put the integer's bits into borderColor[0].
  CoordinateUnits units = CoordinateUnits::matching;
  bool half_texel_offset = true;
  Interpolation interpolation = Interpolation::hardware;

  bool operator==(const Sampler&) const = default;
};

/// How a kernel turns a position, where texel i is centred on i + 0.5, into tex3D's argument.
struct CoordinateMap {
  float shift = 0;
  Float3 scale{1, 1, 1};

  [[nodiscard]] VOXSCOPE_SHARED Float3 operator()(Float3 position) const {
    return (position + Float3{shift, shift, shift}) * scale;
  }
  bool operator==(const CoordinateMap&) const = default;
};

/// By their bits, since a border of NaN equals itself, and one of -0 is not one of 0.
bool same_descriptor(Descriptor a, Descriptor b);

/// A sampler that CUDA accepts, for one volume.
struct Sampling {
  Descriptor descriptor;
  CoordinateMap map;
  Interpolation interpolation = Interpolation::hardware;
  Float3 extent;
  Float3 texel;  ///< The size of a texel as the texture measures it.

  [[nodiscard]] VOXSCOPE_SHARED bool contains(Float3 at) const {
    return at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < extent.x && at.y < extent.y &&
           at.z < extent.z;
  }
  /// Whether a position reads the texels that lie there.
  [[nodiscard]] bool is_faithful() const { return map == CoordinateMap{.scale = texel}; }
  bool operator==(const Sampling& other) const {
    return same_descriptor(descriptor, other.descriptor) && map == other.map &&
           interpolation == other.interpolation && extent == other.extent && texel == other.texel;
  }
};

Float3 to_float3(const Int3& whole);

/// The descriptor exactly as asked for.
Descriptor requested_descriptor(const Sampler& sampler, TexelType type);

/// The nearest sampling that works, so that a refused setting never blanks a view.
Sampling resolve(const Sampler& sampler, const VoxelView& view);

/// For whatever makes one tex3D call, however the slices are interpolated.
Sampling resolve_single_fetch(Sampler sampler, const VoxelView& view);

/// Something that CUDA refuses or silently changes, or that reads the wrong texels.
struct Advice {
  enum class About : std::uint8_t { filter, address, read_mode, border, coordinates };

  About about;
  bool refused;
  std::string message;
  std::string fix;
  Sampler fixed;
};

std::vector<Advice> review(const Sampler& sampler, TexelType type);

/// Throws InputError, naming CUDA's error, if CUDA would refuse.
void require_accepted(const Sampler& sampler, TexelType type);

}  // namespace voxscope
