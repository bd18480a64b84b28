// Units and placements, as formats state them.
#pragma once

#include "volume/volume.hpp"

namespace voxscope {

/// "um" for "microns", and so on.
std::string standard_unit(std::string_view unit);

/// "s" for "seconds", and so on. Anything else stays, such as "days since 1970-01-01".
std::string time_unit(std::string_view unit);
/// The number that was most likely typed, such as 0.72 for 0.72000003.
double as_typed(float value);

/// How many `to` make one `from`, if that is known. A unit without a name is taken to be the other.
std::optional<double> unit_ratio(std::string_view from, std::string_view to);

/// A length along one axis, in the volume's unit. Units that do not convert get a notice.
double in_unit_of(Volume& volume, double length, std::string_view unit);

/// The steps are from one voxel to the next along x, y and z. These keep the volume's unit.
void place_on_grid(Volume& volume, const std::array<dvec3, 3>& steps, const dvec3& origin,
                   Geometry::Kind kind = Geometry::Kind::placed);
void place_on_grid(Volume& volume, const dvec3& signed_spacing, const dvec3& origin,
                   Geometry::Kind kind = Geometry::Kind::placed);
/// For steps and an origin in left, posterior, superior.
Geometry geometry_from_lps(const std::array<dvec3, 3>& steps, const dvec3& origin,
                           std::string unit = "mm");
/// The same two axes turn either way.
inline dvec3 flipped_lps(const dvec3& at) { return {0 - at[0], 0 - at[1], at[2]}; }

inline const dmat3 from_lps{-1, 0, 0, 0, -1, 0, 0, 0, 1};

/// From the positions of an axis's voxels, which rise or fall throughout. It counts as even if none
/// is farther than `tolerance` from where equal steps would put it.
AxisSteps steps_through(std::span<const double> positions, double tolerance);

/// Whether no voxel is of zero or infinite size, or flat.
bool is_usable(const Geometry& geometry);
/// A view built on a zero, infinite or flat voxel would show nothing, so those get a notice.
void drop_unusable_geometry(Volume& volume);

}  // namespace voxscope
