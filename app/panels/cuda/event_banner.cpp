// Over the views: the chosen event of a capture, and what can be seen of it.
#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "capture/reading/describe.hpp"
#include "replay/saved_launch.hpp"

namespace voxscope {
namespace {

using ui::px;
using Consent = CaptureBrowser::Consent;
using Phase = CaptureBrowser::Phase;

/// Stays on the row if a button with this title fits there.
void continue_row(const std::string& title) {
  ui::next_in_row();
  if (ImGui::GetContentRegionAvail().x < ImGui::CalcTextSize(title.c_str()).x + px(20))
    ImGui::NewLine();
}

void draw_call(const capture::Capture& capture, std::size_t index) {
  const capture::Event& event = capture.events[index];
  const std::string title = fmt::format("{}  {}", index, title_of(capture, event));
  {
    const ui::Font font(ui::Face::heading);
    ui::text(title, ui::accent);
  }
  const auto* launch = event.as<capture::KernelLaunch>();
  ui::describe({"capture.title",
                fmt::format("{}\nProcess {}, thread {}, stream {:#x}",
                            launch != nullptr ? capture.kernel(launch->kernel).name : event.call,
                            event.process, event.thread, event.stream)},
               title);
  ImGui::SameLine();
  std::string summary = summary_of(capture, event);
  if (const auto& failure = event.failure()) summary += "  " + failure->name;
  if (event.is_graph_node) summary += "  in a graph";
  ui::paragraph(summary, ui::bright);
  ui::name_item("capture.call", summary);
  if (const capture::Site& site = capture.site(event.site); !site.file.empty()) {
    const std::string line = fmt::format("{}  {}", place_of(capture, event), site.text);
    ui::code(line, ui::muted);
    ui::describe({"capture.source", site.file}, line);
  }
}

void draw_findings(const PanelContext& context, const CaptureBrowser& browser) {
  const capture::Report& report = browser.report();
  for (std::size_t i = 0; i < report.findings.size(); ++i) {
    const capture::Finding& finding = report.findings[i];
    if (finding.event != browser.event() || browser.finding().value_or(i) != i) continue;
    const std::string text =
        finding.text +
        (finding.count > 1 ? fmt::format(" It happened {} times.", finding.count) : "");
    ui::paragraph(text, colour_of(finding.level));
    ui::name_item("capture.finding", text);
    if (finding.lesson.empty() || !browser.finding()) continue;
    const Lesson& lesson = lesson_named(finding.lesson);
    ImGui::PushID(static_cast<int>(i));
    if (ImGui::TextLink(("Lesson: " + lesson.title).c_str()))
      context.ask(command::StartLesson{&lesson});
    ui::describe({"capture.lesson", "Closing the lesson comes back here"}, lesson.name);
    ImGui::PopID();
  }
  if (report.remarks.contains(browser.event())) {
    ui::paragraph(report.remarks.at(browser.event()));
    ui::name_item("capture.remark", report.remarks.at(browser.event()));
  }
}

void draw_other_run(CaptureBrowser& browser) {
  if (!browser.other_run()) return;
  const auto& [path, other, diff] = *browser.other_run();
  const std::string text =
      fmt::format("A is this run, and B is {}. {}", Path(path).filename().string(), diff.verdict());
  const bool is_elsewhere =
      diff.first && diff.first->events.a.value_or(browser.event()) != browser.event();
  ui::paragraph(text, diff.first && !is_elsewhere ? ui::warning : ui::muted);
  ui::name_item("capture.parting", text);
  ImGui::BeginDisabled(!browser.has(Phase::other_run));
  if (ui::button({"capture.other_run",
                  "This result less the other run's. The Compare tab also flips and splits them."},
                 "Against B", 0, browser.phase() == Phase::other_run))
    browser.choose_phase(Phase::other_run);
  ImGui::EndDisabled();
  if (!is_elsewhere) return;
  ui::next_in_row();
  if (ui::button({"capture.go_to_parting", ""}, "Go to where they part")) browser.choose_parting();
}

/// A capture may come from anywhere, so its code runs only once the user has agreed.
void draw_consent(CaptureBrowser& browser) {
  if (browser.consent != Consent::asking) return;
  ui::paragraph(
      "A replay runs this capture's code on your GPU. Do that only if you trust where it came "
      "from.",
      ui::warning);
  if (ui::button({"replay.agree", ""}, "Run its code", 0, true)) {
    browser.consent = Consent::given;
    browser.is_replay_wanted = true;
  }
  ui::next_in_row();
  if (ui::button({"replay.decline", ""}, "Cancel")) browser.consent = Consent::declined;
}

void draw_replay_button(CaptureBrowser& browser) {
  const std::string why_not = replay::why_not_replayable(browser.capture(), browser.event());
  ImGui::BeginDisabled(!why_not.empty());
  if (ui::button(
          {"capture.replay",
           why_not.empty()
               ? "Run this launch again, with another sampler, grid, block, argument or source"
               : fmt::format("It cannot be replayed: {}.", why_not)},
          browser.may_run_code() ? "Replay" : "Replay…", 0, browser.phase() == Phase::replay)) {
    if (browser.may_run_code()) {
      browser.is_replay_wanted = true;
    } else {
      browser.consent = Consent::asking;
    }
    if (browser.has(Phase::replay)) browser.choose_phase(Phase::replay);
  }
  ImGui::EndDisabled();
}

void draw_items(CaptureBrowser& browser) {
  const std::vector<capture::Item>& items = browser.items();
  std::optional<std::size_t> clicked;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string title = items[i].name + (items[i].is_certain ? "" : "?");
    if (i > 0) continue_row(title);
    const char* doubt =
        "The kernel may not use it: a size can look like a texture's handle, and a stored pointer "
        "may not be followed.";
    if (ui::button({fmt::format("capture.item.{}", i), items[i].is_certain ? "Show it" : doubt},
                   title, 0, &items[i] == browser.item()))
      clicked = i;
  }
  if (clicked) browser.choose_item(*clicked);
  const bool is_launch =
      browser.capture().events[browser.event()].as<capture::KernelLaunch>() != nullptr;
  if (!browser.has(Phase::before) && !browser.has(Phase::after)) return;
  const bool has_phases = browser.item()->use.before != browser.item()->use.after ||
                          browser.has(Phase::replay) || browser.has(Phase::other_run);
  if (!has_phases && !is_launch) return;
  continue_row(has_phases ? "Before After Difference Replay… and more room" : "Replay…");
  ImGui::SetCursorPosX(
      std::max(ImGui::GetCursorPosX(),
               ImGui::GetWindowWidth() - px((has_phases ? 214.0F : 0) + (is_launch ? 90.0F : 12))));
  if (!has_phases) return draw_replay_button(browser);
  for (const auto& [phase, title] : {std::pair(Phase::before, "Before"),
                                     {Phase::after, "After"},
                                     {Phase::difference, "Difference"}}) {
    if (phase != Phase::before) ui::next_in_row();
    ImGui::BeginDisabled(!browser.has(phase));
    if (ui::button(
            {fmt::format("capture.{}", name_of(phase)),
             phase == Phase::difference ? "What the event added to each value"
                                        : fmt::format("As it was {} the event", name_of(phase))},
            title, 0, browser.phase() == phase))
      browser.choose_phase(phase);
    ImGui::EndDisabled();
  }
  if (!is_launch) return;
  ui::next_in_row();
  draw_replay_button(browser);
}

void draw_shape(const PanelContext& context, const CaptureBrowser& browser,
                const ShownLayer& layer) {
  if (browser.item()->use.texture != 0) return;
  const bool is_corrected = layer.data->recipe.reinterpretation.has_value();
  const std::string text = fmt::format(
      "{}{}{}.",
      layer.data->unwritten && !layer.volume().write_counts ? "Hatched: never written. " : "",
      describe(layer.volume().layout),
      is_corrected ? ", as you set it" : layer.volume().layout_origin);
  ui::text(text, ui::muted);
  ui::name_item("capture.shape", text);
  continue_row("Correct it");
  if (ImGui::TextLink("Correct it")) {
    context.state.reveal("layout");
    context.state.shows_controls = true;
  }
  ui::describe(
      {"capture.correct", "The Memory tab reads the same bytes with another size, type or pitch"});
}

void draw_fetches(const PanelContext& context, CaptureBrowser& browser, const ShownLayer& layer) {
  const std::vector<capture::TracedFetch>& fetches = browser.fetches();
  if (fetches.empty()) return;
  for (const bool is_next : {false, true}) {
    if (ui::button({is_next ? "capture.fetch.next" : "capture.fetch.previous",
                    "Explain another of the traced fetches in the probe"},
                   is_next ? ">" : "<", px(26))) {
      const std::size_t from = browser.fetch().value_or(is_next ? fetches.size() - 1 : 0);
      browser.choose_fetch((from + (is_next ? 1 : fetches.size() - 1)) % fetches.size(),
                           context.scene, layer);
      context.state.reveal("sampler");
    }
    ui::next_in_row();
  }
  ImGui::SameLine();
  const std::string text =
      browser.fetch()
          ? "In the program, " + fetch_text(fetches[*browser.fetch()],
                                            browser.capture().texture(browser.item()->use.texture))
          : fmt::format("Traced fetches: {}. Click a dot to explain one.", fetches.size());
  ui::paragraph(text, browser.fetch() ? ui::bright : ui::muted);
  ui::name_item("capture.fetch", text);
}

}  // namespace

void draw_event_banner(const PanelContext& context, CaptureBrowser& browser) {
  if (browser.capture().events.empty()) return;
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(4));
  draw_call(browser.capture(), browser.event());
  draw_findings(context, browser);
  draw_items(browser);
  draw_other_run(browser);
  draw_consent(browser);
  if (const auto index = context.has_volume() ? browser.layer_in(context.scene) : std::nullopt) {
    draw_shape(context, browser, context.shown.layers[*index]);
    draw_fetches(context, browser, context.shown.layers[*index]);
  }
  ImGui::PopStyleVar();
}

std::string why_nothing_is_shown(const CaptureBrowser& browser) {
  if (browser.capture().events.empty()) return "";
  const capture::Item* item = browser.item();
  if (item == nullptr) return "This event has no saved memory to show.";
  if (browser.has(browser.phase())) return "";
  const capture::Capture& capture = browser.capture();
  if (capture.end_of(item->use.memory).value_or(item->event) < item->event)
    return fmt::format("The memory of {} was gone by then.", item->name);
  if (capture.events[item->event].is_in_graph)
    return "It was put into a graph, and did not run here.";
  return fmt::format("The capture did not save {} at this event.", item->name);
}

}  // namespace voxscope
