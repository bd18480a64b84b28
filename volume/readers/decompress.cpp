#include "volume/readers/decompress.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>

#include "base/error.hpp"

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
  Bunzipper(const Bunzipper&) = delete;
  Bunzipper& operator=(const Bunzipper&) = delete;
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

bool fills(Codec codec, std::span<const std::byte> block, std::span<std::byte> out) {
  if (codec == Codec::zstd)
    return ZSTD_decompress(out.data(), out.size(), block.data(), block.size()) == out.size();
  if (codec == Codec::lz4) {
    const auto size = static_cast<int>(out.size());
    return LZ4_decompress_safe(library_pointer<char>(block), reinterpret_cast<char*>(out.data()),
                               static_cast<int>(block.size()), size) == size;
  }
  if (codec == Codec::lzma) {
    std::uint64_t most_memory = 1U << 30;
    std::size_t read = 0;
    std::size_t written = 0;
    return lzma_stream_buffer_decode(
               &most_memory, 0, nullptr, library_pointer<std::uint8_t>(block), &read, block.size(),
               reinterpret_cast<std::uint8_t*>(out.data()), &written, out.size()) == LZMA_OK &&
           written == out.size();
  }
  const std::unique_ptr<Decompressor> stream = Decompressor::deflate(block);
  std::byte beyond{};
  return stream->read(out) == std::ssize(out) && stream->read({&beyond, 1}) == 0 &&
         stream->complete();
}

}  // namespace

void decompress_block(Codec codec, std::span<const std::byte> block, std::span<std::byte> out) {
  if (std::max(block.size(), out.size()) > INT32_MAX)
    refuse("a compressed block is over the limit of 2 GiB");
  if (!fills(codec, block, out)) refuse("the compressed data is corrupt");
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
