#pragma once

#include "base/stopwatch.hpp"
#include "render/frame_painter.hpp"
#include "render/screen.hpp"

namespace voxscope {

/// A screen with no display and no input. A frame's pixels are worked out only if they are wanted.
class MemoryScreen : public Screen {
 public:
  explicit MemoryScreen(const ScreenSettings& settings);

  /// Any thread may call it, at any time.
  static void wake();

  Requests wait_for_input(std::optional<double> seconds) override;
  [[nodiscard]] std::function<void()> waker() const override { return wake; }
  [[nodiscard]] std::string renderer() const override { return "the CPU"; }
  std::unique_ptr<Surface> make_surface(int width, int height) override;
  void begin_frame(bool is_to_be_read) override;
  void paint_backdrop(const Rectangle& whole, std::span<const Painting> paintings) override;
  void end_frame(ImDrawData& triangles) override;
  [[nodiscard]] Picture read_pixels(const Rectangle& part) const override;
  void show_frame() override {}

 protected:
  /// The last frame. Returns whether it differs from the painter's last.
  bool paint_with(FramePainter& painter) const {
    return painter.paint(backdrops_, *ImGui::GetDrawData());
  }

 private:
  std::vector<Backdrop> backdrops_;
  Stopwatch since_frame_;
};

}  // namespace voxscope
