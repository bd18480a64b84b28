#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/storage.hpp"

namespace voxscope {

/// The inside of a dialog that picks a file or folder to open, or a name to save under.
class FileDialog {
 public:
  /// With a `suggestion` it saves, and gives a name without an ending that one's.
  void start(const Path& folder, const std::string& suggestion = "");
  /// Returns the path once the user has decided.
  std::optional<Path> draw();

 private:
  struct Entry {
    std::string name;
    bool is_folder;
    std::uintmax_t size;
  };

  void enter(const Path& folder);
  std::optional<Path> draw_entries();
  std::optional<Path> decide(bool takes_folder);

  Path folder_;
  std::vector<Entry> entries_;
  std::string name_;
  std::string ending_;
  std::string problem_;
  Path to_replace_;
  bool wants_focus_ = false;
};

}  // namespace voxscope
