#include <fmt/chrono.h>

#include <ranges>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"

namespace voxscope {

void draw_log(const MessageLog& log) {
  std::string all;
  if (ImGui::BeginChild("log", {0, ui::px(320)}, ImGuiChildFlags_Borders)) {
    if (log.entries().empty()) ui::paragraph("There has been nothing to tell.");
    for (int i = 0; const MessageLog::Entry& entry : std::views::reverse(log.entries())) {
      std::tm local{};
      localtime_r(&entry.time, &local);
      const std::string head =
          fmt::format("{:%T}  {}  {}", local, name_of(entry.level), name_of(entry.code));
      if (i > 0) ImGui::Separator();
      ui::text(head, colour_of(entry.level));
      ui::paragraph(entry.full_text(), ui::bright);
      ui::name_item(fmt::format("log.{}", i++), entry.full_text());
      all += fmt::format("{}  {}\n", head, entry.full_text());
    }
  }
  ImGui::EndChild();
  if (ui::button({"log.copy", ""}, "Copy all")) ImGui::SetClipboardText(all.c_str());
  ImGui::SameLine();
}

}  // namespace voxscope
