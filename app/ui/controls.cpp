#include "app/ui/controls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/ui/style.hpp"

namespace voxscope::ui {
namespace {

// Like Dear ImGui's own state, this belongs to the frame being drawn.
std::string report;
std::string highlighted_name;
bool reveals = false;
bool is_reporting = false;

}  // namespace

void begin_controls(std::string_view highlighted, bool reveal) {
  report.clear();
  highlighted_name = highlighted;
  reveals = reveal;
}

void name_area(std::string_view name, ImVec2 low, ImVec2 high, std::string_view text) {
  if (!is_reporting) return;
  std::string line(text);
  std::ranges::replace(line, '\n', ' ');
  report += fmt::format("{}\t{:.0f}\t{:.0f}\t{:.0f}\t{:.0f}\t{}\n", name, low.x, low.y,
                        high.x - low.x, high.y - low.y, line);
}

void name_item(std::string_view name, std::string_view text) {
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  name_area(name, low, high, text);
  if (name != highlighted_name) return;
  const ImVec2 margin(px(3), px(3));
  ImGui::GetWindowDrawList()->AddRect(low - margin, high + margin, warning, px(6), 0, px(2));
  if (reveals && high.y > ImGui::GetWindowPos().y + ImGui::GetWindowHeight())
    ImGui::SetScrollHereY(0.6F);
  name_area("highlight", low, high, name);
}

void set_reporting(bool wanted) { is_reporting = wanted; }

const std::string& control_report() { return report; }

}  // namespace voxscope::ui
