// Where layers lie. A position is in one volume's texels, with voxel i centred on i + 0.5.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "scene/layer.hpp"
#include "volume/analysis/difference.hpp"

namespace voxscope {

using glm::dvec2;

inline dvec3 to_vec(const Int3& v) { return {v[0], v[1], v[2]}; }
inline dvec3 to_vec(Float3 v) { return {v.x, v.y, v.z}; }
inline Float3 to_float3(const dvec3& v) {
  return {finite_float(v.x), finite_float(v.y), finite_float(v.z)};
}

/// No position or pan is farther out than this.
inline constexpr double farthest = 1e12;

/// The voxel that holds a position; it may be outside the volume.
Int3 voxel_of(const dvec3& position);
/// Corner k of a volume's box, for k below 8, as a position.
dvec3 corner_of(const Int3& dims, unsigned k);

/// Its twelve edges.
std::vector<std::array<dvec3, 2>> edges_of(const Int3& dims);

inline std::string unit_symbol(const std::string& unit) { return unit == "um" ? "µm" : unit; }

/// A volume's voxels in the physical world: its Geometry, for reckoning with. Where its steps are
/// uneven, `axes` and every Mapping act on even positions, which count mean steps.
struct Grid {
  using Kind = Geometry::Kind;

  Int3 dims{1, 1, 1};
  Kind kind = Kind::unknown;
  dmat3 axes{1};    ///< The steps from one voxel to the next.
  dvec3 origin{0};  ///< The centre of the first one.
  Steps3 steps;
  dvec3 stretch{1};
  bool is_upright = true;
  std::string unit;
  bool is_unit_assumed = false;
  /// Inches, which in a file are mostly left over from a setting for printing.
  bool is_unit_in_doubt = false;

  [[nodiscard]] dvec3 even(const dvec3& position) const;
  [[nodiscard]] dvec3 stored(const dvec3& even_position) const;
  [[nodiscard]] dvec3 world(const dvec3& position) const {
    return axes * (even(position) - 0.5) + origin;
  }
  [[nodiscard]] dvec3 position(const dvec3& world) const;
  [[nodiscard]] double distance(const dvec3& from, const dvec3& to) const;
  [[nodiscard]] dvec3 spacing() const;
  /// For the reader: "mm", "µm", "voxels", or "units" where the file names none to be trusted.
  [[nodiscard]] std::string unit_name() const;
  bool operator==(const Grid&) const = default;
};

/// Its geometry with the user's corrections. The first voxel stays where it is.
Geometry corrected(const Volume& volume, const Placement& placement);
Grid grid_of(const Volume& volume, const Placement& placement = {});

/// From the positions of one volume to those of another.
struct Mapping {
  dmat3 linear{1};
  dvec3 offset{0};

  [[nodiscard]] dvec3 operator()(const dvec3& position) const { return linear * position + offset; }
  [[nodiscard]] Mapping inverse() const;
  /// This one first, and then `next`.
  [[nodiscard]] Mapping then(const Mapping& next) const;
  /// The same for indices. What is within a header's rounding of whole numbers is made whole.
  [[nodiscard]] Affine of_indices(const Int3& dims) const;
  bool operator==(const Mapping&) const = default;
};

struct Placed {
  Mapping from_reference;
  bool overlaps = true;
  std::optional<Diagnostic> doubt;  ///< Why it may lie in the wrong place; "it" is the layer.
};

Placed place(const Grid& grid, const Grid& reference, Alignment alignment);

/// From the voxels of A to those of B.
Matching matching_between(const Grid& a, const Mapping& a_to_b, const Grid& b);

}  // namespace voxscope
