#include "volume/readers/hdf5/hdf5_filters.hpp"

#include <blosc.h>
#include <zstd.h>
extern "C" {
#include <liblzf/lzf.h>
}

#include <algorithm>
#include <cerrno>

#include "volume/dtype_visit.hpp"
#include "volume/readers/decompress.hpp"
#include "volume/readers/hdf5/hdf5_calls.hpp"

namespace voxscope::hdf5 {
namespace {

using Bytes = std::vector<std::byte>;
using View = std::span<const std::byte>;
using Settings = std::span<const unsigned>;

void require(bool holds) {
  if (!holds) refuse("a chunk is corrupt");
}

Bytes room_for(std::uint64_t size) {
  require(size <= UINT32_MAX);  // HDF5's own limit for a chunk.
  return Bytes(size);
}

View take(View& rest, std::size_t size) {
  require(size <= rest.size());
  return std::exchange(rest, rest.subspan(size)).first(size);
}

template <class T>
T take_number(View& rest) {
  return load<T>(take(rest, sizeof(T)).data(), ByteOrder::big);
}

unsigned setting(Settings settings, std::size_t index) {
  return index < settings.size() ? settings[index] : 0;
}

Bytes unpack_lzf(View chunk, Settings settings) {
  require(!chunk.empty());
  // h5py notes the size, though another filter may have added to it.
  for (std::uint64_t size = std::max<std::size_t>(setting(settings, 2), chunk.size());; size *= 2) {
    Bytes out = room_for(size);
    out.resize(lzf_decompress(chunk.data(), static_cast<unsigned>(chunk.size()), out.data(),
                              static_cast<unsigned>(size)));
    if (!out.empty()) return out;
    require(errno == E2BIG);
  }
}

Bytes unpack_blosc(View chunk, Settings /*settings*/) {
  std::size_t size = 0;
  require(blosc_cbuffer_validate(chunk.data(), chunk.size(), &size) == 0);
  Bytes out = room_for(size);
  decompress_block(Codec::blosc, chunk, out);
  return out;
}

Bytes unpack_zstd(View chunk, Settings /*settings*/) {
  Bytes out = room_for(ZSTD_getFrameContentSize(chunk.data(), chunk.size()));
  decompress_block(Codec::zstd, chunk, out);
  return out;
}

Bytes unpack_bzip2(View chunk, Settings /*settings*/) {
  constexpr std::size_t step = 1 << 16;
  const std::unique_ptr<Decompressor> stream = Decompressor::bzip2(chunk);
  Bytes out;
  for (std::size_t got = step; got == step;) {
    out.resize(out.size() + step);
    got = static_cast<std::size_t>(stream->read(std::span(out).last(step)));
    out.resize(out.size() - step + got);
  }
  require(stream->complete());
  return out;
}

Bytes unpack_lz4(View chunk, Settings /*settings*/) {
  Bytes out = room_for(take_number<std::uint64_t>(chunk));
  const std::size_t block_size = take_number<std::uint32_t>(chunk);
  require(block_size > 0);
  for (std::size_t done = 0; done < out.size(); done += block_size) {
    const std::span block = std::span(out).subspan(done, std::min(block_size, out.size() - done));
    const View packed = take(chunk, take_number<std::uint32_t>(chunk));
    if (packed.size() == block.size()) {
      std::ranges::copy(packed, block.begin());
    } else {
      decompress_block(Codec::lz4, packed, block);
    }
  }
  return out;
}

/// `rows` has one row for each bit of a value, with that bit of every value in turn.
void unshuffle_bits(View rows, std::size_t value_size, std::span<std::byte> out) {
  const std::size_t row_size = rows.size() / value_size / 8;
  for (std::size_t byte = 0; byte < value_size; ++byte) {
    for (std::size_t column = 0; column < row_size; ++column) {
      // This byte of eight values is a square of bits, to be transposed.
      std::uint64_t square = 0;
      for (std::size_t bit = 0; bit < 8; ++bit)
        square |= static_cast<std::uint64_t>(rows[(8 * byte + bit) * row_size + column]) << 8 * bit;
      for (const auto& [shift, mask] :
           {std::pair{7, 0x00AA00AA00AA00AAULL}, std::pair{14, 0x0000CCCC0000CCCCULL},
            std::pair{28, 0x00000000F0F0F0F0ULL}}) {
        const std::uint64_t swapped = (square ^ square >> shift) & mask;
        square ^= swapped ^ swapped << shift;
      }
      for (std::size_t value = 0; value < 8; ++value)
        out[(8 * column + value) * value_size + byte] = static_cast<std::byte>(square >> 8 * value);
    }
  }
}

Bytes unpack_bitshuffle(View chunk, Settings settings) {
  constexpr unsigned with_lz4 = 2;
  constexpr unsigned with_zstd = 3;
  const std::size_t value_size = setting(settings, 2);
  const unsigned method = setting(settings, 4);
  require(value_size > 0 && (method == 0 || method == with_lz4 || method == with_zstd));
  Bytes out = room_for(method == 0 ? chunk.size() : take_number<std::uint64_t>(chunk));
  std::size_t block_size =
      method == 0 ? setting(settings, 3) * value_size : take_number<std::uint32_t>(chunk);
  if (block_size == 0)
    block_size = std::max<std::size_t>(8192 / value_size / 8 * 8, 128) * value_size;
  require(block_size % (8 * value_size) == 0);

  // Values that do not fill a last group of eight follow as they are.
  const std::size_t shuffled = out.size() - out.size() % (8 * value_size);
  Bytes rows;
  for (std::size_t done = 0; done < shuffled; done += block_size) {
    rows.resize(std::min(block_size, shuffled - done));
    if (method == 0) {
      std::ranges::copy(take(chunk, rows.size()), rows.begin());
    } else {
      const View packed = take(chunk, take_number<std::uint32_t>(chunk));
      decompress_block(method == with_lz4 ? Codec::lz4 : Codec::zstd, packed, rows);
    }
    unshuffle_bits(rows, value_size, std::span(out).subspan(done));
  }
  std::ranges::copy(take(chunk, out.size() - shuffled), out.data() + shuffled);
  return out;
}

constexpr std::array<ChunkFilter, 6> all_filters{{{307, "bzip2", unpack_bzip2},
                                                  {32000, "LZF", unpack_lzf},
                                                  {32001, "Blosc", unpack_blosc},
                                                  {32004, "LZ4", unpack_lz4},
                                                  {32008, "bitshuffle", unpack_bitshuffle},
                                                  {32015, "Zstd", unpack_zstd}}};

/// HDF5 takes 0 for a failure.
template <std::size_t Index>
std::size_t run_filter(unsigned /*flags*/, std::size_t count, const unsigned* settings,
                       std::size_t size, std::size_t* capacity, void** buffer) try {
  const Bytes out =
      all_filters[Index].unpack({static_cast<const std::byte*>(*buffer), size}, {settings, count});
  void* resized = out.empty() ? nullptr : H5resize_memory(*buffer, out.size());
  if (resized == nullptr) return 0;
  *buffer = std::memcpy(resized, out.data(), out.size());
  return *capacity = out.size();
} catch (const InputError&) {
  return 0;
}

template <std::size_t Index = 0>
void register_from() {
  const H5Z_class2_t filter{.version = H5Z_CLASS_T_VERS,
                            .id = all_filters[Index].id,
                            .decoder_present = 1,
                            .name = all_filters[Index].name,
                            .filter = run_filter<Index>};
  check(H5Zregister(&filter));
  if constexpr (Index + 1 < all_filters.size()) register_from<Index + 1>();
}

}  // namespace

std::span<const ChunkFilter> filters() { return all_filters; }

void register_filters() { register_from(); }

}  // namespace voxscope::hdf5
