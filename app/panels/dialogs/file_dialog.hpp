#pragma once

#include <imgui.h>

#include <optional>
#include <string>
#include <vector>

#include "base/os/storage.hpp"

namespace voxscope {

/// The inside of a dialog that picks a file or folder to open, or a name to save under.
class FileDialog {
 public:
  /// With a `suggestion` it saves, and gives a name without an ending that one's.
  void start(const Path& folder, const std::string& suggestion = "");
  /// For saving. A name that has neither gets the first.
  void allow_endings(const std::vector<std::string>& endings);
  /// Returns the path once the user has decided.
  std::optional<Path> draw(float list_height);

 private:
  struct Entry {
    std::string name;
    bool is_folder;
    std::uintmax_t size;
  };

  void enter(const Path& folder);
  void list(const Path& folder);
  [[nodiscard]] Path path_of(const std::string& typed) const;
  /// Shows the entries whose names hold the last part of this, from the folder that the rest names.
  void filter(const std::string& typed);
  /// What the field holds after Tab, or after Up or Down.
  std::string completed();
  std::string moved(int rows);
  static int on_key(ImGuiInputTextCallbackData* field);
  std::optional<Path> draw_entries(float height);
  std::optional<Path> decide(bool takes_folder);

  Path folder_;
  Path listed_;
  std::vector<Entry> entries_;
  std::vector<Entry> matches_;
  std::string typed_folder_;  ///< What was typed, up to its last slash,
  std::string typed_name_;    ///< and after it.
  std::string name_;
  std::vector<std::string> endings_;
  std::string problem_;
  Path to_replace_;
  bool wants_focus_ = false;
  std::optional<std::size_t> row_to_show_;
};

}  // namespace voxscope
