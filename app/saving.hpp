#pragma once

#include <deque>

#include "app/main_layout.hpp"

namespace voxscope {

/// Writes the files that the user asks for, in the background and in turn. Each ends in a message.
class Saving {
 public:
  void add(const Dialogs::SaveRequest& request, UiState& state);
  /// Call it after each frame, before that is shown. Returns false if a file could not be written.
  bool update(const PanelContext& context, Engine& engine, const MainLayout& layout, Screen& screen,
              bool is_readable);
  /// Whether the next frame may be read.
  [[nodiscard]] bool wants_frame() const { return !waiting_.empty(); }
  [[nodiscard]] bool is_pending() const { return !waiting_.empty() || !taken_.empty(); }

 private:
  /// A file whose content is settled.
  struct Taken {
    Path path;
    std::function<std::string(Progress&)> write;           ///< Returns what it wrote, in words.
    std::shared_ptr<std::atomic<double>> figure_fraction;  ///< Null unless it is a figure.
    std::vector<Markup> markups;                           ///< That the file keeps.
    bool is_downloaded = false;
  };

  void take_figure(const Path& path, Engine& engine);
  void follow_figure(UiState& state);

  std::vector<Dialogs::SaveRequest> waiting_;  ///< For the views.
  std::deque<Taken> taken_;
  Job<std::string> writing_;  ///< The first of those.
  Stopwatch since_asked_;
  bool was_playing_ = false;
};

}  // namespace voxscope
