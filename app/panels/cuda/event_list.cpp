// A capture's findings, and then its events.
#include <fmt/ranges.h>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "capture/reading/describe.hpp"

namespace voxscope {
namespace {

using ui::px;

/// A list of up to this many events shares the panel with the controls.
constexpr std::size_t most_events_beside_controls = 32;
constexpr float share_beside_controls = 0.3F;

struct Row {
  std::string name;
  std::string margin;  ///< An event's number. A finding has a dot there.
  std::string title;
  std::string rest;
  ImU32 colour = ui::bright;
  bool is_chosen = false;
};

float row_height() { return ImGui::GetTextLineHeight() + px(4); }

/// Returns whether it was clicked.
bool draw_row(const Row& row, float margin) {
  const ImVec2 low = ImGui::GetCursorScreenPos();
  const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), row_height());
  const bool clicked = ImGui::InvisibleButton(row.name.c_str(), size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (row.is_chosen || ImGui::IsItemHovered())
    list.AddRectFilled(low, low + size, row.is_chosen ? ui::faded(ui::accent, 0.25F) : ui::well,
                       px(3));
  ui::describe({row.name, row.title + " " + row.rest}, row.title + " " + row.rest);
  if (row.is_chosen) ui::name_area("capture.chosen", low, low + size, row.name);
  list.PushClipRect(low, low + size - ImVec2(px(3), 0), true);
  if (row.margin.empty())
    list.AddCircleFilled(low + ImVec2(margin - px(11), size.y / 2), px(3.5F), row.colour);
  ImVec2 at = low + ImVec2(margin - px(7) - ImGui::CalcTextSize(row.margin.c_str()).x, px(2));
  list.AddText(at, ui::muted, row.margin.c_str());
  at.x = low.x + margin;
  list.AddText(at, row.colour, row.title.c_str());
  at.x += ImGui::CalcTextSize(row.title.c_str()).x + px(7);
  list.AddText(at, ui::muted, row.rest.c_str());
  list.PopClipRect();
  return clicked;
}

Row finding_row(const CaptureBrowser& browser, std::size_t index) {
  const capture::Finding& finding = browser.report().findings[index];
  return {.name = fmt::format("capture.finding.{}", index),
          .title = std::string(name_of(finding.kind)),
          .rest = fmt::format("at {}, {}", finding.event,
                              title_of(browser.capture(), browser.capture().events[finding.event])),
          .colour = colour_of(finding.level),
          .is_chosen = browser.finding() == index};
}

Row event_row(const CaptureBrowser& browser, std::size_t index) {
  const capture::Event& event = browser.capture().events[index];
  const bool is_launch = event.as<capture::KernelLaunch>() != nullptr;
  return {.name = fmt::format("capture.event.{}", index),
          .margin = std::to_string(index),
          .title = title_of(browser.capture(), event),
          .rest = summary_of(browser.capture(), event),
          .colour = event.failure() ? ui::danger : (is_launch ? ui::accent : ui::bright),
          .is_chosen = !browser.finding() && browser.event() == index};
}

Row loop_row(const CaptureBrowser& browser, const EventRows::Row& row) {
  const EventRows::Loop& loop = browser.list.loop(row);
  const auto steps = static_cast<std::int64_t>(row.steps);
  const std::size_t first = row.entry - browser.report().findings.size();
  const std::string range =
      fmt::format("{} to {}", first, first + row.steps * loop.repeat.length - 1);
  if (row.kind == EventRows::Row::Kind::folded)
    return {.name = fmt::format("capture.folded.{}", first),
            .margin = "…",
            .title = capture::amount(steps, "more step"),
            .rest = range,
            .colour = ui::muted};
  return {
      .name = fmt::format("capture.repeat.{}", first),
      .margin = loop.is_open ? "−" : "+",
      .title = fmt::format("{} of {}", capture::amount(steps, "step"),
                           capture::amount(static_cast<std::int64_t>(loop.repeat.length), "event")),
      .rest = range};
}

Row row_for(const CaptureBrowser& browser, const EventRows::Row& row) {
  const std::size_t findings = browser.report().findings.size();
  if (row.kind != EventRows::Row::Kind::entry) return loop_row(browser, row);
  return row.entry < findings ? finding_row(browser, row.entry)
                              : event_row(browser, row.entry - findings);
}

/// Brings the chosen row into view when the choice or the search has changed.
void follow_choice(const CaptureBrowser& browser, bool has_searched) {
  int& followed = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("followed"), -1);
  const std::size_t entry = browser.entry();
  if (std::cmp_equal(std::exchange(followed, static_cast<int>(entry)), entry) && !has_searched &&
      !ImGui::IsWindowAppearing())
    return;
  const float top = static_cast<float>(browser.list.row_of(entry).value_or(0)) * row_height();
  ImGui::SetScrollY(
      std::min(std::max(ImGui::GetScrollY(), top + row_height() - ImGui::GetWindowHeight()), top));
}

/// Returns whether it has changed.
bool draw_search(EventRows& list) {
  std::string text = list.searched();
  ImGui::SetNextItemWidth(-FLT_MIN);
  ui::text_field({"capture.search", "The keys , and . then go from one match to the next"},
                 "Search for a kernel, a line or a finding", text,
                 ImGuiInputTextFlags_EscapeClearsAll);
  if (text == list.searched()) return false;
  list.search(text);
  return true;
}

void draw_rows(CaptureBrowser& browser) {
  const std::vector<EventRows::Row>& rows = browser.list.rows();
  const float margin = std::max(
      ImGui::CalcTextSize(std::to_string(browser.capture().events.size()).c_str()).x + px(12),
      px(22));
  std::optional<EventRows::Row> clicked;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(rows.size()), row_height());
  while (clipper.Step()) {
    for (auto row = static_cast<std::size_t>(clipper.DisplayStart);
         std::cmp_less(row, clipper.DisplayEnd); ++row)
      if (draw_row(row_for(browser, rows[row]), margin)) clicked = rows[row];
  }
  if (!clicked) return;
  clicked->kind == EventRows::Row::Kind::entry ? browser.choose_entry(clicked->entry)
                                               : browser.list.toggle(clicked->loop);
}

}  // namespace

ImU32 colour_of(Level level) {
  return std::array{ui::danger, ui::warning, ui::muted}[static_cast<std::size_t>(level)];
}

bool draw_event_list(CaptureBrowser& browser, UiState& state) {
  const capture::Report& report = browser.report();
  const std::size_t findings = report.findings.size();
  const std::string summary = fmt::format(
      "{}, {}",
      findings == 0 ? "No findings" : capture::amount(std::ssize(report.findings), "finding"),
      capture::amount(std::ssize(browser.capture().events), "event"));
  {
    const ui::Font font(ui::Face::heading);
    ui::text(summary);
  }
  ui::describe(
      {"capture.summary", fmt::format("{}\nThe keys , and . go to the previous and the next row.",
                                      fmt::join(browser.capture().run.command, " "))},
      summary);
  const bool is_long = browser.capture().events.size() > most_events_beside_controls;
  if (is_long) {
    std::size_t side = state.shows_controls ? 1 : 0;
    if (ui::segments({"capture.panel", "The list, or the controls for the chosen event"},
                     std::array<std::string_view, 2>{"events", "controls"},
                     std::array<std::string_view, 2>{"Events", "Controls"}, side))
      state.shows_controls = side == 1;
    if (state.shows_controls) return true;
  }
  const bool has_searched = is_long && draw_search(browser.list);
  const auto rows = static_cast<float>(browser.list.rows().size());
  if (rows == 0 && is_long) ui::text("Nothing matches.", ui::muted);
  if (rows == 0) return !is_long;
  // A short one keeps its size without the controls, so that a second click lands on the same row.
  const float room =
      std::floor(ImGui::GetContentRegionAvail().y * share_beside_controls / row_height());
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  if (ImGui::BeginChild("events", {0, is_long ? 0 : std::min(rows, room + 0.5F) * row_height()})) {
    follow_choice(browser, has_searched);
    draw_rows(browser);
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
  return !is_long;
}

}  // namespace voxscope
