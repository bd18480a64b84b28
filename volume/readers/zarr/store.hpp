#pragma once

#include "base/os/files.hpp"
#include "base/progress.hpp"

namespace voxscope::zarr {

/// Bytes under keys such as "0/c/1/2". Any thread may call it, and several at once.
class Store : Immovable {
 public:
  virtual ~Store() = default;

  /// Empty only if there is no such key. Throws InputError.
  virtual std::optional<ByteBuffer> get(const std::string& key, const ByteRange& range,
                                        const Progress& progress) = 0;
  /// The names of the folders in one. A server lists none.
  virtual std::vector<std::string> folders_in(const std::string& /*path*/) { return {}; }
  /// Whether it lists something there that may be a chunk.
  virtual bool has_numbered_key_below(const std::string& /*path*/) { return false; }
  [[nodiscard]] virtual bool is_remote() const { return false; }
};

/// A folder, a zip file or a URL. Throws InputError.
std::shared_ptr<Store> open_store(const std::string& path);
std::shared_ptr<Store> open_zip(const Path& path);

/// "a/b", where either may be empty.
std::string joined(std::string_view path, std::string_view name);

}  // namespace voxscope::zarr
