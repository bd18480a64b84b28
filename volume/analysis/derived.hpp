// Magnitude and phase, of complex numbers or of vectors.
#pragma once

#include "base/enum_names.hpp"
#include "base/progress.hpp"

namespace voxscope {

struct Volume;

enum class Derived : std::uint8_t { none, magnitude, phase };
constexpr auto enum_names(Derived /*tag*/) { return name_list("none", "magnitude", "phase"); }

/// How many components make one number or vector: two of complex data, and else all.
std::int64_t vector_length(const Volume& volume);

/// The length of each vector, or the angle in radians from its first component towards its second.
/// Complex data keeps its channels. Throws InputError if there are too few components, or too many
/// for a phase.
Volume derive(Volume volume, Derived what, Progress& progress);

}  // namespace voxscope
