// A block of an N5 array: a header with its own size, which may be smaller at an edge, and values.
#include <algorithm>

#include "base/error.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/zarr/zarr_array.hpp"

namespace voxscope::zarr {
namespace {

using Bytes = std::span<const std::byte>;

Bytes take(Bytes& rest, std::size_t size) {
  if (size > rest.size()) refuse("truncated: it ends inside a header or a part");
  return std::exchange(rest, rest.subspan(size)).first(size);
}

/// Java's LZ4BlockOutputStream: parts that each have a header, and are packed or plain.
ByteBuffer unpack_java_lz4(Bytes rest, std::size_t size) {
  constexpr std::string_view magic = "LZ4Block";
  constexpr std::byte is_packed{0x20};
  ByteBuffer plain(size);
  for (std::span out(plain); !out.empty();) {
    const Bytes header = take(rest, magic.size() + 13);
    const std::size_t part_size = load<std::uint32_t>(&header[13]);
    const Bytes part = take(rest, load<std::uint32_t>(&header[9]));
    const bool is_plain = (header[8] & is_packed) == std::byte{0};
    if (std::memcmp(header.data(), magic.data(), magic.size()) != 0 || part_size == 0 ||
        part_size > out.size() || (is_plain && part.size() != part_size))
      refuse("the compressed data is corrupt");
    if (is_plain) std::ranges::copy(part, out.begin());
    if (!is_plain) decompress_block(Codec::lz4, part, out.first(part_size));
    out = out.subspan(part_size);
  }
  return plain;
}

}  // namespace

Chunk decode_n5_block(const ZarrArray& array, std::int64_t number, ByteBuffer stored) {
  const ChunkGrid& grid = array.grid;
  Bytes rest(stored);
  const auto mode = load<std::uint16_t>(take(rest, 2).data(), ByteOrder::big);
  PerAxis lengths(load<std::uint16_t>(take(rest, 2).data(), ByteOrder::big));
  if (mode > 1 || lengths.size() != grid.lengths.size())
    refuse("corrupt: it has no block's header");
  for (std::size_t i = lengths.size(); i-- > 0;) {
    lengths[i] = load<std::uint32_t>(take(rest, 4).data(), ByteOrder::big);
    if (lengths[i] < 1 || lengths[i] > grid.chunk[i]) refuse("corrupt: its size is impossible");
  }
  if (mode == 1 && load<std::uint32_t>(take(rest, 4).data(), ByteOrder::big) != product_of(lengths))
    refuse("it holds lists of values, which are not supported");
  const std::int64_t size = product_of(lengths) * grid.value_size;
  const bool is_lz4 = !array.steps.empty() && holds_alternative<Compression>(array.steps[0]) &&
                      get<Compression>(array.steps[0]).codec == Codec::lz4;
  ByteBuffer values = is_lz4 ? unpack_java_lz4(rest, static_cast<std::size_t>(size))
                             : decode(array.steps, {rest.begin(), rest.end()}, size);
  const PerAxis strides = packed_strides(lengths, grid.value_size);
  if (std::ranges::equal(lengths, grid.lengths_of(number), std::greater_equal()))
    return Chunk::of(std::move(values), strides);
  // The array has grown since this was written.
  ByteBuffer padded(static_cast<std::size_t>(grid.chunk_bytes()));
  copy_box(values.data(), strides, padded.data(), packed_strides(grid.chunk, grid.value_size),
           lengths);
  return Chunk::of(std::move(padded), packed_strides(grid.chunk, grid.value_size));
}

}  // namespace voxscope::zarr
