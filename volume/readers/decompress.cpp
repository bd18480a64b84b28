#include "volume/readers/decompress.hpp"

#include <blosc.h>
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/handles.hpp"

namespace voxscope {
namespace {

// Both libraries take their input through a pointer to non-const, and only read it.
template <class Byte>
Byte* library_pointer(std::span<const std::byte> bytes) {
  return reinterpret_cast<Byte*>(const_cast<std::byte*>(bytes.data()));
}

class Inflater final : public Decompressor {
 public:
  explicit Inflater(std::span<const std::byte> input) : Decompressor(input) {
    start(is_gzip(input) ? ISAL_GZIP : ISAL_ZLIB);
  }
  Inflater(std::span<const std::byte> input, std::optional<std::uint32_t> crc)
      : Decompressor(input), crc_(crc) {
    start(ISAL_GZIP_NO_HDR);
  }

 private:
  void start(std::uint32_t wrapper) {
    isal_inflate_init(&state_);
    state_.crc_flag = wrapper;
  }

  bool restart(std::span<const std::byte> in) override {
    if (crc_ && *crc_ != state_.crc) refuse("the compressed data is corrupt (wrong checksum)");
    const bool goes_on = state_.crc_flag != ISAL_GZIP_NO_HDR && is_gzip(in);
    if (goes_on) start(ISAL_GZIP);
    return goes_on;
  }

  Step step(std::span<const std::byte> in, std::span<std::byte> out) override {
    state_.next_in = library_pointer<std::uint8_t>(in);
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = static_cast<std::uint32_t>(out.size());
    const int status = isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM)
      refuse("the compressed data is corrupt (wrong checksum)");
    if (status != ISAL_DECOMP_OK) refuse("the compressed data is corrupt");
    return {.consumed = std::ssize(in) - state_.avail_in,
            .produced = out.size() - state_.avail_out,
            .member_ended = state_.block_state == ISAL_BLOCK_FINISH};
  }

  inflate_state state_{};
  std::optional<std::uint32_t> crc_;
};

class Bunzipper final : public Decompressor {
 public:
  explicit Bunzipper(std::span<const std::byte> input) : Decompressor(input) { start(); }
  ~Bunzipper() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void start() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  bool restart(std::span<const std::byte> in) override {
    if (in.size() < 2 || in[0] != std::byte{'B'} || in[1] != std::byte{'Z'}) return false;
    BZ2_bzDecompressEnd(&stream_);
    start();
    return true;
  }

  Step step(std::span<const std::byte> in, std::span<std::byte> out) override {
    stream_.next_in = library_pointer<char>(in);
    stream_.avail_in = static_cast<unsigned>(in.size());
    stream_.next_out = reinterpret_cast<char*>(out.data());
    stream_.avail_out = static_cast<unsigned>(out.size());
    const int status = BZ2_bzDecompress(&stream_);
    if (status != BZ_OK && status != BZ_STREAM_END) refuse("the bzip2 data is corrupt");
    return {.consumed = std::ssize(in) - stream_.avail_in,
            .produced = out.size() - stream_.avail_out,
            .member_ended = status == BZ_STREAM_END};
  }

  bz_stream stream_{};
};

using Block = std::span<const std::byte>;
using Size = std::optional<std::size_t>;

Size size_if(bool is_sound, auto size) {
  return is_sound ? Size(static_cast<std::size_t>(size)) : std::nullopt;
}

/// For a block in memory, libdeflate is quicker than a stream.
Size inflate(Block block, std::span<std::byte> out) {
  thread_local const Owned<libdeflate_decompressor, libdeflate_free_decompressor> state(
      libdeflate_alloc_decompressor());
  if (!state) throw std::bad_alloc();
  std::size_t filled = 0;
  do {
    const auto member =
        is_gzip(block) ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
    std::size_t read = 0;
    std::size_t written = 0;
    if (member(state.get(), block.data(), block.size(), out.data() + filled, out.size() - filled,
               &read, &written) != LIBDEFLATE_SUCCESS)
      return std::nullopt;
    block = block.subspan(read);
    filled += written;
  } while (is_gzip(block));
  return filled;
}

Size unpack_lzma(Block block, std::span<std::byte> out) {
  constexpr std::uint64_t most_memory = 1U << 30;
  lzma_stream stream = LZMA_STREAM_INIT;
  if (lzma_auto_decoder(&stream, most_memory, 0) != LZMA_OK) throw std::bad_alloc();
  const Owned<lzma_stream, lzma_end> owner(&stream);
  stream.next_in = library_pointer<std::uint8_t>(block);
  stream.avail_in = block.size();
  stream.next_out = reinterpret_cast<std::uint8_t*>(out.data());
  stream.avail_out = out.size();
  const lzma_ret status = lzma_code(&stream, LZMA_FINISH);
  return size_if(status == LZMA_STREAM_END, stream.total_out);
}

Size unpack(Codec codec, Block block, std::span<std::byte> out) {
  if (codec == Codec::zlib) return inflate(block, out);
  if (codec == Codec::lzma) return unpack_lzma(block, out);
  if (codec == Codec::zstd) {
    thread_local const Owned<ZSTD_DCtx, ZSTD_freeDCtx> state(ZSTD_createDCtx());
    if (!state) throw std::bad_alloc();
    const std::size_t size =
        ZSTD_decompressDCtx(state.get(), out.data(), out.size(), block.data(), block.size());
    return size_if(ZSTD_isError(size) == 0, size);
  }
  if (codec == Codec::lz4) {
    const int size =
        LZ4_decompress_safe(library_pointer<char>(block), reinterpret_cast<char*>(out.data()),
                            static_cast<int>(block.size()), static_cast<int>(out.size()));
    return size_if(size >= 0, size);
  }
  if (codec == Codec::blosc) {
    std::size_t stated = 0;
    if (blosc_cbuffer_validate(block.data(), block.size(), &stated) != 0) return std::nullopt;
    return size_if(
        std::cmp_equal(blosc_decompress_ctx(block.data(), out.data(), out.size(), 1), stated),
        stated);
  }
  const std::unique_ptr<Decompressor> stream = Decompressor::bzip2(block);
  const std::int64_t size = stream->read(out);
  std::byte beyond{};
  const bool has_ended = stream->read({&beyond, 1}) == 0 && stream->complete();
  return size_if(has_ended, size);
}

/// With a size that is known when compiling, the loop runs on vectors.
void interleave(const std::byte* __restrict planes, auto value_size, std::size_t count,
                std::byte* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < value_size; ++byte)
      out[i * value_size + byte] = planes[byte * count + i];
  }
}

}  // namespace

std::size_t decompress_into(Codec codec, Block block, std::span<std::byte> out) {
  if (std::max(block.size(), out.size()) > INT32_MAX)
    refuse("a compressed block is over the limit of 2 GiB");
  const Size size = unpack(codec, block, out);
  if (!size) refuse("the compressed data is corrupt");
  return *size;
}

void decompress_block(Codec codec, Block block, std::span<std::byte> out) {
  if (decompress_into(codec, block, out) != out.size()) refuse("the compressed data is corrupt");
}

void unshuffle(Block planes, std::size_t value_size, std::span<std::byte> out) {
  const std::size_t count = planes.size() / value_size;
  if (value_size == 2) {
    interleave(planes.data(), std::integral_constant<std::size_t, 2>(), count, out.data());
  } else if (value_size == 4) {
    interleave(planes.data(), std::integral_constant<std::size_t, 4>(), count, out.data());
  } else {
    interleave(planes.data(), value_size, count, out.data());
  }
  std::ranges::copy(planes.subspan(count * value_size), out.data() + count * value_size);
}

bool is_gzip(std::span<const std::byte> bytes) {
  return bytes.size() >= 3 && bytes[0] == std::byte{0x1F} && bytes[1] == std::byte{0x8B} &&
         bytes[2] == std::byte{8};
}

std::unique_ptr<Decompressor> Decompressor::deflate(std::span<const std::byte> input) {
  return std::make_unique<Inflater>(input);
}

std::unique_ptr<Decompressor> Decompressor::bare_deflate(std::span<const std::byte> input,
                                                         std::optional<std::uint32_t> crc) {
  return std::make_unique<Inflater>(input, crc);
}

std::unique_ptr<Decompressor> Decompressor::bzip2(std::span<const std::byte> input) {
  return std::make_unique<Bunzipper>(input);
}

std::int64_t Decompressor::read(std::span<std::byte> out) {
  constexpr std::size_t most_at_once = 1U << 30;
  std::size_t filled = 0;
  while (filled < out.size() && !complete_) {
    const Step done =
        step(input_.first(std::min(input_.size(), most_at_once)), out.subspan(filled));
    input_ = {input_.data() + done.consumed, input_.data() + input_.size()};
    filled += done.produced;
    if (done.member_ended) {
      complete_ = !restart(input_);
    } else if (done.consumed == 0 && done.produced == 0) {
      break;
    }
  }
  return static_cast<std::int64_t>(filled);
}

}  // namespace voxscope
