// An array has any number of axes, and each has a role: n (batch), t (time), c (channel), z, y or
// x. The roles turn it into a volume: n and t make its frames, and c its components.
#pragma once

#include "base/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

inline constexpr std::string_view axis_roles = "ntczyx";
/// For an axis that the file does not name.
inline constexpr char unnamed_role = '?';

/// For a format whose header gives x, y, z, frames and components directly.
std::vector<Axis> axes_of_layout(const Volume& volume);

/// "tzyx"
std::string roles_of(const std::vector<Axis>& axes);

/// What is wrong with these roles for any array, if anything.
std::optional<std::string> roles_problem(std::string_view roles);

/// Sound roles in which one axis has a new one. An axis that had it gets the old one in exchange.
std::string with_role(std::string roles, std::size_t axis, char role);

/// The role that a name such as "T" or "channel" stands for, or else unnamed_role.
char role_named(std::string_view name);

/// Axes with no gaps between values of this size. `roles` may be empty.
std::vector<Axis> packed_axes(const std::vector<std::int64_t>& lengths, std::int64_t value_size,
                              std::string_view roles = {});

/// Guesses the roles of unnamed axes, and notes any doubt in the volume. Of the spatial axes, the
/// last is x whatever the file calls it.
void guess_roles(Volume& volume);

/// The roles that make a first or last axis of length 2 or 3 the components. Empty if it has no
/// such axis, or has components already.
std::string roles_of_vectors(const Volume& stored);

/// Sets the layout's type and counts from the axes. Its strides are for arrange_axes() to set.
void count_voxels(Volume& volume, DType dtype);

/// All three, for a packed array. Set `is_complex` first.
void describe_array(Volume& volume, const std::vector<std::int64_t>& lengths, DType dtype,
                    std::string_view roles = {});

/// The volume laid out by the user's roles, slowest axis first, or by its own if they are empty.
/// Voxels are copied only if two axes that share a role are not neighbours in memory.
Volume arrange_axes(Volume volume, std::string_view roles, Progress& progress);

}  // namespace voxscope
