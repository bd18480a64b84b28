// Arrows and streamlines, for the window and for figures.
#pragma once

#include "app/views/markup_marks.hpp"
#include "engine/pictures/vector_strokes.hpp"
#include "engine/scheduler.hpp"

namespace voxscope {

void draw_strokes(ui::Pen& pen, std::span<const Stroke> strokes, const ToSurface& place_of);

/// Keeps one view's strokes in line with the scene, in the background.
class StrokesOfView {
 public:
  /// Those that were last finished. It waits a moment for new ones.
  const std::vector<Stroke>& follow(const StrokeJob& job, Scheduler& scheduler);
  [[nodiscard]] bool is_current() const { return is_current_; }

 private:
  std::optional<StrokeJob> started_;
  Job<std::vector<Stroke>> tracing_;
  std::vector<Stroke> strokes_;
  bool is_current_ = true;
};

/// "(1.5, -2, 0.25)" for a layer with two or three components, and else nothing. Throws
/// ValueMissing.
std::string components_text(const ShownLayer& layer, const Int3& voxel,
                            std::string_view between = ", ");

}  // namespace voxscope
