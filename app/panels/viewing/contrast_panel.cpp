#include <implot.h>

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/panels/viewing/histogram.hpp"
#include "app/ui/widgets.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

void draw_presets(Contrast& contrast, const Statistics& statistics) {
  const auto ct = [](double level, double width) {
    return Range{.low = level - width / 2, .high = level + width / 2};
  };
  constexpr auto titles = name_list("automatic", "full range", "CT brain", "CT soft tissue",
                                    "CT lung", "CT bone", "CT angiography", "custom");
  const std::array<std::optional<Range>, 7> windows{
      std::nullopt,   statistics.full_range(), ct(40, 80),  ct(50, 400),
      ct(-600, 1500), ct(400, 1800),           ct(300, 600)};
  auto chosen =
      static_cast<std::size_t>(std::ranges::find(windows, contrast.window) - windows.begin());
  const std::span offered = std::span(titles).first(std::max(windows.size(), chosen + 1));
  if (ui::drop_down(
          {"contrast.preset", "Automatic ignores outliers. Right drag in a view sets it by hand."},
          offered, chosen) &&
      chosen < windows.size()) {
    contrast.window = windows[chosen];
  }
}

}  // namespace

void draw_contrast_panel(const PanelContext& context) {
  Contrast& contrast = context.scene.layer().contrast;
  const Statistics& statistics = *context.chosen().statistics;
  if (context.chosen().is_labels) return draw_labels_panel(context);
  ui::heading("Contrast");
  Range window = window_of(contrast, statistics);
  bool changed = false;
  {
    const ui::Font font(ui::Face::text, 13);
    if (begin_histogram("##contrast", statistics, window, ui::px(78))) {
      const ImVec4 accent = ImGui::ColorConvertU32ToFloat4(ui::accent);
      const ImVec2 low = ImPlot::PlotToPixels(window.low, 1.05);
      const ImVec2 high = ImPlot::PlotToPixels(window.high, 1.05);
      ImPlot::PushPlotClipRect();
      ui::draw_colour_bar(*ImPlot::GetPlotDrawList(), low, high + ImVec2(0, ui::px(7)),
                          colour_bar(contrast, window));
      ImPlot::PopPlotClipRect();
      changed |= ImPlot::DragLineX(0, &window.low, accent, ui::px(1.5F));
      changed |= ImPlot::DragLineX(1, &window.high, accent, ui::px(1.5F));
      ui::name_area("contrast.high_handle", high, high + ImVec2(0, ui::px(50)));
      ImPlot::EndPlot();
    }
  }
  const float third = ui::share_of_row(3);
  const float field = std::floor(third * 0.82F);
  ImGui::SetNextItemWidth(field);
  changed |= ui::number(
      {"contrast.low", "The value at the bottom of the colour map, in real units"}, window.low);
  ui::next_in_row();
  ImGui::SetNextItemWidth(field);
  changed |= ui::number({"contrast.high", "The value at its top"}, window.high);
  if (changed && window.width() > 0) contrast.window = window;
  ui::next_in_row();
  ImGui::SetNextItemWidth(-FLT_MIN);
  draw_presets(contrast, statistics);

  ImGui::SetNextItemWidth(2 * field + ui::px(3));
  ui::drop_down(
      {"contrast.map", "The colour map. NaN is magenta, +inf orange and −inf cyan in all of them."},
      contrast.map);
  ui::next_in_row();
  ui::checkbox({"contrast.invert", "Run the colour map backwards"}, "Invert", contrast.inverted);
  if (contrast.map != ColourMap::tint) return;
  ImGui::SameLine();
  ImGui::ColorEdit3("##tint", contrast.tint.data(), ImGuiColorEditFlags_NoInputs);
  ui::describe({"contrast.tint", "The colour of the highest values"});
}

}  // namespace voxscope
