#include "volume/chunks/chunk.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "volume/layout.hpp"

namespace voxscope {
namespace {

template <std::size_t Size>
void copy_values(const std::byte* from, std::int64_t stride, std::byte* to, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i, from += stride, to += Size) std::memcpy(to, from, Size);
}

void copy_row(const std::byte* from, std::int64_t stride, std::byte* to, std::int64_t size,
              std::int64_t count) {
  if (stride == size) return void(std::copy_n(from, count * size, to));
  switch (size) {
    case 1: return copy_values<1>(from, stride, to, count);
    case 2: return copy_values<2>(from, stride, to, count);
    case 4: return copy_values<4>(from, stride, to, count);
    default:
      for (std::int64_t i = 0; i < count; ++i) std::copy_n(from + i * stride, size, to + i * size);
  }
}

}  // namespace

std::int64_t product_of(const PerAxis& numbers) {
  std::int64_t product = 1;
  for (const std::int64_t number : numbers) product = checked_product({product, number});
  return product;
}

PerAxis packed_strides(const PerAxis& lengths, std::int64_t value_size) {
  PerAxis strides(lengths.size());
  for (std::size_t i = lengths.size(); i-- > 0;)
    strides[i] = std::exchange(value_size, value_size * lengths[i]);
  return strides;
}

void ChunkGrid::check() const {
  if (chunk.size() != lengths.size() || std::ranges::min(chunk) < 1) {
    refuse("chunks of ({}) cannot make up the shape ({})", fmt::join(chunk, ", "),
           fmt::join(lengths, ", "));
  }
  if (chunk_bytes() > max_chunk_bytes)
    refuse("its chunks have {} bytes, over the limit of {}", chunk_bytes(), max_chunk_bytes);
}

PerAxis ChunkGrid::counts() const {
  PerAxis counts(lengths.size());
  std::ranges::transform(lengths, chunk, counts.begin(), divide_up);
  return counts;
}

std::int64_t ChunkGrid::count() const { return product_of(counts()); }

PerAxis ChunkGrid::position_of(std::int64_t number) const {
  PerAxis position = counts();
  for (std::size_t i = position.size(); i-- > 0;)
    number /= std::exchange(position[i], number % position[i]);
  return position;
}

PerAxis ChunkGrid::first_of(std::int64_t number) const {
  PerAxis first = position_of(number);
  std::ranges::transform(first, chunk, first.begin(), std::multiplies());
  return first;
}

PerAxis ChunkGrid::lengths_of(std::int64_t number) const {
  PerAxis own = first_of(number);
  for (std::size_t i = 0; i < own.size(); ++i) own[i] = std::min(chunk[i], lengths[i] - own[i]);
  return own;
}

std::int64_t ChunkGrid::chunk_bytes() const {
  return checked_product({product_of(chunk), value_size});
}

std::int64_t ChunkGrid::bytes() const { return checked_product({product_of(lengths), value_size}); }

Chunk Chunk::of(ByteBuffer bytes, PerAxis strides) {
  const auto owner = std::make_shared<const ByteBuffer>(std::move(bytes));
  return {.first = {owner, owner->data()},
          .strides = std::move(strides),
          .memory = static_cast<std::int64_t>(owner->capacity())};
}

void copy_box(const std::byte* from, const PerAxis& from_strides, std::byte* to,
              const PerAxis& to_strides, const PerAxis& lengths) {
  // The last axes make one row for as long as both sides run on.
  std::size_t outer = lengths.size() - 1;
  std::int64_t row = lengths.back();
  while (outer > 0 && from_strides[outer - 1] == row * from_strides.back() &&
         to_strides[outer - 1] == row * to_strides.back())
    row *= lengths[--outer];
  const auto copy_from = [&](const auto& self, std::size_t axis, const std::byte* source,
                             std::byte* target) -> void {
    if (axis == outer) return copy_row(source, from_strides.back(), target, to_strides.back(), row);
    for (std::int64_t i = 0; i < lengths[axis]; ++i)
      self(self, axis + 1, source + i * from_strides[axis], target + i * to_strides[axis]);
  };
  copy_from(copy_from, 0, from, to);
}

}  // namespace voxscope
