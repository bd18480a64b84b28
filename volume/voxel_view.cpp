#include "volume/voxel_view.hpp"

#include <fmt/format.h>

#include <cmath>

#include "volume/dtype_visit.hpp"
#include "volume/texel_float.hpp"

namespace voxscope {
namespace {

using OneValue = std::array<std::byte, 16>;

/// One value is copied into `room`, since it is no reason to fetch all from a GPU or a server.
const std::byte* start_of_run(const VoxelView& view, const Int3& first, std::int64_t count,
                              OneValue& room) {
  if (count != 1) return view.address(first);
  view.storage->copy_bytes(view.byte_offset(first),
                           {room.data(), static_cast<std::size_t>(size_of(view.layout.dtype))});
  return room.data();
}

// Calls `put(i, value)` along x. The packed case has its own loop so that it vectorizes.
template <class Put>
void for_run(const VoxelView& view, const Int3& first, std::int64_t count, Put put) {
  OneValue room;
  const std::byte* source = start_of_run(view, first, count, room);
  const std::int64_t stride = view.layout.stride[0];
  const ByteOrder order = view.layout.byte_order;
  visit_dtype(view.layout.dtype, [=]<class T>(T) {
    constexpr auto size = static_cast<std::int64_t>(sizeof(T));
    if (stride == size && order == ByteOrder::little) {
      for (std::int64_t i = 0; i < count; ++i) put(i, load<T>(source + i * size));
    } else {
      for (std::int64_t i = 0; i < count; ++i) put(i, load<T>(source + i * stride, order));
    }
  });
}

}  // namespace

long double VoxelView::stored(const Int3& at) const {
  OneValue room;
  return visit_dtype(layout.dtype, [&]<class T>(T) {
    return static_cast<long double>(load<T>(start_of_run(*this, at, 1, room), layout.byte_order));
  });
}

std::string VoxelView::stored_text(const Int3& at) const {
  const long double value = stored(at);
  if (kind_of(layout.dtype) != 'f') return fmt::format("{:.0f}", value);
  if (size_of(layout.dtype) <= 4) return fmt::format("{}", static_cast<float>(value));
  if (layout.dtype == DType::float64) return fmt::format("{}", static_cast<double>(value));
  return fmt::format("{}", value);
}

void VoxelView::copy_run(const Int3& first, std::int64_t count, std::byte* out) const {
  const std::int64_t size = size_of(layout.dtype);
  if (layout.stride[0] == size && layout.byte_order == ByteOrder::little) {
    OneValue room;
    std::memcpy(out, start_of_run(*this, first, count, room),
                static_cast<std::size_t>(count * size));
    return;
  }
  for_run(*this, first, count, [out, size](std::int64_t i, auto value) {
    std::memcpy(out + i * size, &value, sizeof value);
  });
}

void VoxelView::read_stored(const Int3& first, std::span<float> out) const {
  const double factor = std::ldexp(1.0, -texel_exponent);
  for_run(*this, first, std::ssize(out), [to = out.data(), factor](std::int64_t i, auto value) {
    to[i] = texel_float(value, factor);
  });
}

void VoxelView::read_real(const Int3& first, std::span<double> out) const {
  for_run(*this, first, std::ssize(out), [to = out.data(), by = scale](std::int64_t i, auto value) {
    to[i] = by.real(static_cast<double>(value));
  });
}

}  // namespace voxscope
