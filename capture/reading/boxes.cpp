#include "capture/reading/boxes.hpp"

#include <algorithm>

#include "capture/reading/signature.hpp"

namespace voxscope::capture {

std::int64_t spanned_size(const ArrayLayout& array) {
  const std::optional<ElementType> type = value_type_coded(array.type);
  if (!type || std::ranges::count(array.lengths, 0) > 0) return 0;
  std::int64_t size = type->size();
  for (std::size_t axis = 0; axis < array.lengths.size(); ++axis)
    size += (array.lengths[axis] - 1) * array.strides[axis];
  return size;
}

std::int64_t used_size(const Memory& memory) {
  const std::int64_t size = spanned_size(memory.array);
  return size > 0 ? std::min(size, memory.size) : memory.size;
}

Int3 texels_in(const Memory& array, std::int64_t level) {
  Int3 texels = texture_unit::level_extent(array.extent, static_cast<int>(level));
  if (array.is_layered || array.is_cube_map) texels[2] = std::max<std::int64_t>(array.extent[2], 1);
  return texels;
}

ByteBox level_box(const Memory& array, std::int64_t level) {
  ByteBox box{.extent = texels_in(array, level)};
  for (std::int64_t finer = 0; finer < level; ++finer)
    box.offset += voxel_count(texels_in(array, finer)) * array.format.size();
  box.pitch = box.extent[0] *= array.format.size();
  box.slice_pitch = box.pitch * box.extent[1];
  return box;
}

ByteBox box_of(const Side& side, const Int3& extent, const Memory& memory) {
  ByteBox box{.offset = side.offset, .pitch = side.pitch, .slice_pitch = side.pitch * side.rows};
  if (memory.kind == MemoryKind::array) box = level_box(memory, side.level);
  box.offset += side.origin[0] + side.origin[1] * box.pitch + side.origin[2] * box.slice_pitch;
  box.extent = extent;
  return box;
}

ByteBox box_of(const TextureObject& texture, const Memory& memory) {
  if (memory.kind == MemoryKind::array) return level_box(memory, texture.level);
  return {.offset = texture.offset,
          .extent = {texture.extent[0] * texture.format.size(), texture.extent[1], 1},
          .pitch = texture.pitch};
}

Unwritten find_unwritten(const Memory& memory, const ByteBox& box, const std::byte* base,
                         const ByteBox& copy, std::int64_t value_size) {
  Unwritten found;
  std::int64_t run = 0;
  std::int64_t run_end = -1;
  const auto look_through = [&](const std::byte* bytes, std::int64_t offset, std::int64_t size) {
    for_each_marker_run({bytes, static_cast<std::size_t>(size)}, offset,
                        [&](std::int64_t low, std::int64_t high) {
                          low = found.out_of + divide_up(low - offset, value_size) * value_size;
                          high = found.out_of + (high - offset) / value_size * value_size;
                          if (low >= high) return;
                          if (found.bytes == 0) found.first = low;
                          found.bytes += high - low;
                          found.runs += low == run_end ? 0 : 1;
                          run = (low == run_end ? run : 0) + high - low;
                          found.longest_run = std::max(found.longest_run, run);
                          run_end = high;
                        });
    found.out_of += size;
  };
  // Packed rows are taken as one, since a word of the marker may lie across two.
  Int3 extent = box.extent;
  if (box.pitch == extent[0] && copy.pitch == extent[0]) extent[0] *= std::exchange(extent[1], 1);
  if (extent[1] == 1 && box.slice_pitch == extent[0] && copy.slice_pitch == extent[0])
    extent[0] *= std::exchange(extent[2], 1);

  for (std::int64_t row = 0; row < extent[1] * extent[2]; ++row) {
    const auto start_in = [&](const ByteBox& it) {
      return it.offset + row % extent[1] * it.pitch + row / extent[1] * it.slice_pitch;
    };
    const std::int64_t start = start_in(box);
    const std::int64_t end = start + extent[0];
    const std::int64_t pitch = memory.pitch > 0 ? memory.pitch : end;
    const std::int64_t width = memory.pitch > 0 ? memory.extent[0] : end;
    for (std::int64_t at = start; at < end; at += pitch - at % pitch) {
      const std::int64_t size = std::min(end - at, width - at % pitch);
      if (size > 0) look_through(base + start_in(copy) + (at - start), at, size);
    }
  }
  return found;
}

}  // namespace voxscope::capture
