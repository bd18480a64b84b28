#include "volume/readers/zarr/store.hpp"

#include <algorithm>

#include "base/net/url.hpp"
#include "base/net/web.hpp"
#include "base/text.hpp"

namespace voxscope::zarr {
namespace {

class FolderStore final : public Store {
 public:
  explicit FolderStore(const Path& root) : root_(absolute(root)), stamp_(stamp_of(root_)) {}

  std::optional<ByteBuffer> get(const std::string& key, const ByteRange& range,
                                const Progress& /*progress*/) override {
    std::optional<ByteBuffer> bytes = read_if_present(root_ / key, range);
    // Or a disk that has gone would read as fill values.
    if (!bytes && stamp_of(root_).identity != stamp_.identity)
      refuse("its folder has been removed or replaced");
    return bytes;
  }

  std::vector<std::string> folders_in(const std::string& path) override {
    std::vector<std::string> names;
    std::error_code dangling;
    for (const auto& entry : std::filesystem::directory_iterator(root_ / path)) {
      if (entry.is_directory(dangling)) names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

  bool has_numbered_key_below(const std::string& path) override {
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(root_ / path, error), end;
         entry != end; entry.increment(error)) {
      if (is_digit(entry->path().native().back()) && !entry->is_directory(error)) return true;
    }
    return false;
  }

 private:
  Path root_;
  FileStamp stamp_;
};

class WebStore final : public Store {
 public:
  explicit WebStore(const std::string& url) : folder_(url) {}

  std::optional<ByteBuffer> get(const std::string& key, const ByteRange& range,
                                const Progress& progress) override {
    return folder_.get(key, range, progress);
  }
  [[nodiscard]] bool is_remote() const override { return true; }

 private:
  WebFolder folder_;
};

}  // namespace

std::shared_ptr<Store> open_store(const std::string& path) {
  if (is_url(path)) return std::make_shared<WebStore>(path);
  return is_directory(Path(path)) ? std::make_shared<FolderStore>(path) : open_zip(path);
}

std::string joined(std::string_view path, std::string_view name) {
  return fmt::format("{}{}{}", path, path.empty() || name.empty() ? "" : "/", name);
}

}  // namespace voxscope::zarr
