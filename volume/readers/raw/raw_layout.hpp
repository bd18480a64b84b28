#pragma once

#include "volume/layout.hpp"

namespace voxscope {

struct Volume;

/// The axes from fastest to slowest in memory. A C array indexed [x][y][z] is zyx.
enum class AxisOrder : std::uint8_t { xyz, xzy, yxz, yzx, zxy, zyx };

constexpr auto enum_names(AxisOrder /*tag*/) {
  return name_list("xyz", "xzy", "yxz", "yzx", "zxy", "zyx");
}

/// Axis numbers from fastest to slowest.
std::array<std::size_t, 3> axes_of(AxisOrder order);

/// How a user says that bytes are to be read. Sizes are in bytes; 0 means no gaps.
struct RawLayout {
  Int3 dims{1, 1, 1};
  DType dtype = DType::uint8;
  ByteOrder byte_order = ByteOrder::little;
  std::int64_t offset = 0;
  AxisOrder axis_order = AxisOrder::xyz;
  std::int64_t row_pitch = 0;
  std::int64_t slice_pitch = 0;
  std::int64_t record_stride = 0;
  std::int64_t field_offset = 0;
  std::int64_t frames = 1;
  bool allow_extra_bytes = false;

  bool operator==(const RawLayout&) const = default;
};

/// Throws InputError for sizes that make no sense.
Layout to_layout(const RawLayout& raw);

/// What a layout looks like in these terms: a starting point for changing it.
RawLayout to_raw_layout(const Layout& layout);

/// The same bytes read another way. Throws InputError, with both byte counts, if they are too few,
/// or too many unless the layout allows that.
Volume reinterpret(const Volume& source, const RawLayout& raw);

}  // namespace voxscope
