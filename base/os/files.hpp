// Reading, writing, locking and looking at files. Any thread may call these.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "base/byte_range.hpp"
#include "base/handles.hpp"

namespace voxscope {

using Path = std::filesystem::path;

/// Empty only if there is no such file. Any other trouble, such as a link that leads nowhere,
/// throws InputError.
std::optional<ByteBuffer> read_if_present(const Path& path, const ByteRange& range);

/// Whether to wait for the disk, so that a file survives a power cut.
enum class Durability : std::uint8_t { on_disk, cached };

/// Replaces the file in one step, so that a failure leaves what was there, and keeps who may read
/// it. Throws InputError, also when `path` is one of `inputs` under any name.
void write_file(const Path& path, std::string_view content, std::span<const Path> inputs = {},
                Durability durability = Durability::on_disk);

/// Changes when a file or folder is written, replaced, made or removed. All zero if it is absent.
struct FileStamp {
  std::uint64_t identity = 0;
  std::int64_t size = 0;
  std::int64_t written = 0;  ///< In nanoseconds since 1970.

  bool operator==(const FileStamp&) const = default;
};

FileStamp stamp_of(const Path& path);
FileStamp stamp_of(const FileDescriptor& file);

/// Files get their times from a clock that lags by a few milliseconds. After this, whatever is
/// written has a time later than the call.
void wait_for_file_clock();

/// Whether any process has a file open for writing. Only local file systems can tell.
enum class FileWriters : std::uint8_t { none, some, unknown };
FileWriters file_writers(const Path& path);

bool may_read(const Path& path);
/// False on a file system that is mounted with noexec.
bool may_run_programs_from(const Path& folder);

/// Waits until no other process has locked the folder, and keeps them out while the result lives.
/// Where a folder cannot be locked, it does nothing.
FileDescriptor lock_folder(const Path& folder);

/// Makes or empties it. Throws InputError.
FileDescriptor open_for_writing(const Path& path);

/// A new folder that only this user can enter. It goes with the object, with all that it holds.
class TemporaryFolder : Immovable {
 public:
  /// Throws InputError.
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path());
  ~TemporaryFolder();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// The folder that this program's file is in.
inline Path own_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace voxscope
