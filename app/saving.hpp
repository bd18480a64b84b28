#pragma once

#include "app/main_screen.hpp"
#include "render/window.hpp"
#include "volume/stopwatch.hpp"

namespace voxscope {

/// Writes the files that the user asks for. Each is either written or reported as not written.
class Saving {
 public:
  void add(const Dialogs::SaveRequest& request, Context& context);
  /// Call it after each frame. Returns false if a file could not be written.
  bool update(Context& context, const MainScreen& screen, const Window& window);
  [[nodiscard]] bool is_pending() const { return !waiting_.empty(); }

 private:
  std::vector<Dialogs::SaveRequest> waiting_;
  Stopwatch since_asked_;
  bool was_playing_ = false;
};

/// Part of the frame that has just been drawn.
Picture picture_of(const Window& window, const Area& area);

}  // namespace voxscope
