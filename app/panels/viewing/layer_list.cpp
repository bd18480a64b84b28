#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "scene/layer_edits.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

using ui::px;

constexpr std::size_t most_rows_shown = 5;

float row_height() { return ImGui::GetFrameHeight() + px(2); }

void move(const PanelContext& context, std::size_t from, std::size_t to) {
  context.ask(command::EditLayers{[from, to](Scene& scene) { move_layer(scene, from, to); }});
}

void draw_row(const PanelContext& context, std::size_t index) {
  Scene& scene = context.scene;
  Layer& layer = scene.layers[index];
  const ShownLayer& shown = context.shown.layers[index];
  const std::string name = fmt::format("layers.{}", index);
  ImGui::PushID(layer.id);
  ui::checkbox({name + ".visible", "Show this layer (V)"}, "", layer.visible);
  ui::next_in_row();
  const ImVec2 low = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight());
  ImGui::InvisibleButton("row", size);
  if (ImGui::IsItemActivated()) scene.chosen = index;
  const float past = (ImGui::GetMousePos().y - low.y) / row_height();
  if (ImGui::IsItemActive() && (past < -0.2F || past > 1.2F))
    move(context, index, past < 0 ? index + 1 : index - 1);
  const bool is_chosen = index == scene.chosen;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(low, low + size,
                     is_chosen ? ui::faded(ui::accent, 0.25F)
                               : ui::faded(ui::well, ImGui::IsItemHovered() ? 1 : 0.5F),
                     px(4));
  ui::describe({name, fmt::format("{}\n{}\nClick to choose it (L), or drag it up or down.",
                                  layer.source.path, describe(shown.data->file_volume().layout))},
               shown.name);
  draw_swatch(low + ImVec2(px(7), px(6)), low + ImVec2(px(35), size.y - px(6)), layer, shown);
  list.PushClipRect(low, low + size - ImVec2(px(4), 0), true);
  list.AddText(low + ImVec2(px(43), ImGui::GetStyle().FramePadding.y),
               layer.visible ? ui::bright : ui::muted, shown.name.c_str());
  list.PopClipRect();
  if (is_chosen) ui::name_area("layers.chosen", low, low + size, shown.name);
  ImGui::PopID();
}

}  // namespace

void draw_swatch(ImVec2 low, ImVec2 high, const Layer& layer, const ShownLayer& shown) {
  ColourTable colours = shading_of(layer.contrast, {}).colours;
  for (std::uint32_t i = 0; shown.is_labels && i < colours.size(); ++i)
    colours[i] = automatic_colour(1 + i / 64, shown.palette);
  ui::draw_colour_bar(*ImGui::GetWindowDrawList(), low, high, colours);
}

void draw_layer_list(const PanelContext& context) {
  const Scene& scene = context.scene;
  if (scene.layers.size() == 1) return;
  const float rows = std::min(static_cast<float>(scene.layers.size()), most_rows_shown + 0.5F);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(2));
  if (ImGui::BeginChild("layers", {0, rows * row_height()})) {
    for (std::size_t index = scene.layers.size(); index-- > 0;) draw_row(context, index);
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  const float width = ui::share_of_row(4);
  if (ui::button({"layers.add", "Another file, on top (Ctrl+L). Or drop it on the window."}, "Add…",
                 width))
    context.state.wanted_dialog = Dialog::add_layer;
  const auto move_button = [&](const ui::About& about, const char* title, std::size_t to) {
    ui::next_in_row();
    ImGui::BeginDisabled(to >= scene.layers.size());
    if (ui::button(about, title, width)) move(context, scene.chosen, to);
    ImGui::EndDisabled();
  };
  move_button({"layers.up", "Move the chosen layer over the next one"}, "Up", scene.chosen + 1);
  move_button({"layers.down", "Move the chosen layer under the next one"}, "Down",
              scene.chosen - 1);
  ui::next_in_row();
  if (ui::button({"layers.remove", "Take the chosen layer out of the scene"}, "Remove", -1))
    context.ask(command::RemoveLayer{scene.chosen});
}

}  // namespace voxscope
