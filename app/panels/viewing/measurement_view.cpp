// A measurement as rows or as plots.
#include <implot.h>

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/panels/viewing/histogram.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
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
  const double at = std::clamp(ImPlot::GetPlotMousePos().x, 0.0, measurement.steps.back());
  const Markup* markup = profiled_ruler(context.scene, context.state.chosen_markup);
  const Ruler* ruler = markup != nullptr ? &markup->ruler.value() : nullptr;
  if (measurement.kind == Measure::time) {
    context.scene.frame = std::min<std::int64_t>(std::llround(at), context.shown.frames - 1);
  } else if (ruler != nullptr && measurement.steps.back() > 0) {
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
  if (measurement.curves.empty()) return draw_label_table(context, measurement);
  draw_curves(context, measurement);
}

}  // namespace voxscope
