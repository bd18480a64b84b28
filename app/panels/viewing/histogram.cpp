#include "app/panels/viewing/histogram.hpp"

#include <implot.h>

#include <algorithm>

#include "app/ui/widgets.hpp"

namespace voxscope {

Range finite_range(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  const double margin = low < high ? 0 : std::max(std::abs(low) / 10, 0.5);
  return {.low = low - margin, .high = high + margin};
}

bool begin_histogram(const char* id, const Statistics& statistics, const Range& wanted,
                     float height) {
  constexpr int bins = 96;
  // Outliers get no more room than the bulk of the values.
  const Range bulk = statistics.automatic_contrast();
  const Range all = statistics.full_range();
  const Range span{.low = std::min(wanted.low, std::max(all.low, bulk.at(-0.5))),
                   .high = std::max(wanted.high, std::min(all.high, bulk.at(1.5)))};
  if (!ImPlot::BeginPlot(id, {-1, height}, ImPlotFlags_CanvasOnly)) return false;
  ImPlot::SetupAxes(
      nullptr, nullptr,
      ImPlotAxisFlags_Lock | ImPlotAxisFlags_NoGridLines | ImPlotAxisFlags_NoHighlight,
      ImPlotAxisFlags_Lock | ImPlotAxisFlags_NoDecorations);
  const bool is_dragged = ImGui::IsMouseDown(ImGuiMouseButton_Left) && ImGui::IsWindowFocused();
  ImPlot::SetupAxesLimits(span.at(-0.04), span.at(1.04), -0.05, 1.05,
                          is_dragged ? ImPlotCond_Once : ImPlotCond_Always);
  const ImPlotRange limits = ImPlot::GetPlotLimits().X;
  const Range shown{.low = limits.Min, .high = limits.Max};
  std::vector<double> heights = statistics.histogram(shown, bins);
  const double tallest = std::log1p(std::max(1.0, std::ranges::max(heights)));
  std::vector<double> centres;
  for (double& count : heights) {
    count = std::log1p(count) / tallest;
    centres.push_back(shown.at((static_cast<double>(centres.size()) + 0.5) / bins));
  }
  ImPlot::SetNextFillStyle(ImGui::ColorConvertU32ToFloat4(ui::muted), 0.55F);
  ImPlot::SetNextLineStyle({0, 0, 0, 0});
  ImPlot::PlotBars("##counts", centres.data(), heights.data(), bins, shown.width() / bins);
  if (statistics.is_of_parts()) {
    const char* note = "from part of the volume";
    const ImVec2 middle = ImPlot::GetPlotPos() + ImVec2(ImPlot::GetPlotSize().x / 2, ui::px(9));
    ui::draw_label(*ImPlot::GetPlotDrawList(), middle, {0.5F, 0}, note, ui::bright);
    ui::name_area("histogram.partial", middle, middle, note);
  }
  return true;
}

}  // namespace voxscope
