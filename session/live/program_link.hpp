#pragma once

#include "engine/live/inbox.hpp"
#include "session/live/live_layers.hpp"
#include "volume/writers.hpp"

namespace voxscope {

/// Closes the files that the program has passed on by accident, since we may long outlive it. Call
/// it before anything is opened.
void close_stray_files();

/// The window's dealings with the program whose show() started it. For the window's thread.
class ProgramLink {
 public:
  /// Throws InputError unless show() has passed on its connection.
  ProgramLink(Session& session, std::function<void()> wake);

  void tell_started(const std::string& invitation) const {
    inbox_->reply(live::MessageType::started, invitation);
  }
  void tell_problem(const Diagnostic& problem) const {
    inbox_->reply(live::MessageType::problem, problem.full_text());
  }

  /// Call it for each frame. It shows new arrays only once the last ones have been drawn.
  void update(bool is_drawn);
  [[nodiscard]] bool is_busy() const {
    return has_updates_ || awaits_gpu_ || layers_.has_settings_due();
  }
  /// Whether the program needs an answer, even from a minimized window.
  bool waits_for_window();
  [[nodiscard]] bool has_hung_up() const { return has_hung_up_; }

  /// Once the window has settled.
  [[nodiscard]] bool is_screenshot_due() const { return !screenshots_.empty() && !is_busy(); }
  void save_screenshots(const Picture& picture);
  [[nodiscard]] bool has_saved_screenshot() const { return has_saved_screenshot_; }

 private:
  void take_news();
  void take_updates();
  void report(const Diagnostics& problems);

  Session* session_;
  std::shared_ptr<live::Inbox> inbox_;
  LiveLayers layers_;
  bool has_updates_ = false;
  bool awaits_gpu_ = false;
  bool has_hung_up_ = false;
  bool is_asked_to_close_ = false;
  std::vector<live::Inbox::Screenshot> screenshots_;
  bool is_holding_still_ = false;  ///< For those, now that it has all that was sent before them.
  bool has_saved_screenshot_ = false;
  bool was_playing_ = false;
  std::vector<Job<bool>> writing_;
};

}  // namespace voxscope
