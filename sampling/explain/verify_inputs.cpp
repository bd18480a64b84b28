#include <algorithm>

#include "sampling/explain/verify.hpp"

namespace voxscope {
namespace {

std::uint32_t below(std::uint64_t bound, Random& random) {
  return static_cast<std::uint32_t>(random() % bound);
}

double uniform(double low, double high, Random& random) {
  return low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53;
}

std::uint32_t random_float(int exponent_bits, int mantissa_bits, int style, Random& random) {
  const std::uint32_t top = (1U << exponent_bits) - 1;
  const std::uint32_t one = top / 2;
  const std::uint32_t all_ones = (1U << mantissa_bits) - 1;
  const std::array<std::array<std::uint32_t, 2>, value_styles> exponents{{{one - 2, one + 1},
                                                                          {one - 12, one + 12},
                                                                          {0, top},
                                                                          {0, 3},
                                                                          {top - 3, top - 1},
                                                                          {one - 4, one + 4},
                                                                          {0, 1},
                                                                          {one, one}}};
  const auto [lowest, highest] = exponents[static_cast<std::size_t>(style)];
  std::uint32_t exponent = lowest + below(highest - lowest + 1, random);
  std::uint32_t mantissa = below(all_ones + 1, random);
  if (style == 5 && below(4, random) == 0) exponent = below(2, random) * top;
  if (style >= 5 && below(2, random) == 0)
    mantissa = std::array{0U, 0U, 1U, all_ones}[below(4, random)];
  const std::uint32_t sign = style == 6 ? std::min(below(4, random), 1U) : below(2, random);
  return (sign << exponent_bits | exponent) << mantissa_bits | mantissa;
}

std::uint32_t random_texel(TexelType type, int style, Random& random) {
  if (type == TexelType::float32) return random_float(8, 23, style, random);
  if (type == TexelType::float16) return random_float(5, 10, style, random);
  if (style % 2 == 0) return static_cast<std::uint32_t>(random());
  // Around zero and around the sign bit lie the extremes of signed and unsigned types.
  return (below(2, random) << (bit_count(type) - 1)) + below(5, random) - 2;
}

float random_coordinate(double length, bool normalized, Random& random) {
  double position = uniform(0, length, random);
  switch (below(16, random)) {
    case 0:
      return float_of(random_float(8, 23, static_cast<int>(below(value_styles, random)), random));
    case 1:
    case 2: position = uniform(-3 * length, 4 * length, random); break;
    case 3: position = uniform(-1.5, 1.5, random) + length * below(3, random); break;
    case 4:
    case 5: position = std::round(position * 2) / 2; break;
    case 6:
    case 7: position = std::round(position * 512) / 512; break;
    case 8: position = std::floor(position) + 0.5 + uniform(-0.02, 0.02, random); break;
    default: break;
  }
  const auto coordinate = static_cast<float>(normalized ? position / length : position);
  return below(4, random) == 0 ? float_of(bits_of(coordinate) + below(3, random) - 1) : coordinate;
}

}  // namespace

Volume random_volume(const Int3& dims, TexelType type, int style, Random& random) {
  const auto size = static_cast<std::size_t>(size_of(type));
  std::vector<std::byte> bytes(static_cast<std::size_t>(voxel_count(dims)) * size);
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    const std::uint32_t texel = random_texel(type, style, random);
    std::memcpy(&bytes[at], &texel, size);
  }
  return volume_of_bytes(dims, dtype_of(type), bytes);
}

std::vector<Float3> random_coordinates(const Int3& dims, bool normalized, std::size_t count,
                                       Random& random) {
  const auto on = [&](std::size_t axis) {
    return random_coordinate(static_cast<double>(dims[axis]), normalized, random);
  };
  std::vector<Float3> coordinates(count);
  for (Float3& coordinate : coordinates) coordinate = {on(0), on(1), on(2)};
  return coordinates;
}

float random_border(Random& random) {
  const std::uint32_t kind = below(4, random);
  if (kind == 0)
    return float_of(random_float(8, 23, static_cast<int>(below(value_styles, random)), random));
  const double steps = std::array{127.0, 255.0, 32767.0, 65535.0}[below(4, random)];
  const double value = uniform(-1.1, 1.1, random);
  return static_cast<float>(
      kind == 1 ? value : (std::floor(value * steps) + uniform(0.45, 0.6, random)) / steps);
}

TextureData random_texture(TextureKind kind, const Int3& dims, TexelType type, int style,
                           Random& random) {
  TextureData data;
  data.kind = kind;
  data.channels = 1 << below(3, random);
  data.channel = static_cast<int>(below(static_cast<unsigned>(data.channels), random));
  const auto most = static_cast<unsigned>(is_mipmapped(kind) ? texture_unit::most_levels(dims) : 1);
  data.levels.resize(below(2, random) == 0 ? most : 1 + below(most, random));
  for (int level = 0; std::vector<VoxelView>& channels : data.levels) {
    const Int3 extent = texture_unit::level_extent(dims, level++);
    while (std::ssize(channels) < data.channels)
      channels.push_back(random_volume(extent, type, style, random).view());
  }
  return data;
}

Descriptor with_random_details(Descriptor descriptor, Random& random) {
  descriptor.border = random_border(random);
  for (float& border : descriptor.other_borders) border = random_border(random);
  descriptor.mip_filter = below(3, random) == 0 ? Filter::point : Filter::linear;
  if (below(3, random) == 0) descriptor.mip_bias = random_coordinate(6, false, random) - 3;
  if (below(6, random) == 0) descriptor.min_level = random_coordinate(2, false, random);
  if (below(6, random) == 0) descriptor.max_level = random_coordinate(5, false, random);
  return descriptor;
}

std::vector<Arguments> random_arguments(const Resource& resource, bool normalized,
                                        std::size_t count, Random& random) {
  const std::int64_t indices = resource.extent[resource.kind == TextureKind::linear ? 0 : 2];
  std::vector<Arguments> calls;
  for (const Float3 at : random_coordinates(
           resource.extent, normalized || is_mipmapped(resource.kind), count, random)) {
    const std::uint64_t index = below(16, random) == 0
                                    ? random() >> below(64, random)
                                    : below(static_cast<std::uint64_t>(indices + 4), random) - 2;
    calls.push_back({at.x, at.y, at.z, static_cast<std::int32_t>(index),
                     random_coordinate(resource.levels, false, random)});
  }
  return calls;
}

std::vector<Descriptor> accepted_descriptors(TexelType type) {
  std::vector<Descriptor> accepted;
  for (const Filter filter : all_values<Filter>()) {
    for (const ReadMode read_mode : all_values<ReadMode>()) {
      const Descriptor descriptor{.filter = filter, .read_mode = read_mode};
      if (validate(type, descriptor) == texture_unit::Status::success)
        accepted.push_back(descriptor);
    }
  }
  return accepted;
}

}  // namespace voxscope
