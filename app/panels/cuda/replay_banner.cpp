// Over the views: how a replay went, and what to do with it.
#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "capture/reading/describe.hpp"
#include "scene/comparison.hpp"

namespace voxscope {
namespace {

constexpr std::size_t most_error_lines = 12;

void draw_problem(const PanelContext& context, const std::string& problem) {
  const bool is_from_compiler = problem.find('\n') != std::string::npos;
  ui::paragraph(
      fmt::format("No result: {}.{}", is_from_compiler ? "the source has errors" : problem,
                  context.session.replayed_layer() ? " The views show the last one." : ""),
      ui::danger);
  ui::name_item("replay.problem", problem);
  std::string_view lines = problem;
  for (std::size_t count = 0; is_from_compiler && count < most_error_lines && !lines.empty();
       ++count) {
    const std::string_view line = take_word(lines, "\n");
    ui::code(line, line.find("error") == std::string_view::npos ? ui::muted : ui::danger);
  }
}

void draw_state(const LiveReplay& replay, const ReplayResult& result) {
  const bool is_edited = !result.fix.empty() || !replay.edits.source.empty();
  std::string text = is_edited ? "Replayed with your edits."
                               : "Replayed: every output equals the recorded one, bit for bit.";
  if (!result.why_unfaithful.empty())
    text = (is_edited ? "Replayed with your edits. With none: " : "Replayed. ") +
           result.why_unfaithful;
  if (!replay.subject().capture)
    text = fmt::format("The output of {}, which runs again at each save.",
                       replay.edits.source.filename().string());
  ui::paragraph(text, result.why_unfaithful.empty() ? ui::good : ui::warning);
  ui::name_item("replay.state", text);
  if (!replay.edits.shows_writes) return;
  const std::string key =
      "Hatched: not written. Amber: written more than once." +
      (result.stray_count == 0
           ? ""
           : fmt::format(
                 " Red: {} out of bounds.",
                 result.stray_count == 1 ? "1 access" : counted(result.stray_count) + " accesses"));
  ui::paragraph(key);
  ui::name_item("replay.key", key);
}

void draw_comparisons(const PanelContext& context) {
  if (context.session.replayed_layer() != 0 || context.scene.layers.size() != 2) return;
  for (const auto& [mode, title, tooltip] :
       {std::tuple(CompareMode::off, "Alone", "The replay's result"),
        {CompareMode::split, "Beside",
         "The replay on the left, and the recorded result on the right"},
        {CompareMode::difference, "Against", "The replay less the recorded result"}}) {
    if (ui::button({fmt::format("replay.{}", name_of(mode)), tooltip}, title, 0,
                   compare_mode(context.scene) == mode))
      context.ask(
          command::EditLayers{[wanted = mode](Scene& scene) { set_compare_mode(scene, wanted); }});
    ui::next_in_row();
  }
  ImGui::SameLine(0, ui::px(16));
}

}  // namespace

void draw_replay_banner(const PanelContext& context, LiveReplay& replay) {
  if (!replay.is_started()) return;
  const std::optional<ReplayResult>& result = replay.result();
  if (!result || replay.is_slow()) {
    ui::paragraph("Replaying…");
    ui::name_item("replay.state", "Replaying…");
  } else if (!result->problem.empty()) {
    draw_problem(context, result->problem);
  } else {
    draw_state(replay, *result);
  }
  if (!result || !replay.subject().capture) return;
  draw_comparisons(context);
  ImGui::BeginDisabled(result->fix.empty());
  if (ui::button({"replay.copy", result->fix.empty()
                                     ? "The lines to change in your program, once there is an edit"
                                     : result->fix},
                 "Copy the fix")) {
    ImGui::SetClipboardText(result->fix.c_str());
    context.state.log.tell(a_note(Code::copied, "The fix is on the clipboard."));
  }
  ui::name_item("replay.fix", result->fix);
  ImGui::EndDisabled();
  ui::next_in_row();
  ImGui::BeginDisabled(replay.edits == replay.recorded());
  if (ui::button({"replay.reset", "Back to the launch as the program made it"}, "Reset"))
    replay.edits = replay.recorded();
  ImGui::EndDisabled();
}

}  // namespace voxscope
