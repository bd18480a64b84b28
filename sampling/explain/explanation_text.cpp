#include "sampling/explain/explanation_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace voxscope {
namespace {

using texture_unit::AxisTrace;
using texture_unit::border_texel;

bool takes_index(TextureKind kind) { return is_layered(kind) || kind == TextureKind::linear; }

Steps index_steps(const Explanation& about) {
  const std::int32_t index = about.arguments.index;
  if (about.kind() == TextureKind::linear) {
    return {"index",
            {about.trace().is_border(0) ? fmt::format("{} is outside 0 to {}, which gives 0", index,
                                                      about.resource.extent[0] - 1)
                                        : fmt::format("texel {}, unfiltered", index)}};
  }
  const std::int64_t layer = about.trace().axes[2].texel[0];
  return {"layer",
          {layer == index ? fmt::format("{} alone: layers never blend", layer)
                          : fmt::format("there is no {}, so the last: {}", index, layer)}};
}

std::vector<std::string> address_steps(const AxisTrace& trace, Address asked, bool reads_both) {
  std::vector<std::string> moves;
  for (std::size_t side = 0; side < (reads_both ? 2U : 1U); ++side) {
    if (trace.texel[side] == trace.requested[side] && trace.texel[side] != border_texel) continue;
    moves.push_back(trace.texel[side] == border_texel
                        ? fmt::format("{} is outside", trace.requested[side])
                        : fmt::format("{} → {}", trace.requested[side], trace.texel[side]));
  }
  if (moves.empty()) return {};
  return {fmt::format("{}{}: {}", name_of(asked), asked == trace.mode ? "" : " as clamp",
                      fmt::join(moves, ", "))};
}

std::string steps_text(const Steps& steps) {
  return steps.lines.empty()
             ? ""
             : fmt::format("{}: {}\n", steps.argument, fmt::join(steps.lines, ";  "));
}

std::string level_text(const Explanation& about, std::size_t index) {
  const Explanation::Level& level = about.levels[index];
  std::string text;
  if (is_mipmapped(about.kind()))
    text = fmt::format("\nLevel {}, {}\n", level.level, dims_text(level.extent));
  for (std::size_t axis = 0; axis < 3; ++axis) text += steps_text(axis_steps(about, axis, index));
  const bool gathers = about.kind() == TextureKind::gather;
  text += fmt::format("\n{:<22}{:>8}  value\n", "texel", gathers ? "given as" : "weight");
  for (unsigned k = 0; k < 8; ++k) {
    if (!level.steps.uses(k)) continue;
    text +=
        fmt::format("{:<22}{:>8}  {}\n", corner_text(about, k, index), corner_role(about, k, index),
                    result_text(about.result_type, level.values[k]));
  }
  return text;
}

}  // namespace

std::string result_text(ResultType type, double value) {
  if (std::isnan(value)) return "nan";
  return type == ResultType::float32 ? fmt::format("{}", static_cast<float>(value))
                                     : fmt::format("{:.0f}", value);
}

std::string results_text(ResultType type, std::span<const std::uint32_t> results,
                         std::string_view separator) {
  std::vector<std::string> texts;
  for (const std::uint32_t bits : results)
    texts.push_back(result_text(type, result_value(type, bits)));
  return fmt::format("{}", fmt::join(texts, separator));
}

std::vector<std::string_view> argument_names(TextureKind kind) {
  std::vector<std::string_view> names{"x", "y", "z"};
  names.resize(coordinate_count(kind));
  if (takes_index(kind)) names.emplace_back(is_layered(kind) ? "layer" : "index");
  if (is_mipmapped(kind)) names.emplace_back("lod");
  return names;
}

std::vector<double> argument_values(TextureKind kind, const Arguments& arguments) {
  std::vector<double> values{arguments.x, arguments.y, arguments.z};
  values.resize(coordinate_count(kind));
  if (takes_index(kind)) values.push_back(arguments.index);
  if (is_mipmapped(kind)) values.push_back(arguments.lod);
  return values;
}

Arguments arguments_from(TextureKind kind, std::span<const double> values) {
  const std::size_t count = coordinate_count(kind);
  const auto coordinate = [&](std::size_t axis) {
    return axis < count ? static_cast<float>(values[axis]) : 0;
  };
  Arguments arguments{coordinate(0), coordinate(1), coordinate(2)};
  const double last = values.size() > count ? values[count] : 0;
  if (is_mipmapped(kind)) arguments.lod = static_cast<float>(last);
  if (!takes_index(kind)) return arguments;
  if (last != std::trunc(last) || last < INT32_MIN || last > INT32_MAX)
    refuse("{} takes its {} as an int, which {} is not", function_name(kind),
           argument_names(kind).back(), last);
  arguments.index = static_cast<std::int32_t>(last);
  return arguments;
}

std::string call_text(const Explanation& explanation) {
  const TextureKind kind = explanation.kind();
  std::vector<std::string> texts;
  for (const double value : argument_values(kind, explanation.arguments)) {
    const bool is_index = takes_index(kind) && texts.size() == coordinate_count(kind);
    texts.push_back(result_text(is_index ? ResultType::int32 : ResultType::float32, value));
  }
  if (kind == TextureKind::gather) texts.push_back(std::to_string(explanation.channel));
  return fmt::format("{}({})", function_name(kind), fmt::join(texts, ", "));
}

Steps axis_steps(const Explanation& explanation, std::size_t axis, std::size_t level) {
  const TextureKind kind = explanation.kind();
  const AxisTrace& trace = explanation.levels[level].steps.axes[axis];
  if (takes_index(kind) && axis == (is_layered(kind) ? 2 : 0)) return index_steps(explanation);
  if (kind == TextureKind::array_1d && axis == 1 && trace.fraction != 0 &&
      trace.mode == Address::border)
    return {"y", {"always 0, the edge of the row", "border: half of it is outside"}};
  if (axis >= coordinate_count(kind)) return {};

  const auto [coordinates, descriptor] =
      as_volume(explanation.resource, explanation.descriptor, explanation.arguments);
  const float coordinate = coordinates[axis];
  std::vector<std::string> lines;
  if (!std::isnormal(coordinate) && coordinate != 0 && !std::isinf(coordinate))
    lines.push_back(fmt::format("{} counts as 0", coordinate));
  if (descriptor.normalized) {
    lines.push_back(fmt::format("{:.6g}, cut to {} binary places, × {} = {:.7g}", coordinate,
                                trace.bits, explanation.levels[level].extent[axis],
                                trace.position));
  }
  if (descriptor.filter == Filter::point) {
    lines.push_back(fmt::format("floor({:.7g}) = {}", trace.position, trace.requested[0]));
  } else {
    const double shifted = trace.position - 0.5;
    lines.push_back(
        fmt::format("{:.7g} − 0.5 ≈ {} + {:.0f}/256", trace.position, trace.requested[0],
                    std::floor((shifted - static_cast<double>(trace.requested[0])) * 256 + 0.5)));
  }
  std::ranges::copy(address_steps(trace, explanation.descriptor.address[axis],
                                  trace.fraction != 0 || kind == TextureKind::gather),
                    std::back_inserter(lines));
  return {argument_names(kind)[axis], lines};
}

Steps lod_steps(const Explanation& explanation) {
  if (!is_mipmapped(explanation.kind())) return {};
  const float lod = explanation.arguments.lod;
  const float bias = explanation.descriptor.mip_bias;
  const int used = explanation.lod;
  const bool is_clamped = !(std::abs(256 * (lod + bias) - static_cast<float>(used)) < 2);
  const std::string first = fmt::format("{:.6g}{} {} {} + {}/256", lod,
                                        bias == 0 ? "" : fmt::format(" with bias {:.6g}", bias),
                                        is_clamped ? "is clamped to" : "≈", used / 256, used % 256);
  const auto& levels = explanation.levels;
  if (levels.size() == 1) return {"lod", {first, fmt::format("level {} alone", levels[0].level)}};
  return {"lod",
          {first, fmt::format("{}/256 of level {}, {}/256 of {}", levels[0].share, levels[0].level,
                              levels[1].share, levels[1].level)}};
}

std::string corner_text(const Explanation& explanation, unsigned corner, std::size_t level) {
  const texture_unit::Trace& trace = explanation.levels[level].steps;
  const TextureKind kind = explanation.kind();
  if (trace.is_border(corner)) return kind == TextureKind::linear ? "outside" : "border";
  const Int3 at = trace.index(corner);
  std::vector<std::int64_t> indices(at.begin(), at.begin() + std::max(coordinate_count(kind), 1U));
  if (is_layered(kind)) indices.push_back(at[2]);
  return fmt::format("({})", fmt::join(indices, ", "));
}

std::string corner_role(const Explanation& explanation, unsigned corner, std::size_t level) {
  using texture_unit::gathered_corners;
  if (explanation.kind() != TextureKind::gather)
    return fmt::format("{}/256", explanation.levels[level].steps.weights[corner]);
  return {'.', "xyzw"[std::ranges::find(gathered_corners, corner) - gathered_corners.begin()]};
}

std::string explanation_text(const Explanation& explanation) {
  const ResultType type = explanation.result_type;
  const std::string all = results_text(type, explanation.results, ", ");
  const bool has_several = explanation.results.size() > 1;
  std::string text =
      fmt::format("{} = {}\n\n", call_text(explanation), has_several ? "(" + all + ")" : all);
  if (has_several) text += fmt::format("For .{}:\n", "xyzw"[explanation.shown]);
  text += steps_text(lod_steps(explanation));
  for (std::size_t level = 0; level < explanation.levels.size(); ++level)
    text += level_text(explanation, level);
  text += fmt::format("\nresult           {}  ({}, bits 0x{:08X})\nin real units    {:.9g}\n",
                      result_text(type, explanation.value), name_of(type),
                      explanation.results[explanation.shown], explanation.real);
  if (!explanation.can_filter()) return text;
  const std::string_view exact =
      name_list("exact linear", "exact bilinear",
                "exact trilinear")[coordinate_count(explanation.kind()) - 1];
  return text + fmt::format("{:<17}{:.9g}\ndifference       {:.3g}\n", exact, explanation.exact,
                            explanation.difference());
}

}  // namespace voxscope
