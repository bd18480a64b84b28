#pragma once

#include "app/ui/panel_context.hpp"
#include "render/screen.hpp"

namespace voxscope {

/// The figure as it would be saved, but smaller. It is drawn in the background.
class FigurePreview {
 public:
  FigurePreview(Scheduler& scheduler, Backend& cpu, Screen& screen)
      : scheduler_(&scheduler), cpu_(&cpu), screen_(&screen) {}

  /// An item of this height, as wide as the dialog.
  void draw(const PanelContext& context, float height);
  [[nodiscard]] bool is_busy() const { return drawing_.is_pending(); }

 private:
  void follow(const PanelContext& context, double shrink);

  Scheduler* scheduler_;
  Backend* cpu_;
  Screen* screen_;
  std::optional<std::tuple<Scene, double, bool>> asked_;  ///< And whether the engine was busy.
  Job<Picture> drawing_;
  std::unique_ptr<Surface> surface_;
  std::string failure_;
};

}  // namespace voxscope
