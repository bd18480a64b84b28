#include "sampling/sampler.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "voxscope/texture_unit/texel.hpp"

namespace voxscope {
namespace {

using texture_unit::Status;
using About = Advice::About;

bool passes_normalized(const Sampler& sampler) {
  return sampler.units == CoordinateUnits::matching ? sampler.normalized
                                                    : sampler.units == CoordinateUnits::normalized;
}

std::optional<Advice> review_refusal(Sampler sampler, TexelType type) {
  const Descriptor descriptor = requested_descriptor(sampler, type);
  const Status status = validate(type, descriptor);
  if (status == Status::success) return std::nullopt;
  const auto refusal = [&](About about, std::string_view why, std::string_view fix) {
    return Advice{about, true, fmt::format("{}: {}", cuda_error_name(status), why),
                  std::string(fix), sampler};
  };
  sampler.read_mode.reset();
  if (status == Status::invalid_norm_setting) {
    return refusal(
        About::read_mode,
        fmt::format("only 8- and 16-bit integers can be read as normalized floats, not {}.",
                    name_of(type)),
        "Read elements");
  }
  if (can_filter(type)) {
    return refusal(About::read_mode,
                   fmt::format("linear filtering needs float results, so {} must be read as "
                               "normalized float.",
                               name_of(type)),
                   "Read as normalized float");
  }
  sampler.filter = Filter::point;
  if (sampler.interpolation == Interpolation::cubic)
    sampler.interpolation = Interpolation::hardware;
  return refusal(About::filter,
                 fmt::format("{} cannot be filtered in any read mode.", name_of(type)),
                 "Use point filtering");
}

std::optional<Advice> review_address(Sampler sampler) {
  const auto* ignored = std::ranges::find_if(sampler.address, [&](Address mode) {
    return effective_address(mode, sampler.normalized) != mode;
  });
  if (ignored == sampler.address.end()) return std::nullopt;
  sampler.normalized = true;
  return Advice{About::address, false,
                fmt::format("{} acts as clamp, with no error: it needs normalized coordinates.",
                            *ignored == Address::wrap ? "Wrap" : "Mirror"),
                "Normalize coordinates", sampler};
}

std::optional<Advice> review_border(Sampler sampler, TexelType type) {
  const Descriptor descriptor = requested_descriptor(sampler, type);
  if (std::ranges::count(sampler.address, Address::border) == 0 ||
      validate(type, descriptor) != Status::success || std::isnan(sampler.border)) {
    return std::nullopt;
  }
  const std::uint32_t texel = border_as_texel(type, descriptor);
  const double read = result_value(result_type(type, descriptor.read_mode),
                                   read_texel(type, descriptor.read_mode, texel));
  if (std::abs(read - sampler.border) <= 0.01 * std::max(1.0, std::abs(sampler.border)) ||
      read == sampler.border) {
    return std::nullopt;
  }
  const double asked = sampler.border;
  if (!is_float(type) && descriptor.read_mode == ReadMode::element && !sampler.border_as_integer) {
    sampler.border_as_integer = true;
    sampler.border = std::round(asked);
    return Advice{
        About::border, false,
        fmt::format("An integer texture takes the bits of borderColor, not its value: {:g} "
                    "reads as {:.0f}.",
                    asked, read),
        "Pass the integer's bits", sampler};
  }
  sampler.border = read;
  return Advice{About::border, false,
                fmt::format("The border is stored as a {} texel, so {:g} reads as {:g}.",
                            name_of(type), asked, read),
                fmt::format("Use {:g}", read), sampler};
}

}  // namespace

bool same_descriptor(Descriptor a, Descriptor b) {
  return bits_of(std::exchange(a.border, 0)) == bits_of(std::exchange(b.border, 0)) && a == b;
}

Float3 to_float3(const Int3& whole) {
  return {static_cast<float>(whole[0]), static_cast<float>(whole[1]), static_cast<float>(whole[2])};
}

Descriptor requested_descriptor(const Sampler& sampler, TexelType type) {
  Descriptor descriptor{.filter = sampler.filter,
                        .address = sampler.address,
                        .normalized = sampler.normalized,
                        .border = static_cast<float>(sampler.border)};
  if (sampler.interpolation == Interpolation::cubic) descriptor.filter = Filter::linear;
  const bool needs_floats = descriptor.filter == Filter::linear && can_normalize(type);
  descriptor.read_mode =
      sampler.read_mode.value_or(needs_floats ? ReadMode::normalized_float : ReadMode::element);
  if (sampler.interpolation == Interpolation::exact) descriptor.filter = Filter::point;
  if (sampler.border_as_integer && !is_float(type) && descriptor.read_mode == ReadMode::element) {
    descriptor.border = float_of(static_cast<std::uint32_t>(std::llround(sampler.border)));
  }
  return descriptor;
}

Sampling resolve(const Sampler& sampler, const VoxelView& view) {
  const TexelType type = texel_type(view);
  const std::optional<Advice> refusal = review_refusal(sampler, type);
  const Sampler& working = refusal ? refusal->fixed : sampler;
  const Float3 extent = to_float3(view.dims());
  const Float3 whole{1, 1, 1};
  const Float3 fraction{1 / extent.x, 1 / extent.y, 1 / extent.z};
  return {.descriptor = requested_descriptor(working, type),
          .map = {.shift = working.half_texel_offset ? 0 : -0.5F,
                  .scale = passes_normalized(working) ? fraction : whole},
          .interpolation = working.interpolation,
          .extent = extent,
          .texel = working.normalized ? fraction : whole};
}

Sampling resolve_single_fetch(Sampler sampler, const VoxelView& view) {
  sampler.interpolation = Interpolation::hardware;
  return resolve(sampler, view);
}

std::vector<Advice> review(const Sampler& sampler, TexelType type) {
  std::vector<Advice> found;
  for (const auto& advice :
       {review_refusal(sampler, type), review_address(sampler), review_border(sampler, type)}) {
    if (advice) found.push_back(*advice);
  }
  if (passes_normalized(sampler) != sampler.normalized) {
    Sampler fixed = sampler;
    fixed.units = CoordinateUnits::matching;
    found.push_back({About::coordinates, false,
                     sampler.normalized
                         ? "The texture spans 0 to 1, so texel coordinates fall far outside it."
                         : "The texture counts in texels, so 0 to 1 stays inside the first one.",
                     "Scale to match", fixed});
  }
  if (!sampler.half_texel_offset) {
    Sampler fixed = sampler;
    fixed.half_texel_offset = true;
    found.push_back({About::coordinates, false,
                     "Texel i is centred on i + 0.5, so the picture moves by half a texel.",
                     "Add 0.5", fixed});
  }
  return found;
}

void require_accepted(const Sampler& sampler, TexelType type) {
  if (const auto refusal = review_refusal(sampler, type)) {
    refuse("cudaCreateTextureObject refuses this with {}", refusal->message);
  }
}

}  // namespace voxscope
