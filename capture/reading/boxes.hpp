// Which bytes of a Memory a copy, a level or a texture covers, and where the marker is left in
// them. The recorder uses this too.
#pragma once

#include "capture/file/records.hpp"
#include "volume/marker.hpp"

namespace voxscope::capture {

struct ByteBox {
  std::int64_t offset = 0;
  Int3 extent{0, 1, 1};  ///< In bytes, rows and slices.
  std::int64_t pitch = 0;
  std::int64_t slice_pitch = 0;

  /// Of its byte with this number.
  [[nodiscard]] std::int64_t offset_of(std::int64_t byte) const {
    const Int3 at = voxel_at(extent, byte);
    return offset + at[0] + at[1] * pitch + at[2] * slice_pitch;
  }
  [[nodiscard]] std::int64_t end() const {
    return offset + extent[0] + (extent[1] - 1) * pitch + (extent[2] - 1) * slice_pitch;
  }
};

/// From its first byte to its last. 0 if it has no values, or its type is not known.
std::int64_t spanned_size(const ArrayLayout& array);
/// Without what a pool has added to round it up.
std::int64_t used_size(const Memory& memory);

/// In texels, and at least 1 along each axis.
Int3 texels_in(const Memory& array, std::int64_t level);
ByteBox level_box(const Memory& array, std::int64_t level);
/// `memory` is that of the side, or an empty one for the host's.
ByteBox box_of(const Side& side, const Int3& extent, const Memory& memory);
/// Its first level.
ByteBox box_of(const TextureObject& texture, const Memory& memory);

/// Looks through a box of `memory`, for values of `value_size` bytes. `copy` says where the bytes
/// of that box lie from `base` on.
Unwritten find_unwritten(const Memory& memory, const ByteBox& box, const std::byte* base,
                         const ByteBox& copy, std::int64_t value_size);

}  // namespace voxscope::capture
