// An array that is stored in chunks: boxes of one size, each of which is decoded by itself.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/byte_range.hpp"
#include "base/diagnostic.hpp"
#include "base/handles.hpp"
#include "base/progress.hpp"

namespace voxscope {

/// A number for each axis of an array, slowest first.
using PerAxis = std::vector<std::int64_t>;

inline constexpr std::int64_t max_chunk_bytes = std::int64_t{1} << 31;

struct ChunkGrid {
  PerAxis lengths;
  PerAxis chunk;
  std::int64_t value_size = 1;

  /// Throws InputError for chunks that are empty or over the limit.
  void check() const;
  /// A chunk's number counts through the grid with the last axis fastest.
  [[nodiscard]] PerAxis counts() const;
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] PerAxis position_of(std::int64_t number) const;
  /// Where a chunk starts, and how much of it lies in the array.
  [[nodiscard]] PerAxis first_of(std::int64_t number) const;
  [[nodiscard]] PerAxis lengths_of(std::int64_t number) const;
  [[nodiscard]] std::int64_t chunk_bytes() const;
  /// Of the whole array.
  [[nodiscard]] std::int64_t bytes() const;
};

/// Throws InputError if it overflows.
std::int64_t product_of(const PerAxis& numbers);
/// With no gaps, and the last axis fastest.
PerAxis packed_strides(const PerAxis& lengths, std::int64_t value_size);

/// It never changes, so any thread may read it.
struct Chunk {
  static Chunk of(ByteBuffer bytes, PerAxis strides);

  std::shared_ptr<const std::byte> first;  ///< Null if it could not be read,
  std::string failure;                     ///< and why.
  PerAxis strides;                         ///< In bytes. All zero if one value stands for all.
  std::int64_t memory = 0;
};

using ChunkPtr = std::shared_ptr<const Chunk>;

/// Copies a box of values. Along the last axis, `to` has no gaps.
void copy_box(const std::byte* from, const PerAxis& from_strides, std::byte* to,
              const PerAxis& to_strides, const PerAxis& lengths);

/// Any thread may call it, and several at once.
class ChunkReader : Immovable {
 public:
  virtual ~ChunkReader() = default;

  /// Throws InputError, which names the chunk.
  virtual Chunk read(std::int64_t number, const Progress& progress) = 0;
  /// Whether it mostly waits for a server.
  [[nodiscard]] virtual bool is_remote() const { return false; }
  /// What the user should know about the chunks read so far, if anything.
  [[nodiscard]] virtual std::optional<Diagnostic> notice() const { return std::nullopt; }
};

}  // namespace voxscope
