#include "app/application.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "app/cli/subject.hpp"
#include "app/ui/controls.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "session/openings.hpp"

namespace voxscope {
namespace {

// Dear ImGui needs a few frames to lay out what an event changed.
constexpr int frames_after_an_event = 3;
constexpr double busy_seconds = 0.05;
constexpr double tooltip_seconds = 0.45;

/// Starts the first load, so that it runs while the window opens. Returns the preferences as they
/// are on disk.
std::optional<Preferences> begin(const Options& options, Session& session) {
  favour_window();
  stop_keeping_freed_blocks();
  UiState& state = session.state;
  std::optional<Preferences> saved;
  std::optional<Message> about_preferences;
  try {
    const StoredPreferences stored = update_preferences({}, {});
    state.preferences = saved.emplace(stored.values);
    if (!stored.notice.empty()) about_preferences = {.text = stored.notice};
  } catch (const std::runtime_error& error) {
    about_preferences = {.text = error.what(), .is_error = true};
  }
  if (!options.screenshot.empty()) {
    state.preferences.lessons_offered = true;
    saved.reset();
  }
  state.pinned_workspace = options.workspace;
  state.is_inviting = options.sources.empty() && options.lesson.empty() && !options.is_live;
  session.keeps_arrangement = options.arrangement.has_value();
  if (options.is_live) {
    session.awaits_array = true;
  } else if (options.lesson.empty()) {
    session.open(first_openings(options, state.preferences.orientation));
  } else {
    session.commands.emplace_back(command::StartLesson{&lesson_named(options.lesson)});
    session.commands.emplace_back(
        command::EditLayers{[options](Scene& scene) { options.apply_to(scene); }});
    if (options.compare) session.commands.emplace_back(command::CompareWith{*options.compare});
  }
  if (about_preferences) state.messages.push_back(*about_preferences);
  return saved;
}

/// A NaN makes a scene unequal to itself, which must not keep the window drawing.
bool is_comparable(const Scene& scene) { return std::equal_to()(scene, scene); }

void on_drop(GLFWwindow* window, int count, const char** paths) {
  if (count > 0)
    static_cast<Session*>(glfwGetWindowUserPointer(window))->drop({paths, paths + count});
}

}  // namespace

Application::Application(const Options& options)
    : options_(options),
      report_(options.report.empty() ? std::nullopt : std::optional<ReportFile>(options.report)),
      session_({.backend = options.backend, .wake = Window::wake}),
      program_(options.is_live ? std::make_unique<ProgramLink>(session_, Window::wake) : nullptr),
      saved_preferences_(begin(options, session_)),
      window_(options.size ? (*options.size)[0] : 1440, options.size ? (*options.size)[1] : 900,
              static_cast<float>(options.scale.value_or(session_.state.preferences.scale)), true),
      toolkit_(window_),
      screen_(session_.engine.scheduler(), session_.engine.backends().cpu()),
      frames_owed_(frames_after_an_event) {
  glfwSetWindowUserPointer(window_.handle(), &session_);
  glfwSetDropCallback(window_.handle(), on_drop);
  ui::set_reporting(!options.report.empty());
  if (program_) program_->tell_started();
}

void Application::update_session() {
  Engine& engine = session_.engine;
  playback_.advance(engine, session_.state.playing,
                    screen_.views().is_current() && !screen_.views().is_loading());
  if (program_) program_->update(screen_.views().is_current());
  for (const std::exception_ptr& failure : session_.update()) {
    if (!options_.screenshot.empty()) std::rethrow_exception(failure);
    session_.state.tell(text_of(failure), true);
    if (program_) {
      program_->tell_problem(text_of(failure));
    } else {
      print_error(fmt::format("voxscope: {}\n", text_of(failure)));
    }
  }
  if (!options_.screenshot.empty() && engine.loader().question())
    std::rethrow_exception(engine.loader().question()->error);
  if (engine.shown().layers.empty()) return;
  const CaptureBrowser* browser = session_.state.browsed_capture();
  const std::string title =
      (browser != nullptr ? Path(browser->path()).filename().string()
                          : engine.shown().reference(engine.scene()).volume().name) +
      " – voxscope";
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_.handle(), title.c_str());
}

void Application::keep_preferences() {
  if (!saved_preferences_ || *saved_preferences_ == session_.state.preferences) return;
  try {
    const StoredPreferences stored =
        update_preferences(*saved_preferences_, session_.state.preferences);
    if (!stored.notice.empty()) session_.state.tell(stored.notice);
    session_.state.preferences.recent = stored.values.recent;
    saved_preferences_ = session_.state.preferences;
  } catch (const std::runtime_error& error) {
    print_notice("the preferences are not saved", error.what());
    session_.state.tell(fmt::format("The preferences are not saved: {}", error.what()));
    saved_preferences_.reset();
    frames_owed_ = frames_after_an_event;
  }
}

void Application::draw_frame() {
  Engine& engine = session_.engine;
  UiState& state = session_.state;
  engine.backends().expect_work();
  const bool was_busy = session_.is_busy() || screen_.is_busy();
  const Scene before = engine.scene();
  update_session();

  if (!options_.screenshot.empty() || saving_.wants_frame() || is_screenshot_due())
    window_.keep_frame();
  const double scale = options_.scale.value_or(state.preferences.scale);
  toolkit_.begin_frame(scale > 0 ? std::max(static_cast<float>(scale), 0.5F)
                                 : window_.desktop_scale());
  const PanelContext context{engine.scene(), state, engine.shown(), screen_.views().readings(),
                             session_.commands};
  if (const auto& question = engine.loader().question()) screen_.dialogs().ask(context, *question);
  const std::optional<Dialogs::SaveRequest> request = screen_.draw(context);
  if (ImGui::IsKeyPressed(ImGuiKey_F12, false)) ++marks_;
  state.is_editing = ImGui::IsAnyMouseDown() || ImGui::IsAnyItemActive();
  ui::Toolkit::end_frame();
  no_waiting_.end_round();
  ++frames_drawn_;

  if (request) saving_.add(*request, state);
  if (glfwWindowShouldClose(window_.handle()) != 0) state.quitting = true;
  glfwSetWindowShouldClose(window_.handle(), GLFW_FALSE);
  if (saving_.is_pending()) {
    // If a save fails on the way out, the window stays, so that the user can try again.
    if (!saving_.update(context, engine, screen_, window_)) state.quitting = false;
    if (!saving_.is_pending()) frames_owed_ = frames_after_an_event;
  }
  const bool work_ended = was_busy && !session_.is_busy() && !screen_.is_busy();
  const bool changed =
      (engine.scene() != before && is_comparable(before)) || !session_.commands.empty();
  // Playing brings frames of its own.
  const bool wants_more = (!state.playing && (work_ended || changed)) || state.reveal_frames > 0;
  frames_owed_ = std::max(frames_owed_ - 1, wants_more ? 2 : 0);
}

bool Application::is_screenshot_due() const { return program_ && program_->is_screenshot_due(); }

bool Application::is_settled() const {
  const Loader& loader = session_.engine.loader();
  return frames_owed_ == 0 && (loader.question() ? screen_.has_dialog() : loader.has_data()) &&
         !session_.is_busy() && !screen_.is_busy() && !no_waiting_.has_missed() &&
         !saving_.is_pending() && !(program_ && program_->is_busy()) &&
         !ui::Toolkit::has_queued_input();
}

void Application::wait_for_a_reason() {
  const unsigned inputs = ui::Toolkit::input_count();
  if (frames_owed_ > 0 || ui::Toolkit::has_queued_input() ||
      (is_screenshot_due() && is_settled())) {
    glfwPollEvents();
  } else if (!is_settled() || session_.state.playing || ImGui::IsKeyDown(ImGuiKey_PageUp) ||
             ImGui::IsKeyDown(ImGuiKey_PageDown)) {
    glfwWaitEventsTimeout(session_.state.playing
                              ? std::min(playback_.milliseconds_to_wait() / 1000, busy_seconds)
                              : busy_seconds);
  } else if (std::exchange(tooltip_is_due_, false)) {
    glfwWaitEventsTimeout(tooltip_seconds);
    frames_owed_ = frames_after_an_event;
  } else {
    glfwWaitEvents();
    frames_owed_ = frames_after_an_event;
  }
  if (ui::Toolkit::input_count() != inputs) {
    frames_owed_ = frames_after_an_event;
    tooltip_is_due_ = true;
  }
  while (glfwGetWindowAttrib(window_.handle(), GLFW_ICONIFIED) != 0 &&
         glfwWindowShouldClose(window_.handle()) == 0 && !saving_.is_pending() &&
         !(program_ && program_->waits_for_window()))
    glfwWaitEvents();
}

void Application::run() {
  while (true) {
    draw_frame();
    if (!options_.screenshot.empty() && is_settled()) {
      return write_file(options_.screenshot,
                        encode_png(picture_of(window_, {.size = ImGui::GetIO().DisplaySize})),
                        with_named_files(session_.engine.loader().input_files(), options_));
    }
    if (is_screenshot_due() && window_.is_frame_kept() && is_settled())
      program_->save_screenshots(picture_of(window_, {.size = ImGui::GetIO().DisplaySize}));
    window_.show_frame();
    keep_preferences();
    if (report_) report_->write(frames_drawn_, marks_, is_settled());
    if (UiState& state = session_.state; state.quitting && !saving_.is_pending()) {
      if (state.may_lose_measures || !session_.has_unsaved_measures()) return;
      state.quitting = false;
      state.wanted_dialog = Dialog::quit;
      frames_owed_ = frames_after_an_event;
    }
    wait_for_a_reason();
  }
}

int run_window(const Options& options) {
  if (options.is_live) close_stray_files();
  Application(options).run();
  return 0;
}

}  // namespace voxscope
