// What a texture is made of, which function reads it, and which sizes CUDA accepts.
#pragma once

#include <algorithm>

#include "voxscope/texture_unit/descriptor.hpp"
#include "voxscope/texture_unit/kind.hpp"

namespace voxscope::texture_unit {

constexpr bool is_layered(Kind kind) {
  return kind == Kind::layered_1d || kind == Kind::layered_2d;
}

constexpr bool is_mipmapped(Kind kind) {
  return kind == Kind::mipmapped_2d || kind == Kind::mipmapped_3d;
}

/// How many of x, y and z its function takes.
constexpr unsigned coordinate_count(Kind kind) {
  switch (kind) {
    case Kind::linear: return 0;
    case Kind::array_1d:
    case Kind::layered_1d: return 1;
    case Kind::array_3d:
    case Kind::mipmapped_3d: return 3;
    default: return 2;
  }
}

/// A function reads those that it takes.
struct Arguments {
  float x = 0;
  float y = 0;
  float z = 0;
  std::int32_t index = 0;  ///< Of the layer, or for tex1Dfetch of the texel.
  float lod = 0;           ///< The level of detail.
};

struct Resource {
  Kind kind = Kind::array_3d;
  TexelType type = TexelType::float32;
  Extent extent{1, 1, 1};  ///< Layers lie along z. An axis that the kind lacks is 1.
  int channels = 1;
  int levels = 1;
};

constexpr Extent level_extent(const Extent& extent, int level) {
  const auto halved = [level](std::int64_t length) {
    return std::max<std::int64_t>(length >> level, 1);
  };
  return {halved(extent[0]), halved(extent[1]), halved(extent[2])};
}

/// Down to a single texel.
constexpr int most_levels(const Extent& extent) {
  int levels = 1;
  while (std::ranges::max(extent) >> levels > 0) ++levels;
  return levels;
}

/// What the address of linear or pitched memory, and the pitch, must be multiples of.
inline constexpr std::int64_t address_alignment = 512;
inline constexpr std::int64_t pitch_alignment = 32;
inline constexpr std::int64_t largest_pitch = 2'097'120;

/// The limit on each axis of this resource.
constexpr Extent largest_extent(const Resource& resource) {
  const std::int64_t texel_bytes = bit_count(resource.type) / 8 * resource.channels;
  switch (resource.kind) {
    case Kind::array_1d: return {131072, 1, 1};
    case Kind::array_2d: return {131072, 65536, 1};
    case Kind::linear:
      return {(std::int64_t{1} << 32) / std::max<std::int64_t>(texel_bytes, 4), 1, 1};
    case Kind::pitch_2d:
      return {std::min<std::int64_t>(131072, largest_pitch / texel_bytes), 65000, 1};
    case Kind::layered_1d: return {32768, 1, 2048};
    case Kind::layered_2d: return {32768, 32768, 2048};
    case Kind::gather:
    case Kind::mipmapped_2d: return {32768, 32768, 1};
    default:
      // A narrow volume may be twice as deep.
      return {16384, 16384,
              std::max(resource.extent[0], resource.extent[1]) <= 8192 ? 32768 : 16384};
  }
}

/// What making the array, or for other memory the texture object, returns.
constexpr Status validate(const Resource& resource) {
  if (resource.channels != 1 && resource.channels != 2 && resource.channels != 4)
    return Status::invalid_channel_descriptor;
  const Extent most = largest_extent(resource);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (resource.extent[axis] < 1 || resource.extent[axis] > most[axis])
      return Status::invalid_value;
  }
  return Status::success;
}

/// What cudaCreateTextureObject makes of the pitch of pitched memory, in bytes.
constexpr Status validate_pitch(std::int64_t pitch) {
  return pitch % pitch_alignment == 0 && pitch <= largest_pitch ? Status::success
                                                                : Status::invalid_value;
}

}  // namespace voxscope::texture_unit
