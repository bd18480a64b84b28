// An explanation in words.
#pragma once

#include "sampling/explain/explain.hpp"

namespace voxscope {

/// A result with the fewest digits that tell it from its neighbours.
std::string result_text(ResultType type, double value);
/// Several, from their bits.
std::string results_text(ResultType type, std::span<const std::uint32_t> results,
                         std::string_view separator = " ");

/// "x", "y", "layer": what a kind's function takes after the texture.
std::vector<std::string_view> argument_names(TextureKind kind);
std::vector<double> argument_values(TextureKind kind, const Arguments& arguments);
/// Throws InputError for a layer or an index that is no int.
Arguments arguments_from(TextureKind kind, std::span<const double> values);

/// "tex3D(1.5, 2.5, 0.5)"
std::string call_text(const Explanation& explanation);

/// From an argument to texel indices or mipmap levels, a short line each.
struct Steps {
  std::string_view argument;
  std::vector<std::string> lines;
};
/// For an axis, in one of the levels read.
Steps axis_steps(const Explanation& explanation, std::size_t axis, std::size_t level = 0);
/// Empty without mipmaps.
Steps lod_steps(const Explanation& explanation);

/// "(3, 0, 1)" or "border"
std::string corner_text(const Explanation& explanation, unsigned corner, std::size_t level = 0);
/// "64/256", or for tex2Dgather ".x"
std::string corner_role(const Explanation& explanation, unsigned corner, std::size_t level = 0);
/// All of it, for a terminal.
std::string explanation_text(const Explanation& explanation);

}  // namespace voxscope
