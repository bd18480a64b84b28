// A capture's findings, and then its events.
#include <fmt/ranges.h>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "capture/reading/describe.hpp"

namespace voxscope {
namespace {

using ui::px;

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

/// Brings the chosen row into view when the choice has changed.
void follow_choice(std::size_t row) {
  int& followed = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("followed"), -1);
  if (std::cmp_equal(std::exchange(followed, static_cast<int>(row)), row)) return;
  const float top = static_cast<float>(row) * row_height();
  ImGui::SetScrollY(
      std::min(std::max(ImGui::GetScrollY(), top + row_height() - ImGui::GetWindowHeight()), top));
}

}  // namespace

ImU32 colour_of(Level level) {
  return std::array{ui::danger, ui::warning, ui::muted}[static_cast<std::size_t>(level)];
}

void draw_event_list(CaptureBrowser& browser, float most_height) {
  const capture::Report& report = browser.report();
  const std::size_t findings = report.findings.size();
  const std::size_t rows = findings + browser.capture().events.size();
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
  if (rows == 0) return;
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  const float height =
      std::min(static_cast<float>(rows), std::floor(most_height / row_height()) + 0.5F) *
      row_height();
  if (ImGui::BeginChild("events", {0, height})) {
    follow_choice(browser.row());
    const float margin =
        std::max(ImGui::CalcTextSize(std::to_string(rows).c_str()).x + px(12), px(22));
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(rows), row_height());
    while (clipper.Step()) {
      for (auto row = static_cast<std::size_t>(clipper.DisplayStart);
           std::cmp_less(row, clipper.DisplayEnd); ++row) {
        if (draw_row(
                row < findings ? finding_row(browser, row) : event_row(browser, row - findings),
                margin))
          browser.choose_row(row);
      }
    }
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
}

}  // namespace voxscope
