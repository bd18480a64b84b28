#pragma once

#include <atomic>
#include <mutex>

#include "base/os/storage.hpp"
#include "volume/chunks/chunk.hpp"

namespace voxscope {

/// An array whose chunks are read when they are wanted. As the bytes of a volume, it stands for the
/// same array with no gaps and the last axis fastest. Any thread may call it.
class ChunkedArray final : public std::enable_shared_from_this<ChunkedArray> {
 public:
  /// A smaller copy in a pyramid. Along each axis, its position p lies at p × scale + offset here.
  struct Level {
    std::shared_ptr<ChunkedArray> array;
    std::vector<double> scale;
    std::vector<double> offset;
  };

  struct Failures {
    void add(const std::string& failure) {
      has_more |= !first.empty() && !failure.empty() && failure != first;
      if (first.empty()) first = failure;
    }

    std::string first;  ///< Empty if there is none.
    bool has_more = false;
  };

  /// Throws InputError for a grid that makes no sense.
  ChunkedArray(ChunkGrid grid, std::unique_ptr<ChunkReader> reader);
  ~ChunkedArray();

  [[nodiscard]] const ChunkGrid& grid() const { return grid_; }
  [[nodiscard]] bool is_remote() const { return reader_->is_remote(); }
  [[nodiscard]] std::optional<Diagnostic> notice() const { return reader_->notice(); }
  /// Null unless it has been read and is still in memory.
  [[nodiscard]] ChunkPtr find(std::int64_t number);
  /// Waits for it. Others ask through a ChunkWish, which calls this. Throws Cancelled.
  ChunkPtr load(std::int64_t number, bool is_worth_keeping, const Progress& progress);
  /// Those of the coarser levels too.
  [[nodiscard]] Failures failures() const;

  /// From now on, chunks go straight to their places in one run of memory.
  void start_whole();
  /// That memory, once every chunk is there.
  [[nodiscard]] std::shared_ptr<const Storage> whole() const;

  /// Throws ValueMissing for a chunk that has failed, or that this thread must not wait for.
  void read(std::int64_t offset, std::span<std::byte> out);

  // These are set before it is shared.
  std::vector<Level> coarser;        ///< The finest comes first.
  std::string path;                  ///< For errors.
  std::shared_ptr<const void> copy;  ///< Of a URL's file, which the reader reads.

 private:
  enum class Place : std::uint8_t { empty, being_filled, filled };

  /// Returns false if there is no whole.
  bool put_in_whole(std::int64_t number, const Chunk& chunk);
  [[nodiscard]] std::int64_t offset_of(std::int64_t number) const;

  ChunkGrid grid_;
  PerAxis strides_;
  std::unique_ptr<ChunkReader> reader_;
  mutable std::mutex mutex_;
  Failures failures_;
  std::shared_ptr<MemoryBlock> whole_;
  std::vector<Place> places_;
  std::int64_t filled_ = 0;
};

/// Null unless these bytes are such an array.
std::shared_ptr<ChunkedArray> chunks_of(const Storage& storage);
std::shared_ptr<const Storage> storage_of(const std::shared_ptr<ChunkedArray>& array);

}  // namespace voxscope
