// Units and placements, as formats state them.
#pragma once

#include "volume/volume.hpp"

namespace voxscope {

/// "um" for "microns", and so on.
std::string standard_unit(std::string_view unit);

/// How many `to` make one `from`, if that is known. A unit without a name is taken to be the other.
std::optional<double> unit_ratio(std::string_view from, std::string_view to);

/// A length along one axis, in the volume's unit. Units that do not convert get a notice.
double in_unit_of(Volume& volume, double length, std::string_view unit);

/// From columns i, j, k and an origin in left, posterior, superior.
Affine affine_from_lps(const std::array<Double3, 3>& steps, const Double3& origin);

/// Sets the spacing and origin from steps in a space that is not anatomical. Steps that do not run
/// along that space's axes get a notice instead of an origin.
void place_on_grid(Volume& volume, const std::array<Double3, 3>& steps, const Double3& origin);
void place_on_grid(Volume& volume, const Double3& signed_spacing, const Double3& origin);

/// A view built on a zero, infinite or flat voxel would show nothing, so those get a notice.
void drop_unusable_geometry(Volume& volume);

}  // namespace voxscope
