#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "volume/analysis/derived.hpp"
#include "volume/readers/raw/raw_layout.hpp"

namespace voxscope {

class Feed;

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

}  // namespace voxscope
