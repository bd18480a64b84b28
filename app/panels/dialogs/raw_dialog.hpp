#pragma once

#include "app/views/view_image.hpp"
#include "engine/engine.hpp"

namespace voxscope {

/// The inside of the dialog in which the user describes a headerless file. Its live preview is a
/// scene in an engine of its own.
class RawDialog {
 public:
  RawDialog(const Path& path, const std::optional<RawLayout>& likely, Screen& screen);

  /// Returns the source once the user accepts.
  std::optional<Source> draw();
  [[nodiscard]] bool is_busy() const;

 private:
  void take_guesses();
  void draw_guesses();
  void draw_preview(const Area& area);
  /// Returns whether the layout fits.
  [[nodiscard]] bool draw_verdict() const;
  [[nodiscard]] std::int64_t unused_bytes() const;

  Path path_;
  std::int64_t size_;
  std::vector<RawLayout> guesses_;
  RawLayout raw_;
  double depth_ = 0.5;
  std::optional<Diagnostic> failure_;
  Engine engine_;
  ViewImage image_;
  Job<std::vector<RawLayout>> guessing_;  ///< The first is the one to take.
};

}  // namespace voxscope
