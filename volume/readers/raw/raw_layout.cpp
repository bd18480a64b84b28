#include "volume/readers/raw/raw_layout.hpp"

#include <algorithm>

#include "volume/volume.hpp"

namespace voxscope {

std::array<std::size_t, 3> axes_of(AxisOrder order) {
  std::array<std::size_t, 3> axes{};
  std::ranges::transform(name_of(order), axes.begin(),
                         [](char letter) { return static_cast<std::size_t>(letter - 'x'); });
  return axes;
}

Layout to_layout(const RawLayout& raw) {
  if (std::min({raw.offset, raw.row_pitch, raw.slice_pitch, raw.record_stride, raw.field_offset}) <
      0) {
    refuse("offsets, pitches and strides cannot be negative");
  }
  Layout layout = packed_layout(raw.dims, raw.dtype, raw.frames);
  const auto given_or = [](std::int64_t given, std::int64_t count, std::int64_t step) {
    return given != 0 ? given : checked_product({count, step});
  };
  const std::int64_t record = given_or(raw.record_stride, 1, size_of(raw.dtype));
  if (checked_sum({raw.field_offset, size_of(raw.dtype)}) > record) {
    refuse("a {}-byte field at offset {} does not fit in a record of {} bytes", size_of(raw.dtype),
           raw.field_offset, record);
  }
  const auto [fast, middle, slow] = axes_of(raw.axis_order);
  layout.stride[fast] = record;
  layout.stride[middle] = given_or(raw.row_pitch, raw.dims[fast], record);
  layout.stride[slow] = given_or(raw.slice_pitch, raw.dims[middle], layout.stride[middle]);
  layout.frame_stride = checked_product({raw.dims[slow], layout.stride[slow]});
  layout.byte_order = raw.byte_order;
  layout.offset = checked_sum({raw.offset, raw.field_offset});
  return layout;
}

RawLayout to_raw_layout(const Layout& layout) {
  RawLayout raw{.dims = layout.dims,
                .dtype = layout.dtype,
                .byte_order = layout.byte_order,
                .offset = layout.offset,
                .allow_extra_bytes = true};
  for (const AxisOrder order : all_values<AxisOrder>()) {
    const auto [fast, middle, slow] = axes_of(order);
    const Int3& stride = layout.stride;
    if (stride[fast] > stride[middle] || stride[middle] > stride[slow]) continue;
    const auto unless_packed = [](std::int64_t size, std::int64_t packed) {
      return size == packed ? 0 : size;
    };
    raw.axis_order = order;
    raw.record_stride = unless_packed(stride[fast], size_of(layout.dtype));
    raw.row_pitch = unless_packed(stride[middle], stride[fast] * layout.dims[fast]);
    raw.slice_pitch = unless_packed(stride[slow], stride[middle] * layout.dims[middle]);
    return raw;
  }
  return raw;
}

Volume reinterpret(const Volume& source, const RawLayout& raw) {
  Volume volume = source;
  volume.layout = to_layout(raw);
  volume.is_complex = false;
  if (raw.dims != source.layout.dims) volume.geometry = {};
  if (raw.dtype != source.layout.dtype) volume.scale = {};
  volume.stored_type.reset();
  volume.uneven_original.reset();
  volume.segments.masks.clear();

  const std::int64_t size = source.storage->size();
  const std::int64_t least = checked_sum({volume.layout.offset, span_bytes(volume.layout)});
  // The padding after the last row or record may or may not have been saved.
  const std::int64_t padded = checked_product({volume.layout.frame_stride, raw.frames});
  const std::int64_t most = std::max(least, checked_sum({raw.offset, padded}));
  const std::string what =
      describe(volume.layout) + (raw.offset == 0 ? "" : fmt::format(" at offset {}", raw.offset));
  if (size < least) refuse("too short: {} needs {} bytes, but there are {}", what, least, size);
  if (size > most && !raw.allow_extra_bytes) {
    refuse(
        "too long: {} takes {} bytes, but there are {}. Check the dimensions and the type, or "
        "give --offset, --frames or --allow-extra-bytes",
        what, most, size);
  }
  return volume;
}

}  // namespace voxscope
