// The bytes behind a volume or a file that is being read. Other kinds are a Mirror of a GPU's
// memory, and the bytes of a ChunkedArray.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/os/files.hpp"
#include "base/os/truncation_guard.hpp"

namespace voxscope {

/// At least a page past the end is readable, so SIMD code may load a whole word at the last texel.
class Storage : Immovable {
 public:
  virtual ~Storage() = default;

  /// Bytes that lie elsewhere are all fetched for this.
  [[nodiscard]] const std::byte* data() const { return data_ != nullptr ? data_ : fetch_all(); }
  /// Of one value, which is no reason to fetch the rest.
  virtual void copy_bytes(std::int64_t offset, std::span<std::byte> out) const;
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {data(), static_cast<std::size_t>(size_)};
  }
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(data()), static_cast<std::size_t>(size_)};
  }

  /// Then data() throws InputError.
  [[nodiscard]] virtual bool is_in_chunks() const { return false; }
  /// False once the mapped file has been cut short, or the GPU has failed; what was read since is
  /// not data.
  [[nodiscard]] virtual bool intact() const { return true; }
  /// Whether the mapped file has been written to, so that old and new values may be mixed.
  [[nodiscard]] virtual bool is_rewritten() const { return false; }
  /// Throws InputError after either.
  virtual void check_intact() const {}
  /// Whether a sparse file stores nothing in this range, which then reads as zeros.
  [[nodiscard]] virtual bool is_hole(std::int64_t /*begin*/, std::int64_t /*end*/) const {
    return false;
  }
  /// Maps a range of a file in one call, which is faster than a fault for every few pages.
  virtual void prefetch(std::int64_t /*begin*/, std::int64_t /*end*/) const {}

 protected:
  explicit Storage(std::int64_t size) : size_(size) {}
  /// Gives it zeroed memory or, with a descriptor, that file.
  void map(int protection, int descriptor);
  [[nodiscard]] virtual const std::byte* fetch_all() const { return data_; }

  std::byte* data_ = nullptr;

 private:
  struct Unmap {
    std::size_t length;
    void operator()(std::byte* address) const;
  };

  std::int64_t size_;
  std::unique_ptr<std::byte, Unmap> mapping_;
};

/// Zeroed memory that can be written.
class MemoryBlock final : public Storage {
 public:
  /// In a memory file, processes can share it. Throws InputError for more than this machine has.
  explicit MemoryBlock(std::int64_t size, int memory_file = -1);

  using Storage::data;
  [[nodiscard]] std::byte* data() { return data_; }
};

class MappedFile final : public Storage {
 public:
  /// Throws InputError for a file that is missing, unreadable, empty or not a regular file.
  explicit MappedFile(const Path& path);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] bool intact() const override;
  [[nodiscard]] bool is_rewritten() const override { return stamp_of(file_) != when_mapped_; }
  void check_intact() const override;
  [[nodiscard]] bool is_hole(std::int64_t begin, std::int64_t end) const override;
  void prefetch(std::int64_t begin, std::int64_t end) const override;
  /// Lets go of the pages before `end`; they come back if read again.
  void release_before(std::int64_t end) const;

 private:
  MappedFile(Path path, FileDescriptor file);

  Path path_;
  FileDescriptor file_;
  FileStamp when_mapped_;
  bool is_sparse_ = false;
  std::optional<TruncationGuard> guard_;
};

inline auto allocate(std::int64_t size) { return std::make_shared<MemoryBlock>(size); }
inline auto map_file(const Path& path) { return std::make_shared<MappedFile>(path); }

/// Throws InputError for more bytes than this machine has.
void check_fits_in_memory(std::int64_t size);

/// An empty file in memory.
FileDescriptor make_memory_file();

}  // namespace voxscope
