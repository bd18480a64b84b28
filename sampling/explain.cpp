#include "sampling/explain.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace voxscope {
namespace {

using texture_unit::border_texel;
using texture_unit::Trace;

double in_result_units(TexelType type, ReadMode read_mode, std::uint32_t texel) {
  const double value = texel_value(type, texel);
  return read_mode == ReadMode::element ? value : std::max(value / normalized_one(type), -1.0);
}

double value_read(const VoxelView& view, const Descriptor& descriptor, const Int3& at) {
  const TexelType type = texel_type(view);
  const bool is_border = std::ranges::count(at, border_texel) > 0;
  return in_result_units(type, descriptor.read_mode,
                         is_border ? border_as_texel(type, descriptor) : load_texel(view, at));
}

double exact_trilinear(const Explanation& about, const VoxelView& view) {
  std::array<std::array<std::int64_t, 2>, 3> texels{};
  std::array<std::array<double, 2>, 3> weights{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Address mode = about.trace.axes[axis].mode;
    const bool normalized = about.descriptor.normalized;
    const double position = usable_coordinate(about.coordinate_on(axis), mode, normalized) *
                                (normalized ? static_cast<double>(about.dims[axis]) : 1) -
                            0.5;
    const auto low = static_cast<std::int64_t>(std::floor(position));
    const double fraction = position - static_cast<double>(low);
    texels[axis] = {apply_address(low, about.dims[axis], mode),
                    apply_address(low + 1, about.dims[axis], mode)};
    weights[axis] = {1 - fraction, fraction};
  }
  double sum = 0;
  for (unsigned k = 0; k < 8; ++k) {
    const unsigned x = k & 1U;
    const unsigned y = (k >> 1) & 1U;
    const unsigned z = k >> 2;
    const double weight = weights[0][x] * weights[1][y] * weights[2][z];
    if (weight != 0)
      sum +=
          weight * value_read(view, about.descriptor, {texels[0][x], texels[1][y], texels[2][z]});
  }
  return sum;
}

}  // namespace

Trace trace_fetch(const VoxelView& view, const Descriptor& descriptor, Float3 coordinate) {
  return trace(texel_type(view), view.dims(), descriptor,
               {coordinate.x, coordinate.y, coordinate.z},
               [&view](const Int3& at) { return load_texel(view, at); });
}

Explanation explain(const VoxelView& view, const Descriptor& descriptor, Float3 coordinate) {
  Explanation about{.coordinate = coordinate,
                    .descriptor = descriptor,
                    .dims = view.dims(),
                    .result_type = result_type(texel_type(view), descriptor.read_mode),
                    .trace = trace_fetch(view, descriptor, coordinate)};
  for (unsigned k = 0; k < 8; ++k)
    about.texel_values[k] =
        in_result_units(texel_type(view), descriptor.read_mode, about.trace.texels[k]);
  about.value = result_value(about.result_type, about.trace.result);
  about.real = real_value(view, descriptor, about.value);
  about.exact = exact_trilinear(about, view);
  return about;
}

std::string result_text(ResultType type, double value) {
  if (std::isnan(value)) return "nan";
  return type == ResultType::float32 ? fmt::format("{}", static_cast<float>(value))
                                     : fmt::format("{:.0f}", value);
}

std::string call_text(Float3 coordinate) {
  return fmt::format("tex3D({}, {}, {})", coordinate.x, coordinate.y, coordinate.z);
}

std::vector<std::string> axis_steps(const Explanation& explanation, std::size_t axis) {
  const texture_unit::AxisTrace& trace = explanation.trace.axes[axis];
  const Descriptor& descriptor = explanation.descriptor;
  const float coordinate = explanation.coordinate_on(axis);
  std::vector<std::string> steps;
  if (!std::isnormal(coordinate) && coordinate != 0 && !std::isinf(coordinate)) {
    steps.push_back(fmt::format("{} counts as 0", coordinate));
  }
  if (descriptor.normalized) {
    steps.push_back(fmt::format("{:.6g} × {} = {:.7g} ({} bits)", coordinate,
                                explanation.dims[axis], trace.position,
                                texture_unit::coordinate_bits(explanation.dims)[axis]));
  }
  if (descriptor.filter == Filter::point) {
    steps.push_back(fmt::format("floor({:.7g}) = {}", trace.position, trace.requested[0]));
  } else {
    const double shifted = trace.position - 0.5;
    steps.push_back(
        fmt::format("{:.7g} − 0.5 ≈ {} + {:.0f}/256", trace.position, trace.requested[0],
                    std::floor((shifted - static_cast<double>(trace.requested[0])) * 256 + 0.5)));
  }
  std::vector<std::string> moves;
  for (std::size_t side = 0; side < (trace.fraction == 0 ? 1U : 2U); ++side) {
    if (trace.texel[side] == trace.requested[side] && trace.texel[side] != border_texel) continue;
    moves.push_back(trace.texel[side] == border_texel
                        ? fmt::format("{} is outside", trace.requested[side])
                        : fmt::format("{} → {}", trace.requested[side], trace.texel[side]));
  }
  if (!moves.empty()) {
    const Address asked = descriptor.address[axis];
    steps.push_back(fmt::format("{}{}: {}", name_of(asked), asked == trace.mode ? "" : " as clamp",
                                fmt::join(moves, ", ")));
  }
  return steps;
}

std::string corner_text(const Trace& trace, unsigned corner) {
  return trace.is_border(corner) ? "border"
                                 : fmt::format("({})", fmt::join(trace.index(corner), ", "));
}

std::string explanation_text(const Explanation& explanation) {
  const auto number = [&](double value) { return result_text(explanation.result_type, value); };
  std::string text =
      fmt::format("{} = {}\n\n", call_text(explanation.coordinate), number(explanation.value));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    text += fmt::format("{}: {}\n", axis_letters[axis],
                        fmt::join(axis_steps(explanation, axis), ";  "));
  }
  text += fmt::format("\n{:<22}{:>8}  value\n", "texel", "weight");
  for (unsigned k = 0; k < 8; ++k) {
    if (!explanation.trace.uses(k)) continue;
    text += fmt::format("{:<22}{:>4}/256  {}\n", corner_text(explanation.trace, k),
                        explanation.trace.weights[k], number(explanation.texel_values[k]));
  }
  return text + fmt::format(
                    "\nresult           {}  ({}, bits 0x{:08X})\nin real units    {:.9g}\n"
                    "exact trilinear  {:.9g}\ndifference       {:.3g}\n",
                    number(explanation.value), name_of(explanation.result_type),
                    explanation.trace.result, explanation.real, explanation.exact,
                    explanation.value - explanation.exact);
}

}  // namespace voxscope
