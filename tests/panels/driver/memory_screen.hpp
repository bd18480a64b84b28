#pragma once

#include <deque>

#include "render/screen.hpp"

namespace voxscope::test {

/// A screen with no display. It works out the pixels of the last frame only when they are read.
class MemoryScreen final : public Screen {
 public:
  explicit MemoryScreen(const ScreenSettings& settings);

  Requests wait_for_input(std::optional<double> seconds) override;
  [[nodiscard]] std::function<void()> waker() const override {
    return [] {};
  }
  [[nodiscard]] std::string renderer() const override { return "memory"; }
  std::unique_ptr<Surface> make_surface(int width, int height) override;
  void begin_frame(bool /*is_to_be_read*/) override {}
  void paint_backdrop(const Rectangle& /*whole*/, std::span<const Painting> paintings) override {
    paintings_.assign(paintings.begin(), paintings.end());
  }
  void end_frame(ImDrawData& triangles) override;
  [[nodiscard]] Picture read_pixels(const Rectangle& part) const override;
  void show_frame() override {}

  /// Each frame takes one.
  std::deque<std::function<void(ImGuiIO&)>> input;

 private:
  std::vector<Painting> paintings_;
};

}  // namespace voxscope::test
