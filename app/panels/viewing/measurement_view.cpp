// A measurement as rows or as plots.
#include <fmt/ranges.h>
#include <implot.h>

#include <algorithm>
#include <numeric>

#include "app/panels/panels.hpp"
#include "app/panels/viewing/histogram.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "scene/layer_edits.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

using Row = Measurement::Row;
using ui::px;

std::string cubed(const std::string& unit) { return unit_symbol(unit) + "³"; }
void draw_regions(const Measurement& measurement) {
  for (std::size_t i = 0; const Row& row : measurement.rows) {
    const Summary summary = row.values.summary();
    const std::string name = fmt::format("measure.{}", i++);
    ImGui::Separator();
    ui::paragraph(row.region == "all" ? "All of " + row.name
                                      : fmt::format("In the {}: {}", row.region, row.name),
                  ui::accent);
    ui::readout(name + ".voxels", "Voxels", counted(row.voxels()));
    if (!row.unit.empty())
      ui::readout(name + ".volume", "Volume",
                  (row.volume >= 1e5 && row.volume < 1e15 ? counted(std::llround(row.volume))
                                                          : readable(row.volume, 6)) +
                      " " + cubed(row.unit));
    if (summary.nan_count + summary.inf_count > 0)
      ui::readout(name + ".not_finite", "Left out", not_finite_text(summary), ui::warning);
    if (row.unwritten > 0)
      ui::readout(name + ".unwritten", "Left out", counted(row.unwritten) + " never written",
                  ui::warning);
    if (std::isnan(summary.mean)) continue;
    ui::readout(name + ".mean", "Mean", readable(summary.mean, 6));
    ui::readout(name + ".std", "Deviation", readable(row.values.deviation(), 6));
    ui::readout(name + ".range", "Range",
                readable(summary.min, 6) + " to " + readable(summary.max, 6));
  }
}

/// In the order of the table's columns.
std::array<double, 7> figures_of(const Row& row) {
  const Summary summary = row.values.summary();
  return {static_cast<double>(row.label),
          static_cast<double>(row.voxels()),
          row.volume,
          summary.mean,
          row.values.deviation(),
          summary.min,
          summary.max};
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
    keys.push_back(std::fmin(sign * figures_of(row)[column], HUGE_VAL));
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return keys[i]; });
  return order;
}

void draw_label_row(const PanelContext& context, const Row& row, std::size_t layer, bool is_here) {
  ImGui::TableNextColumn();
  const ImVec2 start = ImGui::GetCursorScreenPos();
  if (ImGui::Selectable(fmt::format("##{}", row.label).c_str(), is_here,
                        ImGuiSelectableFlags_SpanAllColumns)) {
    show_position(context.scene, context.space(), row.place);
    if (std::optional<Label>& only = context.scene.layers[layer].labels.only) only = row.label;
  }
  const std::array figures = figures_of(row);
  const Summary summary = row.values.summary();
  std::string left_out = not_finite_text(summary);
  if (row.unwritten > 0)
    left_out +=
        fmt::format("{}{} never written", left_out.empty() ? "" : ", ", counted(row.unwritten));
  const bool leaves_out = !left_out.empty();
  const std::string title = fmt::format("{} {}", row.label, row.name);
  ui::describe({fmt::format("measure.label.{}", row.label),
                fmt::format("{}\n{}Click to go there.", title,
                            leaves_out ? fmt::format("Left out: {}\n", left_out) : "")},
               fmt::format("{:.9g}", fmt::join(std::span(figures).subspan(1), " ")));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(start + ImVec2(0, px(2)), start + ImVec2(px(9), px(11)),
                     context.shown.layers[layer].colour_of(row.label));
  list.AddText(start + ImVec2(px(13), 0), leaves_out ? ui::warning : ui::bright, title.c_str());
  for (const double figure : std::span(figures).subspan(1)) {
    ImGui::TableNextColumn();
    const std::string text = readable(figure, 4);
    ImGui::SetCursorPosX(
        ImGui::GetCursorPosX() +
        std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(text.c_str()).x, 0.0F));
    ui::text(text);
  }
}

/// A long number makes the table scroll, since cut short it would read as another label.
float table_width(const std::vector<Row>& rows) {
  float width =
      std::max(ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize, px(360));
  for (const Label label : {rows.front().label, rows.back().label})
    width = std::max(width, px(285) + ImGui::CalcTextSize(fmt::to_string(label).c_str()).x);
  return width;
}

void draw_labels(const PanelContext& context, const Measurement& measurement) {
  const std::optional<std::size_t> found = index_of(context.scene, measurement.labels_layer);
  if (!found || !context.shown.layers[*found].is_labels) return;
  const std::size_t layer = *found;
  const ui::Font font(ui::Face::text, 13);
  ui::paragraph(measurement.caption + (measurement.rows.empty() ? " None has one." : ""));
  ui::name_item("measure.caption", measurement.caption);
  for (std::size_t i = 0; const Diagnostic& notice : measurement.notices)
    ui::advice(fmt::format("measure.notice.{}", i++), notice.text);
  if (measurement.rows.empty() ||
      !ImGui::BeginTable("labels", 7,
                         ImGuiTableFlags_Sortable | ImGuiTableFlags_ScrollX |
                             ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg |
                             ImGuiTableFlags_SizingFixedFit,
                         {}, table_width(measurement.rows)))
    return;
  const std::string& unit = measurement.rows[0].unit;
  ImGui::TableSetupScrollFreeze(1, 1);
  ImGui::TableSetupColumn("Label",
                          ImGuiTableColumnFlags_DefaultSort | ImGuiTableColumnFlags_WidthStretch);
  for (const std::string& title : std::array<std::string, 6>{
           "Voxels", unit.empty() ? "Volume" : cubed(unit), "Mean", "SD", "Min", "Max"})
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

/// A click goes to that place on the ruler, or to that frame.
void follow_click(const PanelContext& context, const Measurement& measurement) {
  if (!ImPlot::IsPlotHovered() || !ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
  const double at = std::clamp(ImPlot::GetPlotMousePos().x, 0.0, measurement.steps.back());
  const auto& ruler = context.scene.view.ruler;
  if (measurement.kind == Measure::time) {
    context.scene.frame = std::min<std::int64_t>(std::llround(at), context.shown.frames - 1);
  } else if (ruler && measurement.steps.back() > 0) {
    place_crosshair(context.scene,
                    mix(to_vec((*ruler)[0]), to_vec((*ruler)[1]), at / measurement.steps.back()));
  }
}

/// Each layer has a plot of its own, since their values have nothing in common.
void draw_curves(const PanelContext& context, const Measurement& measurement) {
  const ui::Font font(ui::Face::text, 13);
  const float height =
      std::clamp(ImGui::GetContentRegionAvail().y / static_cast<float>(measurement.curves.size()) -
                     2 * ImGui::GetTextLineHeightWithSpacing(),
                 px(80), px(260));
  const std::vector<double>& steps = measurement.steps;
  for (int i = 0; const Measurement::Curve& curve : measurement.curves) {
    const std::string name = fmt::format("measure.plot.{}", i++);
    ui::paragraph(fmt::format("{}, by {}", curve.name, measurement.caption), ui::bright);
    if (!ImPlot::BeginPlot(("##" + name).c_str(), {-1, height},
                           ImPlotFlags_NoLegend | ImPlotFlags_NoMenus | ImPlotFlags_NoBoxSelect))
      continue;
    const Range heights = finite_range(curve.values);
    ImPlot::SetupAxesLimits(0, steps.back() > 0 ? steps.back() : 1, heights.at(-0.08),
                            heights.at(1.08), ImPlotCond_Always);
    const auto colour = ImGui::ColorConvertU32ToFloat4;
    std::vector<double> values = curve.values;
    std::ranges::replace_if(values, [](double value) { return std::isinf(value); }, NAN);
    ImPlot::SetNextLineStyle(colour(ui::accent));
    if (steps.size() <= 64) ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, px(2));
    ImPlot::PlotLine("values", steps.data(), values.data(), static_cast<int>(steps.size()));
    const auto frame = static_cast<double>(context.scene.frame);
    ImPlot::SetNextLineStyle(colour(ui::faded(ui::warning, 0.7F)), px(1));
    if (measurement.kind == Measure::time) ImPlot::PlotInfLines("frame", &frame, 1);
    follow_click(context, measurement);
    ImPlot::EndPlot();
    ui::name_item(name, fmt::format("{:.7g} {:.7g}", curve.values.front(), curve.values.back()));
  }
}

}  // namespace

std::string not_finite_text(const Summary& summary) {
  std::string text = summary.nan_count > 0 ? counted(summary.nan_count) + " NaN" : "";
  if (summary.inf_count > 0)
    text += fmt::format("{}{} infinite", text.empty() ? "" : ", ", counted(summary.inf_count));
  return text;
}

void draw_measurement(const PanelContext& context, const Measurement& measurement) {
  if (measurement.kind == Measure::region) return draw_regions(measurement);
  if (measurement.kind == Measure::labels) return draw_labels(context, measurement);
  draw_curves(context, measurement);
}

}  // namespace voxscope
