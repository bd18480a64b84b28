#include "engine/scene/code_listing.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/embedded_file.hpp"
#include "engine/scene/placeholders.hpp"
#include "sampling/explain.hpp"

namespace voxscope {

std::span<const EmbeddedFile> embedded_templates();

namespace {

constexpr std::int64_t most_voxels_listed = 512;

/// A C++ expression with exactly this value.
std::string float_literal(float value) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value > 0 ? "INFINITY" : "-INFINITY";
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text + "f";
}

std::string texel_literal(const VoxelView& view, const Int3& at) {
  const TexelType type = texel_type(view);
  const double value = texel_value(type, load_texel(view, at));
  if (type == TexelType::float16)
    return fmt::format("__float2half({})", float_literal(static_cast<float>(value)));
  return type == TexelType::float32 ? float_literal(static_cast<float>(value))
                                    : fmt::format("{:.0f}", value);
}

std::string voxel_code(const VoxelView& view, const texture_unit::Trace& trace) {
  const Int3& dims = view.dims();
  std::string code;
  if (voxel_count(dims) <= most_voxels_listed) {
    code = "  host = {";
    for (std::int64_t i = 0; i < voxel_count(dims); ++i) {
      const bool starts_line = i % dims[0] % 8 == 0;
      code += fmt::format("{}{},", starts_line ? "\n      " : " ",
                          texel_literal(view, voxel_at(dims, i)));
    }
    return code + "\n  };";
  }
  code = "  // Only the texels that the probe reads. Name a raw file to load them all.";
  std::set<Int3> listed;
  for (unsigned k = 0; k < 8; ++k) {
    const Int3 at = trace.index(k);
    if (!trace.uses(k) || trace.is_border(k) || !listed.insert(at).second) continue;
    code += fmt::format("\n  host[({} * H + {}) * W + {}] = {};", at[2], at[1], at[0],
                        texel_literal(view, at));
  }
  return code;
}

std::string coordinate_code(const Sampling& sampling, std::size_t slice_axis) {
  const auto [across, down] = slice_axes(slice_axis);
  std::array<std::string, 3> lines;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::string value = "slice";
    if (axis == across) value = "column";
    if (axis == down) value = "row";
    if (sampling.map.shift == 0) value += " + 0.5f";
    if (sampling.map.scale != Float3{1, 1, 1})
      value = fmt::format("({}) * (1.0f / {})", value, "WHD"[axis]);
    lines[axis] = fmt::format("  float {} = {};", axis_letters[axis], value);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

std::string_view c_type_name(TexelType type) {
  return name_list("uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "__half",
                   "float")[static_cast<std::size_t>(type)];
}

std::string descriptor_code(const Descriptor& descriptor, TexelType type) {
  std::string code = "  cudaTextureDesc desc{};\n";
  for (std::size_t axis = 0; axis < 3; ++axis) {
    code += fmt::format("  desc.addressMode[{}] = cudaAddressMode{};\n", axis,
                        std::array{"Wrap", "Clamp", "Mirror",
                                   "Border"}[static_cast<std::size_t>(descriptor.address[axis])]);
  }
  const bool takes_bits = !is_float(type) && descriptor.read_mode == ReadMode::element;
  if (bits_of(descriptor.border) != 0 && takes_bits) {
    code += fmt::format(
        "  const uint32_t border = {}u;  // Integer texels take its bits.\n"
        "  memcpy(&desc.borderColor[0], &border, sizeof border);\n",
        bits_of(descriptor.border));
  } else if (bits_of(descriptor.border) != 0) {
    code += fmt::format("  desc.borderColor[0] = {};\n", float_literal(descriptor.border));
  }
  return code + fmt::format(
                    "  desc.filterMode = cudaFilterMode{};\n  desc.readMode = cudaReadMode{};\n  "
                    "desc.normalizedCoords = {};",
                    descriptor.filter == Filter::point ? "Point" : "Linear",
                    descriptor.read_mode == ReadMode::element ? "ElementType" : "NormalizedFloat",
                    descriptor.normalized ? 1 : 0);
}

std::string cuda_program(const Sampler& sampler, const LaunchSettings& settings,
                         const VoxelView& view, Float3 coordinate, std::size_t axis, double index) {
  const Sampling sampling = resolve_single_fetch(sampler, view);
  const TexelType type = texel_type(view);
  const Explanation probe = explain(view, sampling.descriptor, coordinate);
  const SliceJob slice = storage_slice(view.dims(), axis, index);
  const Launch launch =
      without_absurd_excess(nearest_valid(settings.over({slice.width, slice.height, 1}), {}),
                            {slice.width, slice.height, 1});
  const auto result = static_cast<std::size_t>(probe.result_type);
  const auto [across, down] = slice_axes(axis);
  const std::map<std::string, std::string, std::less<>> parts{
      {"expected", result_text(probe.result_type, probe.value)},
      {"texel", std::string(c_type_name(type))},
      {"result", std::array{"float", "int", "unsigned"}[result]},
      {"format", std::array{"%.9g", "%d", "%u"}[result]},
      {"channel", type == TexelType::float16 ? "cudaCreateChannelDescHalf()"
                                             : "cudaCreateChannelDesc<Texel>()"},
      {"dims",
       fmt::format("W = {}, H = {}, D = {}", view.dims()[0], view.dims()[1], view.dims()[2])},
      {"slice_size", fmt::format("COLUMNS = {}, ROWS = {}", "WHD"[across], "WHD"[down])},
      {"coordinates", coordinate_code(sampling, axis)},
      {"voxels", voxel_code(view, probe.trace)},
      {"descriptor", descriptor_code(sampling.descriptor, type)},
      {"grid", fmt::format("{}", fmt::join(launch.grid, ", "))},
      {"block", fmt::format("{}", fmt::join(launch.block, ", "))},
      {"slice", float_literal(static_cast<float>(index))},
      {"probe", fmt::format("{}, {}, {}", float_literal(coordinate.x), float_literal(coordinate.y),
                            float_literal(coordinate.z))}};
  return fill_placeholders(content_of(embedded_templates(), "program.cu.in"),
                           [&](const std::string& name) { return parts.at(name); });
}

}  // namespace voxscope
