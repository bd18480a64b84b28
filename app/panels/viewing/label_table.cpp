// The figures of each label, or its scores.
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "scene/layer_edits.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

using Row = Measurement::Row;
using ui::px;

/// Of the columns after the label's.
std::vector<std::string> headings_of(const Measurement& measurement) {
  if (measurement.kind == Measure::scores) return {"Dice", "IoU", "HD95", "A", "B"};
  const std::string& unit = measurement.rows[0].unit;
  return {"Voxels", unit.empty() ? "Volume" : unit_symbol(unit) + "³", "Mean", "SD", "Min", "Max",
          "Median"};
}

std::vector<double> figures_of(const Row& row) {
  const auto voxels = static_cast<double>(row.voxels());
  if (const std::optional<Score>& score = row.score)
    return {score->dice, score->iou, score->hausdorff95, voxels,
            static_cast<double>(score->against_voxels)};
  const Summary summary = row.values.summary();
  return {voxels,      row.volume,  summary.mean, row.values.deviation(),
          summary.min, summary.max, row.median};
}

void draw_agreement_switch(const PanelContext& context, const Measurement& measurement) {
  ui::paragraph(fmt::format("HD95 is the 95% Hausdorff distance in {}, and A and B count voxels.",
                            measurement.length_unit));
  const std::optional<std::size_t> upper = index_of(context.scene, measurement.against_layer);
  if (!upper) return;
  const Layer& layer = context.scene.layers[*upper];
  bool is_on = layer.visible && layer.blend == Blend::difference;
  if (!ui::checkbox(
          {"measure.agreement", "Colour what only A has, what only B has, and what both have"},
          "Show where they differ", is_on))
    return;
  context.ask(command::EditLayers{
      [is_on, a = measurement.labels_layer, b = measurement.against_layer](Scene& scene) {
        if (!index_of(scene, a) || !index_of(scene, b)) return;
        // A difference is from the layer just below.
        const std::size_t above_a = index_of(scene, a).value() + 1;
        if (is_on && index_of(scene, b) > above_a)
          move_layer(scene, index_of(scene, b).value(), above_a);
        for (const int id : {a, b}) scene.layers[index_of(scene, id).value()].visible = true;
        set_blend(scene, index_of(scene, b).value(), is_on ? Blend::difference : Blend::over);
      }});
}

std::vector<std::size_t> sorted_rows(const Measurement& measurement) {
  std::vector<std::size_t> order(measurement.rows.size());
  std::iota(order.begin(), order.end(), 0);
  const ImGuiTableSortSpecs* specs = ImGui::TableGetSortSpecs();
  if (specs == nullptr || specs->SpecsCount == 0) return order;
  const double sign = specs->Specs->SortDirection == ImGuiSortDirection_Descending ? -1 : 1;
  const auto column = static_cast<std::size_t>(specs->Specs->ColumnIndex);
  if (column == 0 && sign < 0) std::ranges::reverse(order);
  if (column == 0) return order;
  std::vector<double> keys;
  keys.reserve(order.size());
  for (const Row& row : measurement.rows)
    keys.push_back(std::fmin(sign * figures_of(row)[column - 1], HUGE_VAL));
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return keys[i]; });
  return order;
}

void draw_label_row(const PanelContext& context, const Row& row, std::size_t layer, bool is_here) {
  ImGui::TableNextColumn();
  const ImVec2 start = ImGui::GetCursorScreenPos();
  if (ImGui::Selectable(fmt::format("##{}", row.label).c_str(), is_here,
                        ImGuiSelectableFlags_SpanAllColumns)) {
    show_position(context.scene, context.space(), row.place);
    for (Layer& other : context.scene.layers) {
      if (other.labels.only && (row.score || &other == &context.scene.layers[layer]))
        other.labels.only = row.label;
    }
  }
  const std::vector<double> figures = figures_of(row);
  const Summary summary = row.values.summary();
  std::string left_out = not_finite_text(summary);
  if (row.unwritten > 0)
    left_out +=
        fmt::format("{}{} never written", left_out.empty() ? "" : ", ", counted(row.unwritten));
  const bool leaves_out = !left_out.empty();
  const std::string title = fmt::format("{} {}", row.label, row.name);
  ui::describe({fmt::format("measure.label.{}", row.label),
                fmt::format("{}\n{}Click to go {}.", title,
                            leaves_out ? fmt::format("Left out: {}\n", left_out) : "",
                            row.score ? "where they disagree most" : "there")},
               fmt::format("{:.9g}", fmt::join(figures, " ")));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(
      start + ImVec2(0, px(2)), start + ImVec2(px(9), px(11)),
      context.shown.layers[layer].colour_of(row.label, context.scene.layers[layer].labels));
  list.AddText(start + ImVec2(px(13), 0), leaves_out ? ui::warning : ui::bright, title.c_str());
  for (const double figure : figures) {
    ImGui::TableNextColumn();
    const std::string text = std::isnan(figure) ? "–" : readable(figure, 4);
    ImGui::SetCursorPosX(
        ImGui::GetCursorPosX() +
        std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(text.c_str()).x, 0.0F));
    ui::text(text);
  }
}

/// A long number makes the table scroll, since cut short it would read as another label.
float table_width(const std::vector<Row>& rows, std::size_t figures) {
  const float of_figures = px(47) * static_cast<float>(figures);
  float width = std::max(ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize,
                         of_figures + px(80));
  for (const Label label : {rows.front().label, rows.back().label})
    width =
        std::max(width, of_figures + px(3) + ImGui::CalcTextSize(fmt::to_string(label).c_str()).x);
  return width;
}

}  // namespace

void draw_label_table(const PanelContext& context, const Measurement& measurement) {
  const std::optional<std::size_t> found = index_of(context.scene, measurement.labels_layer);
  if (!found || !context.shown.layers[*found].is_labels) return;
  const std::size_t layer = *found;
  const ui::Font font(ui::Face::text, 13);
  ui::paragraph(measurement.caption + (measurement.rows.empty() ? " None has one." : ""));
  ui::name_item("measure.caption", measurement.caption);
  for (std::size_t i = 0; const Diagnostic& notice : measurement.notices)
    ui::advice(fmt::format("measure.notice.{}", i++), notice.text);
  if (measurement.rows.empty()) return;
  if (measurement.kind == Measure::scores) draw_agreement_switch(context, measurement);
  const std::vector<std::string> headings = headings_of(measurement);
  if (!ImGui::BeginTable(measurement.kind == Measure::scores ? "scores" : "labels",
                         static_cast<int>(headings.size()) + 1,
                         ImGuiTableFlags_Sortable | ImGuiTableFlags_ScrollX |
                             ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg |
                             ImGuiTableFlags_SizingFixedFit,
                         {}, table_width(measurement.rows, headings.size())))
    return;
  ImGui::TableSetupScrollFreeze(1, 1);
  ImGui::TableSetupColumn("Label",
                          ImGuiTableColumnFlags_DefaultSort | ImGuiTableColumnFlags_WidthStretch);
  for (const std::string& title : headings)
    ImGui::TableSetupColumn(title.c_str(), ImGuiTableColumnFlags_PreferSortDescending);
  ImGui::TableHeadersRow();
  const std::vector<std::size_t> order = sorted_rows(measurement);
  const std::vector<Label> here = labels_at_crosshair(context, context.shown.layers[layer]);
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(order.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const Row& row = measurement.rows[order[static_cast<std::size_t>(i)]];
      draw_label_row(context, row, layer, std::ranges::count(here, row.label) > 0);
    }
  }
  ImGui::EndTable();
}

}  // namespace voxscope
