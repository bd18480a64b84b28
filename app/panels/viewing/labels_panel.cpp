#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "volume/labels/numbers.hpp"

namespace voxscope {
namespace {

void choose_by_name(const LabelTable& table, LabelSettings& labels) {
  const auto present = labels.only ? table.find(*labels.only) : table.end();
  if (ImGui::BeginCombo(
          "##names",
          present == table.end() ? "Choose one by its name" : present->second.name.c_str(),
          ImGuiComboFlags_HeightLarge)) {
    for (const auto& [label, entry] : table) {
      const ImVec2 start = ImGui::GetCursorPos();
      if (ImGui::Selectable(fmt::format("##{}", label).c_str(), label == labels.only))
        labels.only = label;
      if (!ImGui::IsItemVisible()) continue;
      ui::name_item(fmt::format("labels.named.{}", label), entry.name);
      ImGui::SetCursorPos(start);
      ui::text(fmt::format("{}  {}", label, entry.name));
    }
    ImGui::EndCombo();
  }
  ui::describe({"labels.named", "Show that label alone"});
}

void edit_number(Label& label) {
  if (fits_in_texel(label)) {
    auto small = static_cast<std::int64_t>(label);
    ui::integer({"labels.only", "Its number. Drag, or click and type."}, small, INT64_MIN,
                INT64_MAX);
    label = small;
    return;
  }
  std::string text = fmt::to_string(label);
  if (!ui::text_field({"labels.only", "Its number"}, "", text,
                      ImGuiInputTextFlags_EnterReturnsTrue))
    return;
  if (const auto number = parse_number<std::int64_t>(text)) label = *number;
  if (const auto number = parse_number<std::uint64_t>(text)) label = *number;
}

}  // namespace

std::vector<Label> labels_at_crosshair(const PanelContext& context, const ShownLayer& labels) try {
  const Int3 voxel = voxel_of(labels.from_reference(context.space().crosshair()));
  return contains(labels.view.dims(), voxel) ? labels.labels_at(voxel) : std::vector<Label>{0};
} catch (const ValueMissing&) {
  return {0};
}

void draw_labels_panel(const PanelContext& context) {
  LabelSettings& labels = context.scene.layer().labels;
  const ShownLayer& chosen = context.chosen();
  ui::heading("Labels");
  ui::segments({"labels.fill", "How they are drawn in the slices"}, labels.fill,
               name_list("Filled", "Outlined", "Both"));

  const Label here = labels_at_crosshair(context, chosen)[0];
  bool is_alone = labels.only.has_value();
  if (ui::checkbox({"labels.alone", "Hide all labels but one, at first the one at the crosshair"},
                   "One alone", is_alone))
    labels.only = is_alone ? std::optional(here == 0 ? 1 : here) : std::nullopt;
  if (labels.only) {
    ImGui::SameLine();
    ImGui::SetNextItemWidth(ui::share_of_row(2));
    edit_number(*labels.only);
    ui::next_in_row();
    if (ui::button({"labels.here", "The label at the crosshair"}, "At crosshair", -1))
      labels.only = here;
  }

  const LabelTable& table = chosen.data->labels->segments.table;
  if (!table.empty()) {
    ImGui::SetNextItemWidth(-FLT_MIN);
    choose_by_name(table, labels);
  }
  if (ui::button({"labels.table",
                  "Columns of numbers and names; a table of ITK-SNAP, FreeSurfer or Slicer; or "
                  "nnU-Net's dataset.json"},
                 "Names from a file…", labels.table.empty() ? -1 : ui::share_of_row(2)))
    context.state.wanted_dialog = Dialog::label_table;
  if (labels.table.empty()) return;
  ui::next_in_row();
  if (ui::button({"labels.forget", labels.table}, "Forget the names", -1)) labels.table.clear();
}

}  // namespace voxscope
