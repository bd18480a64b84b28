// A measurement as rows or as plots.
#include <implot.h>

#include <algorithm>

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

void draw_regions(const Measurement& measurement) {
  for (std::size_t i = 0; const Row& row : measurement.rows) {
    const Summary summary = row.values.summary();
    const std::string name = fmt::format("measure.{}", i++);
    ImGui::Separator();
    ui::paragraph(
        row.region == "all" ? "All of " + row.name : fmt::format("In {}: {}", row.markup, row.name),
        ui::accent);
    ui::readout(name + ".voxels", "Voxels", counted(row.voxels()));
    if (!row.unit.empty())
      ui::readout(name + ".volume", "Volume",
                  (row.volume >= 1e5 && row.volume < 1e15 ? counted(std::llround(row.volume))
                                                          : readable(row.volume, 6)) +
                      " " + unit_symbol(row.unit) + "³");
    if (summary.nan_count + summary.inf_count > 0)
      ui::readout(name + ".not_finite", "Left out", not_finite_text(summary), ui::warning);
    if (row.unwritten > 0)
      ui::readout(name + ".unwritten", "Left out", counted(row.unwritten) + " never written",
                  ui::warning);
    if (std::isnan(summary.mean)) continue;
    ui::readout(name + ".mean", "Mean", readable(summary.mean, 6));
    ui::readout(name + ".median", "Median", readable(row.median, 6));
    ui::readout(name + ".std", "Deviation", readable(row.values.deviation(), 6));
    ui::readout(name + ".range", "Range",
                readable(summary.min, 6) + " to " + readable(summary.max, 6));
  }
}

/// A click goes to that place on the ruler, or to that frame.
void follow_click(const PanelContext& context, const Measurement& measurement) {
  if (!ImPlot::IsPlotHovered() || !ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
  const double at =
      std::clamp(ImPlot::GetPlotMousePos().x, measurement.steps.front(), measurement.steps.back());
  const Markup* markup = profiled_ruler(context.scene, context.state.chosen_markup);
  const Ruler* ruler = markup != nullptr ? &markup->ruler.value() : nullptr;
  if (measurement.kind == Measure::time) {
    const auto nearest = std::ranges::min_element(measurement.steps, {},
                                                  [at](double it) { return std::abs(it - at); });
    context.scene.frame = context.shown.timeline.carried_from(measurement.timeline,
                                                              nearest - measurement.steps.begin());
  } else if (ruler != nullptr && measurement.steps.back() > 0) {
    place_crosshair(context.scene,
                    mix(to_vec((*ruler)[0]), to_vec((*ruler)[1]), at / measurement.steps.back()));
  }
}

void mark_present_frame(const PanelContext& context, const Measurement& measurement) {
  const auto frame = static_cast<std::size_t>(
      measurement.timeline.carried_from(context.shown.timeline, context.scene.frame));
  ImPlot::SetNextLineStyle(ImGui::ColorConvertU32ToFloat4(ui::faded(ui::warning, 0.7F)), px(1));
  ImPlot::PlotInfLines("frame", &measurement.steps[std::min(frame, measurement.steps.size() - 1)],
                       1);
}

ImU32 colour_of_curve(const PanelContext& context, const Measurement& measurement,
                      const Measurement::Curve& curve, std::size_t index) {
  if (const auto labels = index_of(context.scene, measurement.labels_layer);
      labels && context.shown.layers[*labels].is_labels)
    return context.shown.layers[*labels].colour_of(curve.index,
                                                   context.scene.layers[*labels].labels) |
           IM_COL32_A_MASK;
  return index == 0 ? ui::accent
                    : ImGui::ColorConvertFloat4ToU32(
                          ImPlot::GetColormapColor(static_cast<int>(index), ImPlotColormap_Deep));
}

void draw_plot(const PanelContext& context, const Measurement& measurement,
               std::span<const Measurement::Curve> curves, const std::string& name, float height) {
  const std::vector<double>& steps = measurement.steps;
  ui::paragraph(fmt::format("{}{}, by {}", curves[0].part.empty() ? "" : "Mean of ", curves[0].name,
                            measurement.caption),
                ui::bright);
  if (!ImPlot::BeginPlot(("##" + name).c_str(), {-1, height},
                         ImPlotFlags_NoLegend | ImPlotFlags_NoMenus | ImPlotFlags_NoBoxSelect))
    return;
  std::vector<double> all;
  for (const Measurement::Curve& curve : curves)
    all.insert(all.end(), curve.values.begin(), curve.values.end());
  const Range heights = finite_range(all);
  ImPlot::SetupAxesLimits(steps[0], steps.back() > steps[0] ? steps.back() : steps[0] + 1,
                          heights.at(-0.08), heights.at(1.08), ImPlotCond_Always);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    std::vector<double> values = curves[i].values;
    std::ranges::replace_if(values, [](double value) { return std::isinf(value); }, NAN);
    ImPlot::SetNextLineStyle(
        ImGui::ColorConvertU32ToFloat4(colour_of_curve(context, measurement, curves[i], i)));
    if (steps.size() <= 64) ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, px(2));
    ImPlot::PlotLine(std::to_string(i).c_str(), steps.data(), values.data(),
                     static_cast<int>(steps.size()));
  }
  if (measurement.kind == Measure::time) mark_present_frame(context, measurement);
  follow_click(context, measurement);
  ImPlot::EndPlot();
  ui::name_item(name,
                fmt::format("{:.7g} {:.7g}", curves[0].values.front(), curves[0].values.back()));
  for (std::size_t i = 0; i < curves.size() && !curves[i].part.empty(); ++i) {
    const std::string key = "— " + curves[i].part;
    if (i > 0) ImGui::SameLine();
    if (ImGui::GetContentRegionAvail().x < ImGui::CalcTextSize(key.c_str()).x && i > 0)
      ImGui::NewLine();
    ui::text(key, colour_of_curve(context, measurement, curves[i], i));
  }
}

/// Each layer has a plot of its own, since their values have nothing in common.
void draw_curves(const PanelContext& context, const Measurement& measurement) {
  const ui::Font font(ui::Face::text, 13);
  std::vector<std::span<const Measurement::Curve>> plots;
  for (auto first = measurement.curves.begin(); first != measurement.curves.end();) {
    const auto end = std::find_if(first, measurement.curves.end(),
                                  [&](const auto& it) { return it.layer != first->layer; });
    plots.emplace_back(std::exchange(first, end), end);
  }
  const float height =
      std::clamp(ImGui::GetContentRegionAvail().y / static_cast<float>(plots.size()) -
                     2 * ImGui::GetTextLineHeightWithSpacing(),
                 px(80), px(260));
  for (std::size_t i = 0; i < plots.size(); ++i)
    draw_plot(context, measurement, plots[i], fmt::format("measure.plot.{}", i), height);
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
  if (measurement.curves.empty()) return draw_label_table(context, measurement);
  draw_curves(context, measurement);
}

}  // namespace voxscope
