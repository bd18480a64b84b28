#include "app/application.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/scene/navigation.hpp"
#include "app/ui/controls.hpp"
#include "volume/process.hpp"

namespace voxscope {
namespace {

// Dear ImGui needs a few frames to lay out what an event changed.
constexpr int frames_after_an_event = 3;
constexpr double busy_seconds = 0.05;
constexpr double tooltip_seconds = 0.45;

/// Starts the first load, so that it runs while the window opens. Returns the preferences as they
/// are on disk.
std::optional<Preferences> begin(const Options& options, Context& context) {
  std::optional<Preferences> saved;
  context.attempt([&] {
    const StoredPreferences stored = update_preferences({}, {});
    context.preferences = saved.emplace(stored.values);
    if (!stored.notice.empty()) context.tell(stored.notice);
  });
  if (!options.screenshot.empty()) {
    context.preferences.lessons_offered = true;
    saved.reset();
  }
  if (!options.lesson.empty()) {
    context.start_lesson(lesson_named(options.lesson));
    options.apply_to(context.scene);
    return saved;
  }
  const Source source = options.source.value_or(Source{});
  const std::optional<Scene> from_file = scene_saved_in(source);
  Scene scene = from_file.value_or(scene_for(source));
  if (!from_file) scene.view.orientation = context.preferences.orientation;
  options.apply_to(scene);
  if (scene.comparison.mode != CompareMode::off) context.reveal("compare");
  context.workspace.open(scene, !from_file && !options.filter && !options.read_mode);
  return saved;
}

/// A NaN makes a scene unequal to itself, which must not keep the window drawing.
bool is_comparable(const Scene& scene) { return std::equal_to()(scene, scene); }

Context& context_of(GLFWwindow* window) {
  return *static_cast<Context*>(glfwGetWindowUserPointer(window));
}

void on_drop(GLFWwindow* window, int count, const char** paths) {
  // Several files of one folder are taken to be its slices.
  context_of(window).open({.path = count > 1 ? Path(paths[0]).parent_path() : Path(paths[0])});
}

}  // namespace

Application::Application(const Options& options)
    : options_(options),
      report_(options.report.empty() ? std::nullopt : std::optional<ReportFile>(options.report)),
      backends_(options.backend),
      workspace_(backends_),
      context_(workspace_),
      saved_preferences_(begin(options, context_)),
      window_(options.size ? (*options.size)[0] : 1440, options.size ? (*options.size)[1] : 900,
              static_cast<float>(options.scale.value_or(context_.preferences.scale)), true),
      toolkit_(window_),
      frames_owed_(frames_after_an_event) {
  glfwSetWindowUserPointer(window_.handle(), &context_);
  glfwSetDropCallback(window_.handle(), on_drop);
  ui::set_reporting(!options.report.empty());
}

void Application::notice_loads() {
  if (const auto failure = workspace_.take_failure()) {
    if (!options_.screenshot.empty()) std::rethrow_exception(failure->error);
    screen_.dialogs().handle(context_, *failure);
    if (!workspace_.has_volume() && context_.wanted_dialog == Dialog::none)
      print_error(fmt::format("voxscope: {}\n", context_.messages.back().text));
  }
  if (!workspace_.has_volume() && !workspace_.is_loading()) {
    // With nothing else to show, the first file's failure is told over a built-in volume.
    workspace_.open(scene_for({}));
    workspace_.finish_loading();
    loads_noticed_ = workspace_.loads();
  }
  if (std::exchange(loads_noticed_, workspace_.loads()) == workspace_.loads()) return;
  show_notices();
  glfwSetWindowTitle(window_.handle(), (workspace_.volume().name + " – voxscope").c_str());
  if (!workspace_.scene.source.is_file()) return;
  Source source = workspace_.scene.source;
  source.path = absolute(Path(source.path)).lexically_normal();
  context_.preferences.remember(source);
}

/// A reload does not bring back the notices that the user has dismissed.
void Application::show_notices() {
  const std::pair present(workspace_.scene.source.path, workspace_.notices());
  const bool are_new = std::exchange(notices_shown_, present) != present;
  std::erase_if(context_.messages, [&](const Message& message) {
    return message.is_notice ? are_new : loads_noticed_ > 1;
  });
  if (!are_new) return;
  const std::optional<AxesDoubt>& doubt = workspace_.loaded().axes_doubt;
  for (const std::string& notice : present.second) {
    const bool offers_axes = doubt && notice.starts_with(doubt->reason);
    context_.messages.push_back(
        {.text = notice, .is_notice = true, .other_axes = offers_axes ? doubt->other_roles : ""});
  }
}

void Application::play() {
  if (!context_.playing || !workspace_.has_volume()) return;
  Scene& scene = workspace_.scene;
  const Space space = workspace_.space();
  const Range range = space.index_range(scene.view.axis);
  const std::int64_t frames = workspace_.volume().layout.frames;
  // Through all of it in about six seconds, but never faster than the eye can follow.
  const double count = frames > 1 ? static_cast<double>(frames) : range.width() + 1;
  if (since_played_.milliseconds() < std::clamp(6000 / count, 25.0, 200.0)) return;
  since_played_ = {};
  if (frames > 1) {
    scene.frame = (scene.frame + 1) % frames;
    return;
  }
  const double next = space.shown_index(scene.view.axis) + (scene.view.between_slices ? 0.25 : 1);
  go_to_slice(scene, space, scene.view.axis, next > range.high ? range.low : next);
}

void Application::keep_preferences() {
  if (!saved_preferences_ || *saved_preferences_ == context_.preferences) return;
  try {
    const StoredPreferences stored = update_preferences(*saved_preferences_, context_.preferences);
    if (!stored.notice.empty()) context_.tell(stored.notice);
    context_.preferences.recent = stored.values.recent;
    saved_preferences_ = context_.preferences;
  } catch (const std::runtime_error& error) {
    print_notice("the preferences are not saved", error.what());
    context_.tell(fmt::format("The preferences are not saved: {}", error.what()));
    saved_preferences_.reset();
    frames_owed_ = frames_after_an_event;
  }
}

void Application::draw_frame() {
  play();
  const bool was_busy = workspace_.is_busy() || screen_.is_busy();
  const Scene before = workspace_.scene;
  workspace_.update();
  notice_loads();

  const double scale = options_.scale.value_or(context_.preferences.scale);
  toolkit_.begin_frame(scale > 0 ? std::max(static_cast<float>(scale), 0.5F)
                                 : window_.desktop_scale());
  const std::optional<Dialogs::SaveRequest> request = screen_.draw(context_);
  if (ImGui::IsKeyPressed(ImGuiKey_F12, false)) ++marks_;
  ui::Toolkit::end_frame();
  ++frames_drawn_;

  if (request) saving_.add(*request, context_);
  if (glfwWindowShouldClose(window_.handle()) != 0) context_.quitting = true;
  glfwSetWindowShouldClose(window_.handle(), GLFW_FALSE);
  if (saving_.is_pending()) {
    // If a save fails on the way out, the window stays, so that the user can try again.
    if (!saving_.update(context_, screen_, window_)) context_.quitting = false;
    if (!saving_.is_pending()) frames_owed_ = frames_after_an_event;
  }
  const bool work_ended = was_busy && !workspace_.is_busy() && !screen_.is_busy();

  const bool changed = workspace_.scene != before && is_comparable(before);
  frames_owed_ =
      std::max(frames_owed_ - 1, work_ended || changed || context_.reveal_frames > 0 ? 2 : 0);
}

bool Application::is_settled() const {
  return frames_owed_ == 0 && workspace_.has_volume() && !workspace_.is_busy() &&
         !screen_.is_busy() && !saving_.is_pending() && !ui::Toolkit::has_queued_input();
}

void Application::wait_for_a_reason() {
  const unsigned inputs = ui::Toolkit::input_count();
  if (frames_owed_ > 0 || ui::Toolkit::has_queued_input()) {
    glfwPollEvents();
  } else if (!is_settled() || context_.playing || ImGui::IsKeyDown(ImGuiKey_PageUp) ||
             ImGui::IsKeyDown(ImGuiKey_PageDown)) {
    glfwWaitEventsTimeout(context_.playing ? 0.01 : busy_seconds);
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
         glfwWindowShouldClose(window_.handle()) == 0 && !saving_.is_pending())
    glfwWaitEvents();
}

void Application::run() {
  while (true) {
    draw_frame();
    if (!options_.screenshot.empty() && is_settled()) {
      return write_file(options_.screenshot,
                        encode_png(picture_of(window_, {.size = ImGui::GetIO().DisplaySize})),
                        workspace_.input_files());
    }
    glfwSwapBuffers(window_.handle());
    keep_preferences();
    if (report_) report_->write(frames_drawn_, marks_, is_settled());
    if (context_.quitting && !saving_.is_pending()) return;
    wait_for_a_reason();
  }
}

int run_window(const Options& options) {
  Application(options).run();
  return 0;
}

}  // namespace voxscope
