#pragma once

#include "base/handles.hpp"

namespace voxscope::ui {

/// Dear ImGui and ImPlot.
class Toolkit : Immovable {
 public:
  Toolkit();
  ~Toolkit();

  /// Rebuilds the style if the scale has changed.
  void begin_frame(float scale);
  /// Whether events are waiting for later frames.
  [[nodiscard]] static bool has_queued_input();
  /// Grows with every event.
  [[nodiscard]] static unsigned input_count();

 private:
  float scale_ = 0;
};

}  // namespace voxscope::ui
