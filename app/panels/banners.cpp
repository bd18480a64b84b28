#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "volume/text.hpp"

namespace voxscope {
namespace {

using ui::px;

/// Text on the left and a button on the right. Returns whether that was clicked.
bool banner(const std::string& name, std::string_view content, ImU32 colour,
            const std::string& action) {
  const float button_at =
      ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(action.c_str()).x - px(2);
  ImGui::AlignTextToFramePadding();
  ImGui::PushTextWrapPos(button_at - px(8));
  ui::text(content, colour);
  ImGui::PopTextWrapPos();
  ui::name_item(name, content);
  ImGui::SameLine(button_at);
  return ui::button({name + ".close", ""}, action);
}

void draw_lesson(Context& context, const OpenLesson& open) {
  const Lesson& lesson = *open.lesson;
  const Lesson::State& state = lesson.states.at(open.state);
  const Facts live = facts_of(context.scene, context.workspace.volume());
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
  if (ui::button({"lesson.broken", "Show the mistake"}, "Broken", px(72), is_broken))
    chosen = "broken";
  ui::next_in_row();
  if (ui::button({"lesson.fixed", "Show it put right"}, "Fixed", px(72), !is_broken))
    chosen = "fixed";
  ImGui::SameLine();
  ui::paragraph(outcome, is_broken ? ui::warning : ui::good);
  ui::name_item("lesson.outcome", outcome);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  for (const std::string_view line : words(code, "\n")) {
    const ImU32 telling = is_broken ? ui::danger : ui::good;
    ui::code(line, other.find(line) == std::string::npos ? telling : ui::muted);
  }
  ImGui::PopStyleVar();

  if (chosen) context.show_lesson_state(*chosen);
  if (closes) context.lesson.reset();
}

}  // namespace

bool has_banners(const Context& context) {
  return context.lesson || context.workspace.is_loading_slowly() || !context.messages.empty() ||
         !context.preferences.lessons_offered;
}

void draw_banners(Context& context) {
  Workspace& workspace = context.workspace;
  if (context.lesson && workspace.has_volume()) draw_lesson(context, *context.lesson);
  if (workspace.is_loading_slowly()) {
    if (banner("loading", "Opening " + workspace.loading_source().path, ui::bright, "Cancel"))
      workspace.cancel_loading();
    ImGui::ProgressBar(static_cast<float>(workspace.loading_fraction()), {-FLT_MIN, px(4)}, "");
  }
  for (std::size_t i = 0; i < context.messages.size(); ++i) {
    const Message& message = context.messages[i];
    const std::string name = fmt::format("message.{}", i);
    const bool closes =
        banner(name, message.text, message.is_error ? ui::danger : ui::warning, "OK");
    if (!message.other_axes.empty() && ui::button({name + ".axes", "The View tab has every choice"},
                                                  "Read it as " + message.other_axes)) {
      workspace.rearrange(message.other_axes);
    }
    if (closes) context.messages.erase(context.messages.begin() + static_cast<std::ptrdiff_t>(i));
  }
  if (!context.preferences.lessons_offered && !context.lesson && context.messages.empty() &&
      banner("welcome",
             "Chasing a CUDA bug? The Lessons menu shows the classic ones. Press ? for the keys.",
             ui::muted, "Got it")) {
    context.preferences.lessons_offered = true;
  }
}

}  // namespace voxscope
