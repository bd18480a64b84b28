// Colours as four bytes, red first, for host and device.
#pragma once

#include <array>

#include "sampling/float3.hpp"

namespace voxscope {

using ColourTable = std::array<std::uint32_t, 256>;

inline constexpr std::uint32_t opaque = 0xFF000000U;

/// From 0xRRGGBB.
constexpr std::uint32_t solid(std::uint32_t rgb) {
  return opaque | (rgb & 255) << 16 | (rgb & 0xFF00) | rgb >> 16;
}

inline constexpr std::uint32_t view_background = solid(0x0B0D10);

/// Colour and opacity, from 0 to 1.
struct alignas(16) Rgba {
  float r = 0;
  float g = 0;
  float b = 0;
  float a = 0;

  bool operator==(const Rgba&) const = default;
};

/// NaN gives 0.
VOXSCOPE_SHARED float within_one(float value) { return lesser(1, greater(0, value)); }

VOXSCOPE_SHARED std::uint32_t packed(Rgba colour) {
  const auto byte = [](float channel) {
    return static_cast<std::uint32_t>(static_cast<int>(within_one(channel) * 510) + 1) / 2;
  };
  return byte(colour.r) | byte(colour.g) << 8 | byte(colour.b) << 16 | byte(colour.a) << 24;
}

VOXSCOPE_SHARED Rgba unpacked(std::uint32_t colour) {
  const auto channel = [colour](int shift) {
    return static_cast<float>(static_cast<int>(colour >> shift & 255)) * (1.0F / 255);
  };
  return {channel(0), channel(8), channel(16), channel(24)};
}

/// `weight` 256ths of the way from `from` to `to`, two bytes at a time.
VOXSCOPE_SHARED std::uint32_t mixed(std::uint32_t from, std::uint32_t to, std::uint32_t weight) {
  constexpr std::uint32_t even = 0x00FF00FF;
  const auto pair = [weight](std::uint32_t a, std::uint32_t b) {
    return (a & even) * (256 - weight) + (b & even) * weight + 0x00800080;
  };
  return (pair(from, to) >> 8 & even) | (pair(from >> 8, to >> 8) & ~even);
}

/// Each byte stops at 255.
VOXSCOPE_SHARED std::uint32_t added(std::uint32_t first, std::uint32_t second) {
  constexpr std::uint32_t even = 0x00FF00FF;
  const auto pair = [](std::uint32_t a, std::uint32_t b) {
    const std::uint32_t sum = (a & even) + (b & even);
    const std::uint32_t carries = sum & 0x01000100;
    return (sum | (carries - (carries >> 8))) & even;
  };
  return pair(first, second) | pair(first >> 8, second >> 8) << 8;
}

/// A colour's opacity as a weight for mixed().
VOXSCOPE_SHARED std::uint32_t weight_of(std::uint32_t colour) {
  return (colour >> 24) + (colour >> 31);
}

}  // namespace voxscope
