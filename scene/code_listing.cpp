#include "scene/code_listing.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/embedded_file.hpp"
#include "sampling/explain/explanation_text.hpp"
#include "scene/placeholders.hpp"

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

std::string texel_literal(const TextureData& texture, int level, const Int3& at) {
  const TexelType type = texel_type(texture.shown());
  std::vector<std::string> channels;
  for (int channel = 0; channel < texture.channels; ++channel) {
    const double value = texel_value(type, texture.texel(level, channel, at));
    const std::string literal =
        is_float(type) ? float_literal(static_cast<float>(value)) : fmt::format("{:.0f}", value);
    channels.push_back(type == TexelType::float16 ? fmt::format("__float2half({})", literal)
                                                  : literal);
  }
  return channels.size() == 1 ? channels[0] : fmt::format("{{{}}}", fmt::join(channels, ", "));
}

/// Fills the vector `name` with a level: all of a small one, or else what the probe reads.
std::string level_code(const TextureData& texture, const Explanation& probe, int level,
                       const std::string& name) {
  const Int3 dims = texture_unit::level_extent(probe.resource.extent, level);
  if (voxel_count(dims) * texture.channels <= most_voxels_listed) {
    std::string code = fmt::format("  {} = {{", name);
    for (std::int64_t i = 0; i < voxel_count(dims); ++i) {
      const bool starts_line = i % dims[0] % (8 / texture.channels) == 0;
      code += fmt::format("{}{},", starts_line ? "\n      " : " ",
                          texel_literal(texture, level, voxel_at(dims, i)));
    }
    return code + "\n  };";
  }
  std::string code =
      level == 0 ? "  // Only the texels that the probe reads. Name a raw file to load them all."
                 : fmt::format("  {}.resize({});", name, voxel_count(dims));
  std::set<Int3> listed;
  for (const Explanation::Level& read : probe.levels) {
    for (unsigned k = 0; k < 8 && read.level == level; ++k) {
      const Int3 at = read.steps.index(k);
      if (!read.steps.uses(k) || read.steps.is_border(k) || !listed.insert(at).second) continue;
      const bool is_by_rows = level == 0 && texture.kind != TextureKind::linear;
      code += fmt::format("\n  {}[{}] = {};", name,
                          is_by_rows ? fmt::format("({} * H + {}) * W + {}", at[2], at[1], at[0])
                                     : std::to_string(linear_index(dims, at)),
                          texel_literal(texture, level, at));
    }
  }
  return code;
}

std::string smaller_levels_code(const TextureData& texture, const Explanation& probe) {
  std::string code;
  for (int level = 1; level < probe.resource.levels; ++level)
    code += "\n" + level_code(texture, probe, level, fmt::format("levels[{}]", level));
  return code;
}

/// Declares the arguments of the fetch for a pixel of a slice across `slice_axis`.
std::string arguments_code(const Sampling& sampling, std::size_t slice_axis) {
  const TextureKind kind = sampling.call.kind;
  const auto [across, down] = slice_axes(slice_axis);
  std::array<std::string, 3> voxel;
  voxel.fill(kind == TextureKind::linear ? "int(slice)" : "slice");
  voxel[across] = "column";
  voxel[down] = "row";
  std::vector<std::string> lines;
  for (std::size_t axis = 0; axis < coordinate_count(kind); ++axis) {
    std::string value = voxel[axis];
    if (sampling.map.shift == Float3{}) value += " + 0.5f";
    if (sampling.map.scale != Float3{1, 1, 1})
      value = fmt::format("({}) * (1.0f / {})", value, "WHD"[axis]);
    lines.push_back(fmt::format("  float {} = {};", axis_letters[axis], value));
  }
  if (is_layered(kind)) lines.push_back(fmt::format("  int layer = {};", voxel[2]));
  if (is_mipmapped(kind))
    lines.push_back(fmt::format("  float lod = {};", float_literal(sampling.call.lod)));
  if (kind == TextureKind::linear)
    lines.push_back(
        fmt::format("  int index = ({} * H + {}) * W + {};", voxel[2], voxel[1], voxel[0]));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string descriptor_code(const Descriptor& descriptor, const Resource& resource) {
  const auto filter_name = [](Filter filter) {
    return filter == Filter::point ? "cudaFilterModePoint" : "cudaFilterModeLinear";
  };
  std::string code = "  cudaTextureDesc desc{};\n";
  for (std::size_t axis = 0; axis < 3; ++axis) {
    code += fmt::format("  desc.addressMode[{}] = cudaAddressMode{};\n", axis,
                        std::array{"Wrap", "Clamp", "Mirror",
                                   "Border"}[static_cast<std::size_t>(descriptor.address[axis])]);
  }
  const bool takes_bits = !is_float(resource.type) && descriptor.read_mode == ReadMode::element;
  for (int channel = 0; channel < resource.channels; ++channel) {
    const float border = of_channel(descriptor, channel).border;
    if (bits_of(border) == 0) continue;
    code += takes_bits
                ? fmt::format(
                      "  const uint32_t border{0} = {1}u;  // Integer texels take its bits.\n"
                      "  memcpy(&desc.borderColor[{0}], &border{0}, sizeof(float));\n",
                      channel, bits_of(border))
                : fmt::format("  desc.borderColor[{}] = {};\n", channel, float_literal(border));
  }
  if (is_mipmapped(resource.kind)) {
    code += fmt::format(
        "  desc.mipmapFilterMode = {};\n  desc.mipmapLevelBias = {};\n"
        "  desc.minMipmapLevelClamp = {};\n  desc.maxMipmapLevelClamp = {};\n",
        filter_name(descriptor.mip_filter), float_literal(descriptor.mip_bias),
        float_literal(descriptor.min_level), float_literal(descriptor.max_level));
  }
  return code + fmt::format(
                    "  desc.filterMode = {};\n  desc.readMode = cudaReadMode{};\n  "
                    "desc.normalizedCoords = {};",
                    filter_name(descriptor.filter),
                    descriptor.read_mode == ReadMode::element ? "ElementType" : "NormalizedFloat",
                    descriptor.normalized ? 1 : 0);
}

using Parts = std::map<std::string, std::string, std::less<>>;

/// The types of a texel and a result, and printing the result.
Parts type_parts(const Explanation& probe) {
  const auto [kind, type, extent, channels, levels] = probe.resource;
  const auto result = static_cast<std::size_t>(probe.result_type);
  const std::size_t count = probe.results.size();
  const bool is_half = type == TexelType::float16;
  const std::vector<const char*> formats(count, std::array{"%.9g", "%d", "%u"}[result]);
  const auto members = name_list("x", "y", "z", "w");
  const std::string suffix = channels == 1 ? "" : std::to_string(channels);
  return {{"texel",
           is_half && channels > 1
               ? fmt::format(
                     "struct Texel {{ __half {}; }};",
                     fmt::join(std::span(members).first(static_cast<std::size_t>(channels)), ", "))
               : fmt::format("using Texel = {};", c_type_name(type, channels))},
          {"channel", is_half ? fmt::format("cudaCreateChannelDescHalf{}()", suffix)
                              : "cudaCreateChannelDesc<Texel>()"},
          {"result", count == 1
                         ? std::array{"float", "int", "unsigned"}[result]
                         : fmt::format("{}{}", std::array{"float", "int", "uint"}[result], count)},
          {"format", fmt::format("{}", fmt::join(formats, " "))},
          {"values", count == 1 ? "value"
                                : fmt::format("value.{}", fmt::join(std::span(members).first(count),
                                                                    ", value."))},
          {"expected", results_text(probe.result_type, probe.results)}};
}

/// The fetch, and the probe's arguments for it.
Parts call_parts(const Explanation& probe) {
  const TextureKind kind = probe.kind();
  const std::vector<std::string_view> names = argument_names(kind);
  const std::vector<double> values = argument_values(kind, probe.arguments);
  std::vector<std::string> parameters;
  std::vector<std::string> literals;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool is_int = i == coordinate_count(kind) && !is_mipmapped(kind);
    parameters.push_back(fmt::format("{} {}", is_int ? "int" : "float", names[i]));
    literals.push_back(is_int ? std::to_string(probe.arguments.index)
                              : float_literal(static_cast<float>(values[i])));
  }
  return {{"fetch",
           fmt::format("{}<Result>(texture, {}{})", function_name(kind), fmt::join(names, ", "),
                       kind == TextureKind::gather ? fmt::format(", {}", probe.channel) : "")},
          {"parameters", fmt::format("{}", fmt::join(parameters, ", "))},
          {"probe", fmt::format("{}", fmt::join(literals, ", "))}};
}

/// Which template makes the resource, what that needs, and how the resource is freed.
Parts memory_parts(const TextureData& texture, const Explanation& probe) {
  const TextureKind kind = texture.kind;
  if (kind == TextureKind::linear) return {{"memory", "linear"}, {"free", "cudaFree(memory)"}};
  if (kind == TextureKind::pitch_2d) {
    return {
        {"memory", "pitched"},
        {"free", "cudaFree(memory)"},
        {"allocation",
         texture.pitch
             ? fmt::format("size_t pitch = {};\n  CHECK(cudaMalloc(&memory, pitch * H));",
                           *texture.pitch)
             : "size_t pitch;\n  CHECK(cudaMallocPitch(&memory, &pitch, W * sizeof(Texel), H));"}};
  }
  const std::string extent =
      fmt::format("W, {}, {}", coordinate_count(kind) > 1 ? "H" : "0",
                  coordinate_count(kind) > 2 || is_layered(kind) ? "D" : "0");
  if (is_mipmapped(kind)) {
    return {{"memory", "mipmapped"},
            {"free", "cudaFreeMipmappedArray(mipmaps)"},
            {"extent", extent},
            {"level_count", std::to_string(probe.resource.levels)},
            {"levels", smaller_levels_code(texture, probe)}};
  }
  const char* flags = is_layered(kind) ? ", cudaArrayLayered" : "";
  return {{"memory", "array"},
          {"free", "cudaFreeArray(array)"},
          {"extent", extent},
          {"flags", kind == TextureKind::gather ? ", cudaArrayTextureGather" : flags}};
}

/// The slice of the texture that the kernel samples. A flat texture has only one.
std::pair<std::size_t, double> slice_in_texture(const Listed& listed) {
  const TextureKind kind = listed.texture.kind;
  if (kind == TextureKind::layered_1d) return {1, 0};
  const bool has_depth =
      coordinate_count(kind) == 3 || kind == TextureKind::layered_2d || kind == TextureKind::linear;
  return has_depth ? std::pair(listed.axis, listed.index) : std::pair(std::size_t{2}, 0.0);
}

}  // namespace

std::string c_type_name(TexelType type, int channels) {
  const auto index = static_cast<std::size_t>(type);
  if (channels == 1)
    return std::array{"uint8_t",  "int8_t",  "uint16_t", "int16_t",
                      "uint32_t", "int32_t", "__half",   "float"}[index];
  return fmt::format(
      "{}{}", std::array{"uchar", "char", "ushort", "short", "uint", "int", "half", "float"}[index],
      channels);
}

std::string cuda_program(const Listed& listed) {
  const TextureData& texture = listed.texture;
  const Sampling sampling = resolve_single_fetch(listed.sampler, listed.view);
  const Explanation probe = explain(texture, sampling.descriptor, listed.probe);
  const Int3& dims = texture.shown().dims();
  const auto [axis, index] = slice_in_texture(listed);
  const auto [across, down] = slice_axes(axis);
  const Int3 image{dims[across], dims[down], 1};
  const Launch launch = without_absurd_excess(nearest_valid(listed.launch.over(image), {}), image);
  Parts parts{{"dims", fmt::format("W = {}, H = {}, D = {}", dims[0], dims[1], dims[2])},
              {"slice_size", fmt::format("COLUMNS = {}, ROWS = {}", "WHD"[across], "WHD"[down])},
              {"arguments", arguments_code(sampling, axis)},
              {"voxels", level_code(texture, probe, 0, "host")},
              {"descriptor", descriptor_code(sampling.descriptor, probe.resource)},
              {"grid", fmt::format("{}", fmt::join(launch.grid, ", "))},
              {"block", fmt::format("{}", fmt::join(launch.block, ", "))},
              {"slice", float_literal(static_cast<float>(index))}};
  parts.merge(type_parts(probe));
  parts.merge(call_parts(probe));
  parts.merge(memory_parts(texture, probe));
  const auto filled = [&](const std::string& name) {
    return fill_placeholders(content_of(embedded_templates(), name + ".cu.in"),
                             [&](const std::string& part) { return parts.at(part); });
  };
  parts["resource"] = filled(parts.at("memory"));
  return filled("program");
}

}  // namespace voxscope
