#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"

namespace voxscope {
namespace {

using ui::px;

/// Text on the left and a button on the right. Returns whether that was clicked.
bool banner(const std::string& name, std::string_view content, ImU32 colour,
            const std::string& action, const std::string& tooltip = "") {
  const float button_at =
      ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(action.c_str()).x - px(2);
  ImGui::AlignTextToFramePadding();
  ImGui::PushTextWrapPos(button_at - px(8));
  ui::text(content, colour);
  ImGui::PopTextWrapPos();
  ui::name_item(name, content);
  ImGui::SameLine(button_at);
  return ui::button({name + ".close", tooltip}, action);
}

void draw_lesson(const PanelContext& context, const LessonMode& open) {
  const Lesson& lesson = *open.lesson;
  const Lesson::State& state = lesson.states.at(open.state);
  const ShownLayer& layer = context.chosen();
  // The texels of a layer that the user has added may not be there.
  const Facts live = layer.is_in_chunks() ? open.text.facts(open.state)
                                          : facts_of(context.scene, layer.volume(), layer.texture);
  bool closes = false;
  {
    const ui::Font font(ui::Face::heading);
    closes = banner("lesson.title", lesson.title, ui::accent, "Close");
  }
  const std::string symptom = open.text.fill(lesson.symptom, live);
  ui::paragraph(symptom, ui::bright);
  ui::name_item("lesson.symptom", symptom);

  // The lines that the other state lacks are the ones that matter.
  const bool is_broken = open.state == "broken";
  const std::string other_state = is_broken ? "fixed" : "broken";
  const std::string other =
      open.text.fill(lesson.states.at(other_state).code, open.text.facts(other_state));
  const std::string code = open.text.fill(state.code, open.text.facts(open.state));
  const std::string outcome = open.text.fill(state.outcome, live);
  std::optional<std::string> chosen;
  // A lesson that names its states shows two ways that are both right.
  const bool has_mistake = state.title.empty();
  for (const auto& [name, title, tooltip] : {std::tuple("broken", "Broken", "Show the mistake"),
                                             {"fixed", "Fixed", "Show it put right"}}) {
    if (ui::button({fmt::format("lesson.{}", name), has_mistake ? tooltip : ""},
                   has_mistake ? title : lesson.states.at(name).title, has_mistake ? px(72) : 0,
                   open.state == name))
      chosen = name;
    ui::next_in_row();
  }
  if (const Lesson* next = &lesson + 1; next != std::to_address(lessons().end())) {
    if (ui::button({"lesson.next", next->title}, "Next lesson"))
      context.ask(command::StartLesson{next});
    ui::next_in_row();
  }
  ImGui::SameLine();
  ui::paragraph(outcome, is_broken && has_mistake ? ui::warning : ui::good);
  ui::name_item("lesson.outcome", outcome);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  for (const std::string_view line : words(code, "\n")) {
    const ImU32 telling = is_broken && has_mistake ? ui::danger : ui::good;
    ui::code(line, other.find(line) == std::string::npos ? telling : ui::muted);
  }
  ImGui::PopStyleVar();

  if (chosen) context.ask(command::ShowLessonState{*chosen});
  if (closes) context.ask(command::CloseLesson{});
}

bool is_about_the_file(const Notice& notice) {
  return notice.code == Code::changed_on_disk || notice.code == Code::unreadable_chunks;
}

void offer_bad_steps(const PanelContext& context, const std::string& name, std::size_t layer) {
  const SeriesPtr& series = context.shown.layers[layer].timeline.series;
  const Timeline& timeline = context.shown.timeline;
  const BadStep& bad = series->first_bad.value();
  const std::optional<double> present = timeline.instant(context.scene.frame).step;
  if (bad.last_good) {
    if (ui::button({name + ".good", "It is kept however long the run goes on"}, "Step before", 0,
                   present == bad.last_good->number))
      context.scene.frame = timeline.frame_of_step(bad.last_good->number);
    ui::next_in_row();
  }
  if (!ui::button({name + ".bad", "And to the first voxel that was finite before it"},
                  "Go to that step", 0, present == bad.step.number))
    return;
  context.scene.chosen = layer;
  context.ask(command::GoTo{Landmark::first_bad_update});
}

void draw_offer(const PanelContext& context, const std::string& name, const Notice& notice) {
  const std::optional<AxesDoubt>& doubt =
      context.shown.layers[*notice.layer].data->loaded.axes_doubt;
  if (notice.code == Code::axes_in_doubt && doubt && !doubt->other_roles.empty()) {
    const std::string& roles = doubt->other_roles;
    if (ui::button({name + ".axes", "The View tab has every choice"}, "Read it as " + roles))
      ask_for_axes(context, *notice.layer, roles);
  }
  if (notice.code == Code::placement &&
      ui::button({name + ".align", "Lay it voxel on voxel. The Layer tab has other ways."},
                 "Align by index")) {
    const Source source = context.scene.layers[*notice.layer].source;
    for (Layer& layer : context.scene.layers) {
      if (layer.source == source) layer.placement.alignment = Alignment::index;
    }
  }
  if (notice.code == Code::not_finite) offer_bad_steps(context, name, *notice.layer);
  if (is_about_the_file(notice) &&
      ui::button({name + ".reload", "F5. The File menu can do it at every change."}, "Reload"))
    context.ask(command::Reload{});
}

bool is_inviting(const PanelContext& context) {
  return context.state.is_inviting && !context.session.lesson();
}

/// Of a capture that is being read, or a case that is taking a while.
std::string path_being_opened(const Mode& mode) {
  return mode.pending.opening_capture.is_pending() ? mode.pending.capture_path
                                                   : mode.cases.slow_case();
}

bool is_searching(const Mode& mode) {
  return mode.pending.going_to.job.is_pending() && mode.pending.since_going.milliseconds() > 300;
}

bool offers_lessons(const PanelContext& context) {
  const UiState& state = context.state;
  return !state.preferences.lessons_offered && state.workspace == Workspace::cuda &&
         !context.session.lesson() && !context.capture && !state.is_inviting &&
         context.has_volume() && !context.session.mode().pending.opening_capture.is_pending();
}

void draw_invitation(UiState& state) {
  const float width = (ImGui::GetContentRegionAvail().x - px(76)) / 3;
  if (ui::button(
          {"welcome.open", "A scan, a simulation's output or any array (Ctrl+O). Or drop it here."},
          "Open a file…", width, true))
    state.wanted_dialog = Dialog::open;
  ImGui::SameLine();
  if (ui::button({"welcome.capture", "See the textures, buffers and launches of your CUDA program"},
                 "Capture a program…", width, true))
    state.wanted_dialog = Dialog::how_to_capture;
  ImGui::SameLine();
  if (ui::button({"welcome.lesson", "The classic mistakes with textures and launches"},
                 "Take a lesson", width, true))
    state.wants_lessons_menu = true;
  ImGui::SameLine();
  if (!ui::button({"welcome.close", "Or play with this volume. Press ? for the keys."}, "Close",
                  -1))
    return;
  state.is_inviting = false;
  state.preferences.lessons_offered = true;
}

void draw_progress(double fraction) {
  ImGui::ProgressBar(static_cast<float>(fraction), {-FLT_MIN, px(4)}, "");
}

bool is_confirmation(const Diagnostic& message) {
  return message.code == Code::saved || message.code == Code::copied;
}

/// All that has not been dismissed.
std::vector<Notice> notices_of(const PanelContext& context) {
  std::vector<Notice> notices = context.shown.notices;
  if (context.capture != nullptr) {
    for (const Diagnostic& notice : context.capture->report().notices) notices.push_back({notice});
  }
  std::erase_if(notices, [&](const Notice& it) { return context.state.log.is_dismissed(it); });
  for (const Diagnostic& message : context.state.log.messages()) {
    if (!is_confirmation(message)) notices.push_back({message});
  }
  return notices;
}

void draw_notice(const PanelContext& context, const std::string& name, const Notice& notice) {
  // The menu bar names that volume.
  const bool is_about_reference =
      notice.layer && !is_about_the_file(notice) && notice.code != Code::not_finite &&
      notice.source == context.shown.reference(context.scene).volume().name;
  if (banner(name, is_about_reference ? notice.text : notice.full_text(), colour_of(notice.level),
             "OK", "You can read it again under Help (Ctrl+M)"))
    context.state.log.dismiss(notice);
  if (notice.layer) draw_offer(context, name, notice);
}

}  // namespace

bool draw_confirmation(const PanelContext& context, float left, float right) {
  MessageLog& log = context.state.log;
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
    for (const Code code : {Code::saved, Code::copied}) log.withdraw(code);
  }
  const auto last = std::find_if(log.messages().rbegin(), log.messages().rend(), is_confirmation);
  if (last == log.messages().rend()) return false;
  ImGui::SameLine(std::max(left, right - ImGui::CalcTextSize(last->text.c_str()).x));
  ui::text(last->text, ui::good);
  ui::describe({fmt::format("message.{}", notices_of(context).size()), last->text}, last->text);
  return true;
}

bool has_banners(const PanelContext& context) {
  return context.session.lesson() || context.capture || context.replay || context.shown.loading ||
         !path_being_opened(context.session.mode()).empty() || !notices_of(context).empty() ||
         offers_lessons(context) || is_inviting(context) || context.state.writing_figure ||
         is_searching(context.session.mode());
}

void draw_banners(const PanelContext& context) {
  UiState& state = context.state;
  if (context.session.lesson() && context.has_volume())
    draw_lesson(context, *context.session.lesson());
  if (context.capture != nullptr) draw_event_banner(context, *context.capture);
  if (context.replay != nullptr && (context.capture == nullptr || context.capture->may_run_code()))
    draw_replay_banner(context, *context.replay);
  if (is_inviting(context)) draw_invitation(state);
  if (const std::string path = path_being_opened(context.session.mode());
      !path.empty() && banner("loading", "Opening " + path, ui::bright, "Cancel"))
    context.ask(command::CancelLoading{});
  if (is_searching(context.session.mode()) &&
      banner("searching", "Searching…", ui::bright, "Cancel"))
    context.ask(command::CancelLoading{});
  if (auto& writing = state.writing_figure) {
    writing->is_cancelled |= banner("writing", "Making " + writing->path, ui::bright, "Cancel");
    draw_progress(writing->fraction);
  }
  if (const auto& loading = context.shown.loading) {
    if (banner("loading", "Opening " + loading->path, ui::bright, "Cancel"))
      context.ask(command::CancelLoading{});
    draw_progress(loading->fraction);
  }
  int count = 0;
  for (const Notice& notice : notices_of(context))
    draw_notice(context, fmt::format("message.{}", count++), notice);
  if (offers_lessons(context) && count == 0 &&
      banner("welcome",
             "Chasing a CUDA bug? The Lessons menu shows the classic ones. Press ? for the keys.",
             ui::muted, "Got it")) {
    state.preferences.lessons_offered = true;
  }
}

}  // namespace voxscope
