#include "app/application.hpp"

#include "app/ui/controls.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"

namespace voxscope {
namespace {

// Dear ImGui needs a few frames to lay out what an event changed.
constexpr int frames_after_an_event = 3;
constexpr double busy_seconds = 0.05;
constexpr double tooltip_seconds = 0.45;
constexpr double usual_idle_minutes = 30;
// No terminal reminds anyone of a viewer whose program has ended.
constexpr double idle_minutes_after_program = 2;

/// Starts the first load, so that it runs while the window opens. Returns the preferences as they
/// are on disk.
std::optional<Preferences> begin(const WindowOptions& options, Session& session) {
  favour_window();
  stop_keeping_freed_blocks();
  UiState& state = session.state;
  std::optional<Preferences> saved;
  std::optional<Diagnostic> about_preferences;
  try {
    const StoredPreferences stored = update_preferences({}, {});
    state.preferences = saved.emplace(stored.values);
    about_preferences = stored.notice;
  } catch (const std::runtime_error& error) {
    about_preferences = an_error(Code::preferences, "{}", error.what());
  }
  if (!options.screenshot.empty()) {
    state.preferences.lessons_offered = true;
    saved.reset();
  }
  session.start(options);
  if (about_preferences) state.log.tell(*about_preferences);
  return saved;
}

/// A NaN makes a scene unequal to itself, which must not keep the window drawing.
bool is_comparable(const Scene& scene) { return std::equal_to()(scene, scene); }

}  // namespace

Application::Application(const WindowOptions& options, const Platform& platform)
    : options_(options),
      report_(options.report.empty() ? std::nullopt : std::optional<ReportFile>(options.report)),
      session_({.backend = options.backend, .wake = platform.wake}),
      program_(options.is_live ? std::make_unique<ProgramLink>(session_, platform.wake) : nullptr),
      saved_preferences_(begin(options, session_)),
      screen_(platform.open({options.size, static_cast<float>(options.scale.value_or(
                                               session_.state.preferences.scale))})),
      layout_(session_.engine.scheduler(), session_.engine.backends().cpu(), *screen_),
      frames_owed_(frames_after_an_event) {
  ui::set_reporting(!options.report.empty());
  invite();
}

void Application::invite() const {
  const std::optional<Screen::Invitation> invitation = screen_->invitation();
  if (program_)
    return program_->tell_started(invitation ? invitation->url + "\n" + invitation->advice : "");
  if (!invitation) return;
  print_error("voxscope: open this URL in a browser. Ctrl+C ends it.\n");
  fmt::print("{}\n", invitation->url);
  if (std::fflush(stdout) != 0) refuse("cannot print the URL: {}", system_error_text());
  print_error(invitation->advice + "\n");
}

void Application::update_session() {
  Engine& engine = session_.engine;
  playback_.advance(engine, session_.state.playing,
                    layout_.views().is_current() && !layout_.views().is_loading());
  if (program_) program_->update(layout_.views().is_current());
  for (const Diagnostic& problem : session_.update()) {
    // With nothing to show, a server would only keep a script waiting.
    const bool serves_nothing = !was_attended_ && !screen_->is_attended() && !program_ &&
                                !session_.has_own_volume() && session_.capture() == nullptr;
    if ((!options_.screenshot.empty() || serves_nothing) && problem.level == Level::error)
      throw InputError(problem);
    program_ ? program_->tell_problem(problem) : print_diagnostic(problem);
  }
  if (!options_.screenshot.empty()) engine.loader().throw_if_failed();
  if (engine.shown().layers.empty()) return;
  const CaptureBrowser* browser = session_.capture();
  const std::string title =
      (browser != nullptr ? Path(browser->path()).filename().string()
                          : engine.shown().reference(engine.scene()).volume().name) +
      " – voxscope";
  if (std::exchange(title_, title) != title) screen_->set_title(title);
}

void Application::keep_preferences() {
  if (!saved_preferences_ || *saved_preferences_ == session_.state.preferences) return;
  try {
    const StoredPreferences stored =
        update_preferences(*saved_preferences_, session_.state.preferences);
    if (stored.notice) session_.state.log.tell(*stored.notice);
    session_.state.preferences.recent = stored.values.recent;
    saved_preferences_ = session_.state.preferences;
  } catch (const std::runtime_error& error) {
    const Diagnostic notice =
        a_warning(Code::preferences, "The preferences are not saved: {}", error.what());
    print_diagnostic(notice);
    session_.state.log.tell(notice);
    saved_preferences_.reset();
    frames_owed_ = frames_after_an_event;
  }
}

void Application::draw_frame() {
  Engine& engine = session_.engine;
  UiState& state = session_.state;
  engine.backends().expect_work();
  const bool was_busy = session_.is_busy() || layout_.is_busy();
  const Scene before = engine.scene();
  update_session();

  is_frame_readable_ = !options_.screenshot.empty() || saving_.wants_frame() || is_screenshot_due();
  screen_->begin_frame(is_frame_readable_);
  const double scale = options_.scale.value_or(state.preferences.scale);
  toolkit_.begin_frame(scale > 0 ? std::max(static_cast<float>(scale), 0.5F)
                                 : screen_->desktop_scale());
  const PanelContext context{
      engine.scene(), state,          session_.capture(),         session_.replay(),
      session_,       engine.shown(), layout_.views().readings(), session_.commands};
  if (const auto& question = engine.loader().question()) layout_.dialogs().ask(context, *question);
  const std::optional<Dialogs::SaveRequest> request = layout_.draw(context);
  if (ImGui::IsKeyPressed(ImGuiKey_F12, false)) ++marks_;
  state.is_editing = ImGui::IsAnyMouseDown() || ImGui::IsAnyItemActive();
  ImGui::Render();
  screen_->end_frame(*ImGui::GetDrawData());
  no_waiting_.end_round();
  ++frames_drawn_;

  if (request) saving_.add(*request, state);
  if (saving_.is_pending()) {
    // If a save fails on the way out, the window stays, so that the user can try again.
    if (!saving_.update(context, engine, layout_, *screen_, is_frame_readable_))
      state.quitting = false;
    if (!saving_.is_pending()) frames_owed_ = frames_after_an_event;
  }
  const bool work_ended = was_busy && !session_.is_busy() && !layout_.is_busy();
  const bool changed =
      (engine.scene() != before && is_comparable(before)) || !session_.commands.empty();
  // Playing brings frames of its own.
  const bool wants_more = (!state.playing && (work_ended || changed)) || state.reveal_frames > 0;
  frames_owed_ = std::max(frames_owed_ - 1, wants_more ? 2 : 0);
}

bool Application::is_screenshot_due() const { return program_ && program_->is_screenshot_due(); }

bool Application::is_settled() const {
  const Loader& loader = session_.engine.loader();
  return frames_owed_ == 0 &&
         (loader.question() ? layout_.has_dialog() : loader.has_data() || loader.is_awaiting()) &&
         !session_.is_busy() && !layout_.is_busy() && !no_waiting_.has_missed() &&
         !saving_.is_pending() && !(program_ && program_->is_busy()) &&
         !ui::Toolkit::has_queued_input();
}

std::optional<double> Application::seconds_to_live() {
  was_attended_ |= screen_->is_attended();
  if (screen_->is_attended() || (program_ && !program_->has_hung_up())) {
    since_needed_.reset();
    return std::nullopt;
  }
  if (!since_needed_) since_needed_.emplace();
  // That program wanted a file, and no browser.
  if (program_ && program_->has_saved_screenshot() && !was_attended_) return 0;
  const double minutes = options_.serving.idle_minutes.value_or(
      program_ ? idle_minutes_after_program : usual_idle_minutes);
  return minutes * 60 - since_needed_->milliseconds() / 1000;
}

void Application::leave_unattended() {
  is_abandoned_ = true;
  print_diagnostic(a_note(Code::saving, "no tab has been open for a while, so voxscope ends"));
  const bool has_changes = session_.mode().history.can_undo() || session_.has_unsaved_measures();
  if (!has_changes || !session_.has_own_volume() || session_.engine.shown().is_live() ||
      preferences_path().empty())
    return;
  const Path path = preferences_path().replace_filename(
      fmt::format("unattended-{}-{}.json", std::time(nullptr), getpid()));
  saving_.add({Dialog::save_scene, path}, session_.state);
  print_diagnostic(a_note(Code::saving, "saving the scene as {}", path.string()));
}

void Application::take_input(std::optional<double> seconds) {
  if (const std::optional<double> left = seconds_to_live(); left && !is_abandoned_) {
    if (*left <= 0) leave_unattended();
    seconds = std::clamp(*left, 0.0, seconds.value_or(INFINITY));
  }
  const Screen::Requests requests = screen_->wait_for_input(seconds);
  session_.state.quitting |= requests.closes;
  if (!requests.dropped.empty()) session_.drop(requests.dropped);
}

void Application::wait_for_a_reason() {
  const unsigned inputs = ui::Toolkit::input_count();
  // An unseen screen finishes loading, and then draws no more.
  const bool may_pause = is_settled() || session_.state.playing || program_;
  if (frames_owed_ > 0 || ui::Toolkit::has_queued_input() ||
      (is_screenshot_due() && is_settled())) {
    take_input(0);
  } else if (!is_settled() || session_.state.playing || ImGui::IsKeyDown(ImGuiKey_PageUp) ||
             ImGui::IsKeyDown(ImGuiKey_PageDown)) {
    take_input(session_.state.playing
                   ? std::min(playback_.milliseconds_to_wait() / 1000, busy_seconds)
                   : busy_seconds);
  } else if (std::exchange(tooltip_is_due_, false)) {
    take_input(tooltip_seconds);
    frames_owed_ = frames_after_an_event;
  } else {
    take_input(std::nullopt);
    frames_owed_ = frames_after_an_event;
  }
  if (ui::Toolkit::input_count() != inputs) {
    frames_owed_ = frames_after_an_event;
    tooltip_is_due_ = true;
  }
  while (screen_->is_minimized() && may_pause && !ui::Toolkit::has_queued_input() &&
         !is_abandoned_ && !session_.state.quitting && !saving_.is_pending() &&
         !(program_ && program_->waits_for_window()))
    take_input(std::nullopt);
}

Picture Application::whole_frame() const {
  return screen_->read_pixels(Area{.size = ImGui::GetIO().DisplaySize}.in_window());
}

bool Application::step() {
  draw_frame();
  if (!options_.screenshot.empty() && is_settled()) {
    write_file(options_.screenshot, encode_png(whole_frame()),
               options_.with_named_files(session_.engine.loader().input_files()));
    return false;
  }
  if (is_screenshot_due() && is_frame_readable_ && is_settled())
    program_->save_screenshots(whole_frame());
  screen_->show_frame();
  keep_preferences();
  if (report_) report_->write(frames_drawn_, marks_, is_settled());
  if (is_abandoned_) return saving_.is_pending();
  if (UiState& state = session_.state; state.quitting && !saving_.is_pending()) {
    if (state.may_lose_measures || !session_.has_unsaved_measures()) return false;
    state.quitting = false;
    state.wanted_dialog = Dialog::quit;
    frames_owed_ = frames_after_an_event;
  }
  return true;
}

}  // namespace voxscope
