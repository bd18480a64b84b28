#pragma once

#include "app/report_file.hpp"
#include "app/saving.hpp"
#include "app/ui/toolkit.hpp"
#include "serve/serve_settings.hpp"
#include "session/live/program_link.hpp"
#include "session/playback.hpp"
#include "volume/chunks/no_waiting.hpp"

namespace voxscope {

struct ServeOptions : serve::ServeSettings {
  bool is_wanted = false;  ///< Even where a window could open.
  std::optional<double> idle_minutes;
};

struct WindowOptions : StartOptions {
  Path screenshot;
  Path report;
  std::optional<double> scale;
  std::array<int, 2> size = ScreenSettings{}.size;
  ServeOptions serving;
};

/// A session on a screen. It draws only when something has happened.
class Application {
 public:
  Application(const WindowOptions& options, const Platform& platform);

  /// Draws a frame and shows it. Returns false once the window is closed and what was asked for is
  /// saved, or once the screenshot is.
  bool step();
  /// Takes the input, and waits until there is a reason for the next step.
  void wait_for_a_reason();

  /// The first half of a step.
  void draw_frame();
  /// Whether nothing more will change without the user.
  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] const Views& views() const { return layout_.views(); }
  [[nodiscard]] Screen& screen() { return *screen_; }

 private:
  void invite() const;
  /// Empty while the user or a program has a use for the screen.
  [[nodiscard]] std::optional<double> seconds_to_live();
  void leave_unattended();
  void take_input(std::optional<double> seconds);
  [[nodiscard]] Picture whole_frame() const;
  void update_session();
  void keep_preferences();
  [[nodiscard]] bool is_screenshot_due() const;

  WindowOptions options_;
  std::optional<ReportFile> report_;
  NoWaiting no_waiting_;
  Session session_;
  std::unique_ptr<ProgramLink> program_;          ///< With --live.
  std::optional<Preferences> saved_preferences_;  ///< Empty if the file must be left alone.
  ui::Toolkit toolkit_;
  std::unique_ptr<Screen> screen_;
  MainLayout layout_;

  int frames_owed_ = 0;
  std::int64_t frames_drawn_ = 0;
  int marks_ = 0;  ///< Presses of F12, by which a script knows that its input has been handled.
  bool is_frame_readable_ = false;
  bool tooltip_is_due_ = false;
  bool was_attended_ = false;  ///< Ever.
  std::optional<Stopwatch> since_needed_;
  bool is_abandoned_ = false;
  std::string title_;
  Playback playback_;
  Saving saving_;
};

}  // namespace voxscope
