#include "app/panels/panels.hpp"
#include "app/ui/actions.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

using Rows = std::vector<std::pair<std::string, std::string_view>>;

void add_keys(Rows& rows, Action::Group group) {
  for (const Action& action : actions()) {
    const std::string keys = action.shortcut.text();
    if (action.group != group || keys.empty()) continue;
    if (!rows.empty() && rows.back().second == action.title) {
      rows.back().first += "  " + keys;
    } else {
      rows.emplace_back(keys, action.title);
    }
  }
}

void draw_column(const char* title, Action::Group group, Rows rows = {}) {
  add_keys(rows, group);
  float key_width = 0;
  for (const auto& [keys, meaning] : rows)
    key_width = std::max(key_width, ImGui::CalcTextSize(keys.c_str()).x);
  ImGui::BeginGroup();
  {
    const ui::Font font(ui::Face::heading);
    ui::text(title);
  }
  for (const auto& [keys, meaning] : rows) {
    ui::text(keys, ui::accent);
    ImGui::SameLine(key_width + ui::px(14));
    ui::text(meaning.substr(0, meaning.find("…")));
  }
  ImGui::EndGroup();
}

}  // namespace

void draw_key_list() {
  draw_column("Moving about", Action::Group::moving,
              {{"Left click", "Place the crosshair"},
               {"Wheel", "Scrub; with Shift, by eighths"},
               {"Ctrl+wheel", "Zoom"},
               {"Middle drag", "Pan"},
               {"Right drag", "Set the contrast"},
               {"Shift+drag", "Tilt the plane"},
               {"Double click", "Maximize a view, and back"}});
  ImGui::SameLine(0, ui::px(30));
  draw_column("Switches", Action::Group::switches);
  ImGui::SameLine(0, ui::px(30));
  draw_column("Views and files", Action::Group::views_and_files);
}

}  // namespace voxscope
