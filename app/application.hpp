#pragma once

#include "app/cli/options.hpp"
#include "app/report_file.hpp"
#include "app/saving.hpp"
#include "app/ui/style.hpp"
#include "app/ui/toolkit.hpp"
#include "session/live/program_link.hpp"
#include "session/playback.hpp"
#include "session/session.hpp"
#include "volume/chunks/no_waiting.hpp"

namespace voxscope {

/// The window and its loop. It draws only when something has happened.
class Application {
 public:
  explicit Application(const Options& options);

  /// Until the window is closed and what was asked for is saved, or until the screenshot is.
  void run();

  /// One frame into the back buffer, without waiting and without a swap.
  void draw_frame();
  /// Whether nothing more will change without the user.
  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] const Views& views() const { return screen_.views(); }
  [[nodiscard]] const Window& window() const { return window_; }

 private:
  void wait_for_a_reason();
  void update_session();
  void keep_preferences();
  [[nodiscard]] bool is_screenshot_due() const;

  Options options_;
  std::optional<ReportFile> report_;
  NoWaiting no_waiting_;
  Session session_;
  std::unique_ptr<ProgramLink> program_;          ///< With --live.
  std::optional<Preferences> saved_preferences_;  ///< Empty if the file must be left alone.
  Window window_;
  ui::Toolkit toolkit_;
  MainLayout screen_;

  int frames_owed_ = 0;
  std::int64_t frames_drawn_ = 0;
  int marks_ = 0;  ///< Presses of F12, by which a script knows that its input has been handled.
  bool tooltip_is_due_ = false;
  std::string title_;
  Playback playback_;
  Saving saving_;
};

}  // namespace voxscope
