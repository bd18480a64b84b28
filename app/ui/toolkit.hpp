#pragma once

#include <imgui.h>

#include "base/stopwatch.hpp"
#include "render/window.hpp"

namespace voxscope::ui {

/// Dear ImGui and ImPlot, set up for a window.
class Toolkit {
 public:
  explicit Toolkit(const Window& window);
  Toolkit(const Toolkit&) = delete;
  Toolkit& operator=(const Toolkit&) = delete;
  ~Toolkit();

  /// Rebuilds the style if the scale has changed.
  void begin_frame(float scale);
  /// Draws over what is in the window's back buffer.
  static void end_frame();
  /// Whether events are waiting for later frames.
  [[nodiscard]] static bool has_queued_input();
  /// Grows with every event.
  [[nodiscard]] static unsigned input_count();

 private:
  void follow_window();

  float scale_ = 0;
  ImGuiMouseCursor cursor_ = ImGuiMouseCursor_Arrow;
  Stopwatch since_frame_;
};

}  // namespace voxscope::ui
