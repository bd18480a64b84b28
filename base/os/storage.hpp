#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/os/files.hpp"
#include "base/os/mirror.hpp"
#include "base/os/truncation_guard.hpp"

namespace voxscope {

/// Bytes that are never all in memory as they are, but are read as they are asked for.
class OnDemandBytes {
 public:
  OnDemandBytes() = default;
  OnDemandBytes(const OnDemandBytes&) = delete;
  OnDemandBytes& operator=(const OnDemandBytes&) = delete;
  virtual ~OnDemandBytes() = default;

  /// Within one value. Throws InputError.
  virtual void read(std::int64_t offset, std::span<std::byte> out) = 0;
};

/// The bytes behind a volume: a mapped file, decoded memory, a mirror of a GPU's, or bytes on
/// demand. At least a page past the end is readable, so SIMD code may load a whole word at the last
/// texel.
class Storage {
 public:
  /// Throws InputError for a file that is missing, unreadable, empty or not a regular file.
  static std::shared_ptr<Storage> map_file(const Path& path);
  /// Zeroed memory. Throws InputError for more than this machine has.
  static std::shared_ptr<Storage> allocate(std::int64_t size);
  /// The same in a memory file, which processes can share.
  static std::shared_ptr<Storage> allocate_in(int memory_file, std::int64_t size);
  /// All of a memory file, as another process has allocated it.
  static std::shared_ptr<Storage> map_shared(int memory_file);
  static std::shared_ptr<const Storage> mirror(std::unique_ptr<const RemoteBytes> remote,
                                               std::int64_t size);
  static std::shared_ptr<const Storage> on_demand(std::shared_ptr<OnDemandBytes> source,
                                                  std::int64_t size);

  [[nodiscard]] std::byte* data() { return mapping_.get(); }
  /// A mirror fetches all of its bytes for this, and bytes on demand refuse it.
  [[nodiscard]] const std::byte* data() const {
    if (mirror_ || source_) fetch_all();
    return mapping_.get();
  }
  /// Of one value, which is no reason to fetch the rest.
  void copy_bytes(std::int64_t offset, std::span<std::byte> out) const;
  /// Null unless they are read on demand.
  [[nodiscard]] const std::shared_ptr<OnDemandBytes>& source() const { return source_; }
  /// Null unless this is a mirror.
  [[nodiscard]] const RemoteBytes* remote() const { return mirror_ ? &mirror_->remote() : nullptr; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {data(), static_cast<std::size_t>(size_)};
  }
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(data()), static_cast<std::size_t>(size_)};
  }
  /// Empty unless this is a mapped file.
  [[nodiscard]] const Path& path() const { return path_; }

  /// False once the mapped file has been cut short, or the GPU has failed; what was read since is
  /// not data.
  [[nodiscard]] bool intact() const;
  /// Whether the mapped file has been written to, so that old and new values may be mixed.
  [[nodiscard]] bool is_rewritten() const;
  /// Throws InputError after either.
  void check_intact() const;
  /// Whether a sparse file stores nothing in this range, which then reads as zeros.
  [[nodiscard]] bool is_hole(std::int64_t begin, std::int64_t end) const;
  /// Lets go of a mapped file's pages before `end`; they come back if read again.
  void release_before(std::int64_t end) const;
  /// Maps a range of a file in one call, which is faster than a fault for every few pages.
  void prefetch(std::int64_t begin, std::int64_t end) const;

 private:
  struct Unmap {
    std::size_t length;
    void operator()(std::byte* address) const;
  };

  Storage(std::int64_t size, int protection, int descriptor);
  void fetch_all() const;

  std::unique_ptr<std::byte, Unmap> mapping_;
  std::int64_t size_;
  Path path_;
  FileDescriptor file_;
  FileStamp when_mapped_;
  bool sparse_ = false;
  std::optional<TruncationGuard> guard_;
  std::unique_ptr<Mirror> mirror_;
  std::shared_ptr<OnDemandBytes> source_;
};

/// Throws InputError for more bytes than this machine has.
void check_fits_in_memory(std::int64_t size);

/// An empty file in memory, such as Storage::allocate_in() takes.
FileDescriptor make_memory_file();

}  // namespace voxscope
