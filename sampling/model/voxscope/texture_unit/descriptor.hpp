// What describes a CUDA texture, and which descriptions CUDA accepts.
#pragma once

#include <array>
#include <cstdint>

namespace voxscope::texture_unit {

enum class TexelType : std::uint8_t { uint8, int8, uint16, int16, uint32, int32, float16, float32 };

// These three have the values of the CUDA enumerations of the same meaning.
enum class Filter : std::uint8_t { point, linear };
enum class Address : std::uint8_t { wrap, clamp, mirror, border };
enum class ReadMode : std::uint8_t { element, normalized_float };

/// Width, height and depth in texels.
using Extent = std::array<std::int64_t, 3>;

/// No level of detail, bias or clamp goes beyond this.
inline constexpr float last_level = 15;

/// The fields of cudaTextureDesc that matter.
struct Descriptor {
  Filter filter = Filter::point;
  std::array<Address, 3> address{Address::clamp, Address::clamp, Address::clamp};
  bool normalized = false;
  ReadMode read_mode = ReadMode::element;
  float border = 0;                      ///< borderColor[0]
  std::array<float, 3> other_borders{};  ///< borderColor[1] to [3]
  Filter mip_filter = Filter::point;
  float mip_bias = 0;
  float min_level = 0;
  float max_level = last_level;  ///< In a zeroed cudaTextureDesc it is 0.

  bool operator==(const Descriptor&) const = default;
};

/// Channels do not affect each other, so each is a texture of its own, with this descriptor.
constexpr Descriptor of_channel(Descriptor descriptor, int channel) {
  if (channel > 0) descriptor.border = descriptor.other_borders[static_cast<unsigned>(channel - 1)];
  return descriptor;
}

constexpr int bit_count(TexelType type) {
  switch (type) {
    case TexelType::uint8:
    case TexelType::int8: return 8;
    case TexelType::uint16:
    case TexelType::int16:
    case TexelType::float16: return 16;
    default: return 32;
  }
}

constexpr bool is_float(TexelType type) {
  return type == TexelType::float16 || type == TexelType::float32;
}

constexpr bool is_signed_integer(TexelType type) {
  return type == TexelType::int8 || type == TexelType::int16 || type == TexelType::int32;
}

constexpr bool can_normalize(TexelType type) { return !is_float(type) && bit_count(type) < 32; }

/// The integer that cudaReadModeNormalizedFloat turns into 1.0.
constexpr std::int32_t normalized_one(TexelType type) {
  const int bits = (bit_count(type) == 8 ? 8 : 16) - (is_signed_integer(type) ? 1 : 0);
  return (1 << bits) - 1;
}

/// The T of tex3D<T>.
enum class ResultType : std::uint8_t { float32, int32, uint32 };

constexpr ResultType result_type(TexelType type, ReadMode read_mode) {
  if (is_float(type) || read_mode == ReadMode::normalized_float) return ResultType::float32;
  return is_signed_integer(type) ? ResultType::int32 : ResultType::uint32;
}

enum class Status : std::uint8_t {
  success,
  invalid_filter_setting,
  invalid_norm_setting,
  invalid_value,
  invalid_channel_descriptor
};

/// What cudaCreateTextureObject returns.
constexpr Status validate(TexelType type, const Descriptor& descriptor) {
  const bool normalizing = descriptor.read_mode == ReadMode::normalized_float;
  const bool gives_floats = is_float(type) || (normalizing && can_normalize(type));
  if (descriptor.filter == Filter::linear && !gives_floats) return Status::invalid_filter_setting;
  if (normalizing && !can_normalize(type)) return Status::invalid_norm_setting;
  return Status::success;
}

constexpr const char* cuda_error_name(Status status) {
  switch (status) {
    case Status::invalid_filter_setting: return "cudaErrorInvalidFilterSetting";
    case Status::invalid_norm_setting: return "cudaErrorInvalidNormSetting";
    case Status::invalid_value: return "cudaErrorInvalidValue";
    case Status::invalid_channel_descriptor: return "cudaErrorInvalidChannelDescriptor";
    default: return "cudaSuccess";
  }
}

/// Without normalized coordinates, wrap and mirror silently become clamp.
constexpr Address effective_address(Address mode, bool normalized) {
  return normalized || mode == Address::border ? mode : Address::clamp;
}

}  // namespace voxscope::texture_unit
