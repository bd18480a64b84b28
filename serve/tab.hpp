#pragma once

#include <deque>
#include <fstream>
#include <map>

#include "base/os/files.hpp"
#include "serve/messages.hpp"
#include "serve/pace.hpp"
#include "serve/tile_encoder.hpp"

namespace voxscope::serve {

/// What the server has yet to send to a page that has given the key. However far that page falls
/// behind, it is owed only the latest of everything.
class Tab {
 public:
  /// It replaces one of its kind that has not yet gone.
  void tell(const std::string& kind, const std::string& text) { notices_[kind] = text; }
  void note_new_frame() { has_new_frame_ = true; }
  void start_download(const Path& file) { downloads_.push_back(file); }
  /// Returns false if there is nothing to confirm.
  bool confirm(from_page::Confirm message, double now) {
    return pace_.note_confirmed(now - std::max(message.milliseconds, 0.0));
  }

  /// Empty if none is due. Times are in milliseconds, on any one clock.
  std::string next_message(const Frame& frame, double now);
  /// Empty if that waits for news, or for the page.
  [[nodiscard]] std::optional<double> next_time() const;
  [[nodiscard]] bool is_downloading() const { return !downloads_.empty(); }

  std::optional<from_page::Size> size;
  bool is_visible = true;

 private:
  [[nodiscard]] std::optional<double> next_frame_time() const;
  std::string next_part_of_file();

  std::map<std::string, std::string> notices_;
  Pace pace_;
  TileEncoder encoder_;
  bool has_new_frame_ = true;
  std::deque<Path> downloads_;
  std::ifstream download_;  ///< The first of those, once it has begun.
  bool is_files_turn_ = false;
};

}  // namespace voxscope::serve
