#include "sampling/explain/advice.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "voxscope/texture_unit/texel.hpp"

namespace voxscope {
namespace {

using texture_unit::Status;
using About = Advice::About;

std::optional<Advice> review_refusal(const Sampler& sampler, TexelType type) {
  const Status status = validate(type, requested_descriptor(sampler, type));
  if (status == Status::success) return std::nullopt;
  const auto refusal = [&](About about, std::string_view why, std::string_view fix) {
    return Advice{about, true, fmt::format("{}: {}", cuda_error_name(status), why),
                  std::string(fix), accepted(sampler, type)};
  };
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
  return refusal(About::filter,
                 fmt::format("{} cannot be filtered in any read mode.", name_of(type)),
                 "Use point filtering");
}

std::span<const Address> modes_in_use(const Sampler& sampler) {
  return std::span(sampler.address).first(coordinate_count(sampler.kind));
}

std::optional<Advice> review_normalized(Sampler sampler) {
  const std::span<const Address> modes = modes_in_use(sampler);
  const auto ignored = std::ranges::find_if(
      modes, [&](Address mode) { return effective_address(mode, sampler.normalized) != mode; });
  std::string message;
  if (ignored != modes.end()) {
    message = fmt::format("{} acts as clamp, with no error: it needs normalized coordinates.",
                          *ignored == Address::wrap ? "Wrap" : "Mirror");
  } else if (spans_one(sampler) != sampler.normalized) {
    message = "A texture of several levels spans 0 to 1, even if normalizedCoords is 0.";
  } else {
    return std::nullopt;
  }
  sampler.normalized = true;
  return Advice{About::address, false, message, "Normalize coordinates", sampler};
}

std::optional<Advice> review_kind(Sampler sampler, TexelType type) {
  const Descriptor descriptor = requested_descriptor(sampler, type);
  const bool filters = descriptor.filter == Filter::linear;
  if (sampler.kind == TextureKind::array_1d && filters && sampler.address[1] == Address::border) {
    sampler.address[1] = Address::clamp;
    return Advice{About::border, false,
                  "tex1D reads its one row at y = 0. With addressMode[1] set to border, half of "
                  "every result is the border.",
                  "Clamp y", sampler};
  }
  if (sampler.kind == TextureKind::linear && filters) {
    sampler.filter = Filter::point;
    return Advice{About::filter, false, "tex1Dfetch never filters.", "Use point filtering",
                  sampler};
  }
  if (is_mipmapped(sampler.kind) && std::max(descriptor.min_level, descriptor.max_level) <= 0) {
    sampler.mip.max_level = texture_unit::last_level;
    return Advice{About::mipmaps, false,
                  "maxMipmapLevelClamp is 0, as in a zeroed descriptor, so only level 0 is read.",
                  "Allow every level", sampler};
  }
  return std::nullopt;
}

std::optional<Advice> review_border(Sampler sampler, TexelType type, int channel) {
  const Descriptor descriptor = of_channel(requested_descriptor(sampler, type), channel);
  double& border = sampler.border_of(channel);
  const double asked = border;
  if (std::ranges::count(modes_in_use(sampler), Address::border) == 0 ||
      validate(type, descriptor) != Status::success || std::isnan(asked)) {
    return std::nullopt;
  }
  const std::uint32_t texel = border_as_texel(type, descriptor);
  const double read = result_value(result_type(type, descriptor.read_mode),
                                   read_texel(type, descriptor.read_mode, texel));
  if (std::abs(read - asked) <= 0.01 * std::max(1.0, std::abs(asked)) || read == asked)
    return std::nullopt;
  if (!is_float(type) && descriptor.read_mode == ReadMode::element && !sampler.border_as_integer) {
    sampler.border_as_integer = true;
    border = std::round(asked);
    return Advice{
        About::border, false,
        fmt::format("An integer texture takes the bits of borderColor, not its value: {:g} "
                    "reads as {:.0f}.",
                    asked, read),
        "Pass the integer's bits", sampler};
  }
  border = read;
  return Advice{About::border, false,
                fmt::format("The border is stored as a {} texel, so {:g} reads as {:g}.",
                            name_of(type), asked, read),
                fmt::format("Use {:g}", read), sampler};
}

std::optional<Advice> review_units(Sampler sampler) {
  const CoordinateUnits wrong =
      spans_one(sampler) ? CoordinateUnits::texels : CoordinateUnits::normalized;
  if (std::exchange(sampler.units, CoordinateUnits::matching) != wrong) return std::nullopt;
  return Advice{About::coordinates, false,
                spans_one(sampler)
                    ? "The texture spans 0 to 1, so texel coordinates fall far outside it."
                    : "The texture counts in texels, so 0 to 1 stays inside the first one.",
                "Scale to match", sampler};
}

std::optional<Advice> review_offset(Sampler sampler) {
  if (std::exchange(sampler.half_texel_offset, true)) return std::nullopt;
  return Advice{About::coordinates, false,
                "Texel i is centred on i + 0.5, so the picture moves by half a texel.", "Add 0.5",
                sampler};
}

}  // namespace

std::optional<Advice> review_pitch(Sampler sampler, TexelType type, std::int64_t width) {
  const std::optional<std::int64_t> pitch = std::exchange(sampler.pitch, std::nullopt);
  if (sampler.kind != TextureKind::pitch_2d || !pitch) return std::nullopt;
  const std::int64_t row = width * sampler.channels * size_of(type);
  std::string message;
  if (const Status status = texture_unit::validate_pitch(*pitch); status != Status::success) {
    message = fmt::format("{}: the pitch is {} bytes, and must be a multiple of {}, up to {}.",
                          cuda_error_name(status), *pitch, texture_unit::pitch_alignment,
                          texture_unit::largest_pitch);
  } else if (*pitch < row) {
    message = fmt::format("Rows of {} bytes do not fit in a pitch of {}. CUDA would not notice.",
                          row, *pitch);
  } else {
    return std::nullopt;
  }
  return Advice{About::pitch, true, message, "Use cudaMallocPitch", sampler};
}

std::vector<Advice> review(const Sampler& sampler, TexelType type, std::int64_t width) {
  std::vector<Advice> found;
  const auto add = [&](const std::optional<Advice>& advice) {
    if (advice) found.push_back(*advice);
    return advice.has_value();
  };
  add(review_refusal(sampler, type));
  add(review_pitch(sampler, type, width));
  add(review_normalized(sampler));
  add(review_kind(sampler, type));
  for (int channel = 0; channel < sampler.channels; ++channel) {
    if (add(review_border(sampler, type, channel))) break;
  }
  if (sampler.kind == TextureKind::linear) return found;
  add(review_units(sampler));
  add(review_offset(sampler));
  return found;
}

void require_accepted(const Sampler& sampler, TexelType type, std::int64_t width) {
  if (const auto refusal = review_refusal(sampler, type))
    refuse("cudaCreateTextureObject refuses this with {}", refusal->message);
  if (const auto refusal = review_pitch(sampler, type, width)) refuse("{}", refusal->message);
}

}  // namespace voxscope
