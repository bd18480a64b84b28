#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "base/handles.hpp"

namespace voxscope {

/// No deflated bytes unpack to more than this many times their size.
inline constexpr std::int64_t best_deflate_ratio = 1032;

/// Streams the content of compressed bytes. Throws InputError if they are corrupt.
class Decompressor : Immovable {
 public:
  /// gzip, with any number of members, or zlib.
  static std::unique_ptr<Decompressor> deflate(std::span<const std::byte> input);
  /// With no wrapper. The CRC-32 of the content is checked if it is given.
  static std::unique_ptr<Decompressor> bare_deflate(std::span<const std::byte> input,
                                                    std::optional<std::uint32_t> crc);
  static std::unique_ptr<Decompressor> bzip2(std::span<const std::byte> input);

  virtual ~Decompressor() = default;

  /// Fills `out`, which must be under 4 GiB, unless the content ends first; returns how much.
  std::int64_t read(std::span<std::byte> out);
  /// Whether the end was a proper one, with the right checksum.
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] std::int64_t input_left() const { return std::ssize(input_); }

 protected:
  explicit Decompressor(std::span<const std::byte> input) : input_(input) {}

  struct Step {
    std::int64_t consumed;  ///< Negative if it gives back bytes that it had read ahead.
    std::size_t produced;
    bool member_ended;
  };
  virtual Step step(std::span<const std::byte> in, std::span<std::byte> out) = 0;
  /// Gets ready for another member if `in` starts with one.
  virtual bool restart(std::span<const std::byte> in) = 0;

 private:
  std::span<const std::byte> input_;
  bool complete_ = false;
};

bool is_gzip(std::span<const std::byte> bytes);

enum class Codec : std::uint8_t { zlib, lz4, lzma, zstd, blosc, bzip2 };  // zlib includes gzip.

/// For a block whose size is known. Throws InputError unless it fills `out` exactly.
void decompress_block(Codec codec, std::span<const std::byte> block, std::span<std::byte> out);
/// The same where `out` may be larger. Returns how much of it is filled.
std::size_t decompress_into(Codec codec, std::span<const std::byte> block,
                            std::span<std::byte> out);

/// From the first byte of every value, then the second of each, and so on.
void unshuffle(std::span<const std::byte> planes, std::size_t value_size, std::span<std::byte> out);

}  // namespace voxscope
