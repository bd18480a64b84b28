#pragma once

#include "sampling/sampler.hpp"
#include "voxscope/texture_unit.hpp"

namespace voxscope {

/// The model's answer, one fetch at a time. Every faster path must equal it.
texture_unit::Trace trace_fetch(const VoxelView& view, const Descriptor& descriptor,
                                Float3 coordinate);

struct Explanation {
  Float3 coordinate;
  Descriptor descriptor;
  Int3 dims;
  ResultType result_type;
  texture_unit::Trace trace;
  std::array<double, 8> texel_values;  ///< In the units of the result; 0 if not in use.
  double value;                        ///< What tex3D returns.
  double real;                         ///< The same in the file's units.
  double exact;  ///< Trilinear, in double precision, in the units of the result.

  [[nodiscard]] float coordinate_on(std::size_t axis) const {
    return std::array{coordinate.x, coordinate.y, coordinate.z}[axis];
  }
};

/// The descriptor must be one that CUDA accepts.
Explanation explain(const VoxelView& view, const Descriptor& descriptor, Float3 coordinate);

/// A result with the fewest digits that tell it from its neighbours.
std::string result_text(ResultType type, double value);
/// "tex3D(1.5, 2.5, 0.5)"
std::string call_text(Float3 coordinate);
/// The steps from one coordinate to texel indices, a short line each.
std::vector<std::string> axis_steps(const Explanation& explanation, std::size_t axis);
/// "(3, 0, 1)" or "border"
std::string corner_text(const texture_unit::Trace& trace, unsigned corner);
/// All of it, for a terminal.
std::string explanation_text(const Explanation& explanation);

}  // namespace voxscope
