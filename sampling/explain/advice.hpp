// What CUDA refuses or silently changes in a sampler, and what reads the wrong texels.
#pragma once

#include <vector>

#include "sampling/sampler.hpp"

namespace voxscope {

struct Advice {
  enum class About : std::uint8_t {
    filter,
    address,
    read_mode,
    border,
    coordinates,
    mipmaps,
    pitch
  };

  About about;
  bool refused;
  std::string message;
  std::string fix;
  Sampler fixed;
};

constexpr auto enum_names(Advice::About /*tag*/) {
  return name_list("filter", "address", "read_mode", "border", "coordinates", "mipmaps", "pitch");
}

/// For a texture that is `width` texels wide.
std::vector<Advice> review(const Sampler& sampler, TexelType type, std::int64_t width = 1);

/// Empty unless the sampler has a pitch that cannot be used.
std::optional<Advice> review_pitch(Sampler sampler, TexelType type, std::int64_t width);

/// Throws InputError, naming CUDA's error, if CUDA would refuse.
void require_accepted(const Sampler& sampler, TexelType type, std::int64_t width);

}  // namespace voxscope
