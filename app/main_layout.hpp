#pragma once

#include "app/panels/dialogs/dialogs.hpp"
#include "app/panels/panels.hpp"
#include "app/views/views.hpp"

namespace voxscope {

/// Lays the panels and the views out over the window.
class MainLayout {
 public:
  MainLayout(Scheduler& scheduler, Backend& cpu, Screen& screen)
      : views_(scheduler, cpu, screen), dialogs_(scheduler, cpu, screen) {}

  /// Returns a file that the user wants written.
  std::optional<Dialogs::SaveRequest> draw(const PanelContext& context);

  [[nodiscard]] bool is_busy() const { return !views_.is_final() || dialogs_.is_busy(); }
  [[nodiscard]] bool has_dialog() const { return dialogs_.was_drawn(); }
  [[nodiscard]] const Views& views() const { return views_; }
  [[nodiscard]] const Area& view_area() const { return view_area_; }
  [[nodiscard]] Dialogs& dialogs() { return dialogs_; }

 private:
  void draw_left(const PanelContext& context);
  void draw_right(const PanelContext& context);
  void draw_centre(const PanelContext& context, Area area);

  Views views_;
  Area view_area_;
  VolumeLaunchPanel launch_panel_;
  Dialogs dialogs_;
};

}  // namespace voxscope
