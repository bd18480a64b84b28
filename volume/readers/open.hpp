#pragma once

#include "volume/analysis/derived.hpp"
#include "volume/feed.hpp"
#include "volume/readers/raw/raw_layout.hpp"

namespace voxscope {

/// A small volume written out in a scene or a lesson.
struct InlineVolume {
  Int3 dims{1, 1, 1};
  DType dtype = DType::float32;
  std::vector<double> values;   ///< If they are too few, the rest count up from the last.
  std::int64_t components = 1;  ///< Fastest in `values`.

  bool operator==(const InlineVolume&) const = default;
};

inline constexpr std::int64_t max_inline_voxels = 1 << 20;

/// Where a volume comes from.
struct Source {
  std::string path = "builtin:planet";  ///< A file, a folder, a URL or a built-in volume.
  std::string dataset;                  ///< The key of a Choice.
  std::optional<RawLayout> raw;         ///< Read the file this way, whatever its header says.
  std::optional<InlineVolume> values;   ///< Used instead of `path`, which is then only a name.
  std::string axes;                     ///< Their roles, slowest first. Empty: the reader's.
  Derived derived = Derived::none;
  int level = 0;               ///< Of a pyramid, where 0 is the finest.
  std::shared_ptr<Feed> feed;  ///< Also used instead of `path`. No file can keep it.

  /// Here or on a server,
  [[nodiscard]] bool is_file() const;
  /// or only here.
  [[nodiscard]] bool is_local_file() const;
  /// And not an example.
  [[nodiscard]] bool is_users_own() const { return is_file() || feed; }
  /// Whether read_stored() gives the same for both.
  [[nodiscard]] bool reads_same_as(const Source& other) const {
    return path == other.path && dataset == other.dataset && raw == other.raw &&
           values == other.values && level == other.level && feed == other.feed;
  }
  bool operator==(const Source&) const = default;
};

/// The path of a Source for what a user has typed. A URL loses its credentials, which are kept
/// apart for this run, and a Zarr store's metadata file stands for the store.
std::string source_path_for(const std::string& typed);

/// Reads all of it. Throws InputError, or one of its kinds, with the path in front of the cause.
Volume open_volume(const Source& source, Progress& progress);

/// Its two steps, so that `axes` and `derived` can change without another reading. Only the second
/// gives a volume whose voxels can be used. They may still be in chunks: see chunks/whole.hpp.
Volume read_stored(const Source& source, Progress& progress, const FindScan& scan = nullptr);
Volume arrange(const Volume& stored, const Source& source, Progress& progress);

/// Whether it is a file that can be read, and is in no format that is known.
bool is_headerless(const Path& path);

/// A file's bytes, as a volume of one voxel to reinterpret.
Volume open_bytes(const Path& path);

}  // namespace voxscope
