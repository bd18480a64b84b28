#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "volume/dtype.hpp"

namespace voxscope {

using Int3 = std::array<std::int64_t, 3>;

inline constexpr std::array<char, 3> axis_letters{'x', 'y', 'z'};

/// Beyond this, a float32 coordinate cannot name every voxel's centre.
inline constexpr std::int64_t max_axis_length = std::int64_t{1} << 23;

constexpr std::int64_t voxel_count(const Int3& dims) { return dims[0] * dims[1] * dims[2]; }

constexpr std::int64_t linear_index(const Int3& dims, const Int3& at) {
  return (at[2] * dims[1] + at[1]) * dims[0] + at[0];
}

constexpr Int3 voxel_at(const Int3& dims, std::int64_t index) {
  return {index % dims[0], index / dims[0] % dims[1], index / dims[0] / dims[1]};
}

constexpr bool contains(const Int3& dims, const Int3& at) {
  return at[0] >= 0 && at[1] >= 0 && at[2] >= 0 && at[0] < dims[0] && at[1] < dims[1] &&
         at[2] < dims[2];
}

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

/// "4×3×2"
std::string dims_text(const Int3& dims);

/// Arithmetic on sizes that a file claims; overflow throws InputError.
std::int64_t checked_product(std::initializer_list<std::int64_t> factors);
std::int64_t checked_sum(std::initializer_list<std::int64_t> terms);

/// Where each value lies in a run of bytes. Offset and strides are in bytes.
struct Layout {
  Int3 dims{1, 1, 1};
  DType dtype = DType::uint8;
  ByteOrder byte_order = ByteOrder::little;
  std::int64_t offset = 0;
  Int3 stride{1, 1, 1};
  std::int64_t frames = 1;
  std::int64_t frame_stride = 0;
  std::int64_t components = 1;
  std::int64_t component_stride = 0;

  bool operator==(const Layout&) const = default;
};

/// Throws InputError for an empty or overlong axis.
void check_dims(const Int3& dims);

/// No gaps; components fastest, then x, y, z and frames.
Layout packed_layout(const Int3& dims, DType dtype, std::int64_t frames = 1,
                     std::int64_t components = 1);

/// The same with each component in a block of its own, after all frames of the one before.
Layout planar_layout(const Int3& dims, DType dtype, std::int64_t frames, std::int64_t components);

/// From the first value's first byte to the last value's last.
std::int64_t span_bytes(const Layout& layout);

/// "4×3×2 float32", with frames and components where there are several.
std::string describe(const Layout& layout);

}  // namespace voxscope
