#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "scene/code_listing.hpp"

namespace voxscope {

std::string present_program(const PanelContext& context) {
  if (!context.readings.probe) refuse("There is no volume to write a program for.");
  const ShownLayer& chosen = context.chosen();
  const Space space = context.space();
  const std::size_t axis = space.depth_axis(context.scene.view.axis, chosen.from_reference);
  return cuda_program({.sampler = sampler_of(context.scene.layer(), chosen),
                       .launch = context.scene.slice_launch,
                       .view = chosen.view,
                       .texture = chosen.texture,
                       .probe = context.readings.probe->explanation.arguments,
                       .axis = axis,
                       .index = space.stored_index(axis, chosen.from_reference)});
}

void draw_code_panel(const PanelContext& context) {
  if (!context.readings.probe) return;
  std::string program;
  try {
    program = present_program(context);
  } catch (const ValueMissing&) {
    return ui::paragraph("The program lists texels that have not been read.");
  }
  if (ui::button({"code.copy", "A whole program, which prints the value that the probe shows"},
                 "Copy the program", ui::share_of_row(2))) {
    ImGui::SetClipboardText(program.c_str());
    context.state.log.tell(a_note(Code::copied, "The program is on the clipboard."));
  }
  ui::next_in_row();
  if (ui::button({"code.save", "As a .cu file for nvcc"}, "Save…", -1))
    context.state.wanted_dialog = Dialog::save_code;

  const ui::Font font(ui::Face::code, 13.5F);
  ImGui::PushStyleColor(ImGuiCol_ChildBg, view_background);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(ui::px(4), ui::px(4)));
  if (ImGui::BeginChild("program", {0, 0}, ImGuiChildFlags_AlwaysUseWindowPadding)) {
    for (std::string_view rest = program; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      take_line(rest);
      const std::string_view content = trimmed(line);
      ImU32 colour = content.starts_with("//") ? ui::muted : ui::bright;
      if (content.starts_with("desc.") || content.find("<<<") != std::string_view::npos)
        colour = ui::accent;
      ui::paragraph(line, colour);
      // The lines that the controls change are the ones to see first.
      if (content.starts_with("cudaTextureDesc") && ImGui::IsWindowAppearing())
        ImGui::SetScrollHereY(0.05F);
    }
  }
  ImGui::EndChild();
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor();
  ui::name_item("code.program", program);
}

}  // namespace voxscope
