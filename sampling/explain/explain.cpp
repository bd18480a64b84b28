#include "sampling/explain/explain.hpp"

#include <algorithm>
#include <cfloat>

namespace voxscope {
namespace {

using texture_unit::border_texel;
using texture_unit::FetchTrace;

double in_result_units(TexelType type, ReadMode read_mode, std::uint32_t texel) {
  const double value = texel_value(type, texel);
  return read_mode == ReadMode::element ? value : std::max(value / normalized_one(type), -1.0);
}

double exact_in_level(const TextureData& data, const Explanation& about, int level) {
  const auto [coordinate, descriptor] =
      as_volume(about.resource, about.descriptor, about.arguments);
  const Int3 dims = texture_unit::level_extent(about.resource.extent, level);
  const std::int64_t layer = is_layered(about.kind()) ? about.trace().axes[2].texel[0] : 0;
  std::array<std::array<std::int64_t, 2>, 3> texels{{{}, {}, {layer, layer}}};
  std::array<std::array<double, 2>, 3> weights{{{1, 0}, {1, 0}, {1, 0}}};
  for (std::size_t axis = 0; axis < coordinate_count(about.kind()); ++axis) {
    const Address mode = descriptor.address[axis];
    const double position = usable_coordinate(coordinate[axis], mode, descriptor.normalized) *
                                (descriptor.normalized ? static_cast<double>(dims[axis]) : 1) -
                            0.5;
    const auto low = static_cast<std::int64_t>(std::floor(position));
    const double fraction = position - static_cast<double>(low);
    texels[axis] = {apply_address(low, dims[axis], mode), apply_address(low + 1, dims[axis], mode)};
    weights[axis] = {1 - fraction, fraction};
  }
  const TexelType type = about.resource.type;
  double sum = 0;
  for (unsigned k = 0; k < 8; ++k) {
    const unsigned x = k & 1U;
    const unsigned y = (k >> 1) & 1U;
    const unsigned z = k >> 2;
    const double weight = weights[0][x] * weights[1][y] * weights[2][z];
    if (weight == 0) continue;
    const Int3 at{texels[0][x], texels[1][y], texels[2][z]};
    const std::uint32_t texel = std::ranges::count(at, border_texel) > 0
                                    ? border_as_texel(type, descriptor)
                                    : data.texel(level, data.channel, at);
    sum += weight * in_result_units(type, descriptor.read_mode, texel);
  }
  return sum;
}

double exact_value(const TextureData& data, const Explanation& about) {
  const Descriptor& descriptor = about.descriptor;
  if (!is_mipmapped(about.kind()) || descriptor.mip_filter == Filter::point)
    return exact_in_level(data, about, about.levels[0].level);
  const double asked = double{about.arguments.lod} + descriptor.mip_bias;
  // Where a clamp or a limit has acted, the level is the hardware's.
  const double used = about.lod / 256.0;
  const double lod = std::clamp(std::abs(asked - used) < 2.0 / 256 ? asked : used, 0.0,
                                about.resource.levels - 1.0);
  const auto lower = static_cast<int>(lod);
  const double sum = (lower + 1 - lod) * exact_in_level(data, about, lower);
  return lod == lower ? sum : sum + (lod - lower) * exact_in_level(data, about, lower + 1);
}

/// The real value of a type that the texture has rounded, or could not hold at all.
void restore_digits(const TextureData& data, int gathered, Explanation& about) {
  const VoxelView& view = data.shown();
  long double sum = 0;
  for (Explanation::Level& level : about.levels) {
    const auto stored_at = [&](const Int3& at) {
      return data.stored(level.level, data.channel, at);
    };
    texture_unit::Trace steps = level.steps;
    for (unsigned k = 0; k < 8; ++k) {
      if (steps.uses(k) && !steps.is_border(k) && std::abs(level.values[k]) == FLT_MAX)
        level.values[k] =
            static_cast<double>(std::ldexp(stored_at(steps.index(k)), -view.texel_exponent));
    }
    if (data.kind == TextureKind::gather)
      steps.in_use = 1U << texture_unit::gathered_corners.at(static_cast<std::size_t>(gathered));
    const bool blends = about.can_filter() && about.descriptor.filter == Filter::linear;
    sum +=
        unrounded(steps, blends ? Filter::linear : Filter::point, view.texel_exponent, stored_at) *
        (blends ? 1 : level.share / 256.0L);
  }
  about.real = view.scale.real(static_cast<double>(sum));
}

}  // namespace

texture_unit::Trace trace_fetch(const VoxelView& view, const Descriptor& descriptor,
                                Float3 coordinate) {
  return trace(texel_type(view), view.dims(), descriptor,
               {coordinate.x, coordinate.y, coordinate.z},
               [&view](const Int3& at) { return load_texel(view, at); });
}

FetchTrace trace_fetch(const TextureData& data, const Descriptor& descriptor,
                       const Arguments& arguments, int channel) {
  return trace(data.resource(), of_channel(descriptor, channel), arguments,
               [&](int level, const Int3& at) { return data.texel(level, channel, at); });
}

Results model_results(const TextureData& data, const Descriptor& descriptor,
                      const Arguments& arguments) {
  if (data.kind == TextureKind::gather)
    return trace_fetch(data, descriptor, arguments, data.channel).results;
  Results results{};
  for (int channel = 0; channel < data.channels; ++channel) {
    results[static_cast<std::size_t>(channel)] =
        trace_fetch(data, descriptor, arguments, channel).results[0];
  }
  return results;
}

Explanation explain(const TextureData& data, const Descriptor& descriptor,
                    const Arguments& arguments, int gathered) {
  const FetchTrace fetch = trace_fetch(data, descriptor, arguments, data.channel);
  const Results results =
      data.channels == 1 ? fetch.results : model_results(data, descriptor, arguments);
  const TexelType type = texel_type(data.shown());
  Explanation about{.resource = data.resource(),
                    .arguments = arguments,
                    .channel = data.channel,
                    .descriptor = of_channel(descriptor, data.channel),
                    .result_type = result_type(type, descriptor.read_mode),
                    .lod = fetch.lod,
                    .results = {results.begin(), results.begin() + data.result_count()},
                    .shown = data.shown_result({.gathered = gathered})};
  for (const FetchTrace::Level& traced : std::span(fetch.levels).first(fetch.level_count)) {
    Explanation::Level& level = about.levels.emplace_back(traced);
    for (unsigned k = 0; k < 8; ++k)
      level.values[k] = in_result_units(type, descriptor.read_mode, level.steps.texels[k]);
  }
  about.value = result_value(about.result_type, results[about.shown]);
  about.real = real_value(data.shown(), steps_as(data.kind, descriptor), about.value);
  if (is_too_wide(data.shown().layout.dtype)) restore_digits(data, gathered, about);
  about.exact = about.can_filter() ? exact_value(data, about) : about.value;
  return about;
}

}  // namespace voxscope
