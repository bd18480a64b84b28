#include <fmt/ranges.h>
#include <implot.h>

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "engine/scene/shading.hpp"

namespace voxscope {
namespace {

using ui::px;

void edit_coordinate(const PanelContext& context, const ProbeReading& probe) {
  Scene& scene = context.scene;
  const Float3 at = probe.explanation.coordinate;
  Double3 typed{at.x, at.y, at.z};
  const float pin_width = px(40);
  const float width = std::floor((ImGui::GetContentRegionAvail().x - pin_width) / 3) - px(3);
  bool changed = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    ImGui::SetNextItemWidth(width);
    changed |=
        ui::number({fmt::format("probe.{}", axis_letters[axis]),
                    fmt::format("tex3D's {} argument. Type any number.", axis_letters[axis])},
                   typed[axis]);
    ui::next_in_row();
  }
  if (changed) {
    scene.probe.coordinate = to_float3(to_vec(typed));
    scene.probe.pinned = true;
  }
  if (ui::button({"probe.pin", "Stay at the crosshair, and do not follow the pointer (P)"}, "Pin",
                 -1, scene.probe.pinned))
    scene.probe.pinned = !scene.probe.pinned;
}

void draw_result(const ProbeReading& probe) {
  const Explanation& about = probe.explanation;
  const std::string value = result_text(about.result_type, about.value);
  ImGui::AlignTextToFramePadding();
  {
    const ui::Font font(ui::Face::heading, 20);
    ui::text("tex3D = " + value, ui::accent);
    ui::name_item("probe.value", value);
  }
  if (probe.hardware) {
    const bool agree = same_result(about.result_type, *probe.hardware, about.trace.result);
    ui::readout("probe.hardware", "This GPU",
                fmt::format("{}, {}",
                            result_text(about.result_type,
                                        result_value(about.result_type, *probe.hardware)),
                            agree ? "the same bits" : "unlike the model"),
                agree ? ui::good : ui::danger);
  }
  if (about.real != about.value && !std::isnan(about.value))
    ui::readout("probe.real", "Real units", fmt::format("{:.8g}", about.real));
  ui::readout("probe.exact", "Exact",
              fmt::format("{:.8g}, off by {:.2g}", about.exact, about.value - about.exact));
  ui::describe({"probe.exact_help",
                "Trilinear interpolation in double precision, and how far tex3D is from it"});
}

void draw_steps(const Explanation& about) {
  const ui::Font font(ui::Face::text, 14);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(2));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    ui::text(std::string(1, axis_letters[axis]), ui::axis_colours[axis]);
    ImGui::SameLine(px(28));
    const std::string steps = fmt::format("{}", fmt::join(axis_steps(about, axis), "\n"));
    ui::paragraph(steps, ui::bright);
    ui::name_item(fmt::format("probe.steps.{}", axis_letters[axis]), steps);
  }
  ImGui::PopStyleVar();
}

/// The two z planes side by side, each texel in the colour that the views give it.
void draw_texels(const PanelContext& context, const ProbeReading& probe) {
  const Explanation& about = probe.explanation;
  const ImVec2 start = ImGui::GetCursorScreenPos() + ImVec2(0, px(4));
  const float width = ImGui::GetContentRegionAvail().x;
  const bool is_point = about.descriptor.filter == Filter::point;
  const ImVec2 size(is_point ? width / 2 : std::floor((width - px(14)) / 4), px(48));
  const ShownLayer& layer = context.chosen();
  const Contrast& contrast = context.scene.layer().contrast;
  const Range window = window_of(contrast, *layer.statistics);
  const ValueScale scale = result_scale(probe.view, about.descriptor.read_mode);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ui::Font font(ui::Face::text, 13);
  for (unsigned k = 0; k < (is_point ? 1U : 8U); ++k) {
    const ImVec2 low =
        start + ImVec2(static_cast<float>((k & 1U) + (k >> 2) * 2) * (size.x + px(2)) +
                           static_cast<float>(k >> 2) * px(8),
                       static_cast<float>((k >> 1) & 1U) * (size.y + px(2)));
    const bool used = about.trace.uses(k);
    list.AddRectFilled(low, low + size, ui::faded(ui::well, used ? 1 : 0.35F), px(3));
    if (!used) continue;
    const int weight = about.trace.weights[k];
    const double value = about.texel_values[k];
    list.AddRectFilled(low, low + ImVec2(px(4), size.y),
                       layer.is_labels
                           ? label_colour(static_cast<std::uint32_t>(std::llround(value)),
                                          table_of(layer.label_colours))
                           : colour_at(contrast, window, scale.real(value)));
    list.AddRectFilled(
        low + ImVec2(px(4), size.y - px(15)),
        low + ImVec2(px(4) + (size.x - px(4)) * static_cast<float>(weight) / 256, size.y),
        ui::faded(ui::accent, 0.3F));
    std::string index = corner_text(about.trace, k);
    std::erase_if(index,
                  [](char letter) { return letter == '(' || letter == ')' || letter == ' '; });
    const ImVec2 middle = low + ImVec2(size.x / 2 + px(2), px(2));
    list.PushClipRect(low, low + size, true);
    ui::draw_label(list, middle, {0.5F, 0}, index, ui::muted);
    ui::draw_label(list, middle + ImVec2(0, px(15)), {0.5F, 0},
                   fmt::format("{:.{}g}", value, layer.is_labels ? 10 : 6));
    ui::draw_label(list, middle + ImVec2(0, px(31)), {0.5F, 0}, fmt::format("{}/256", weight),
                   ui::accent);
    list.PopClipRect();
  }
  ImGui::Dummy({width, (is_point ? size.y : 2 * size.y) + px(6)});
  ui::describe({"probe.texels",
                "The texels read, with their values and weights: the near z plane on the left, the "
                "far one on the right"});
}

struct Curve {
  std::vector<double> x;
  std::vector<double> y;
};

// ImPlot's own fitting lags a frame behind.
Range finite_range(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  const double margin = low < high ? 0 : std::max(std::abs(low) / 10, 0.5);
  return {.low = low - margin, .high = high + margin};
}

void draw_plot(ProbeSettings& settings, const ProbeReading& probe) {
  const Explanation& about = probe.explanation;
  const std::size_t axis = settings.plot_axis;
  const double centre = std::clamp(about.trace.axes[axis].position, -1e7, 1e7);
  const Range span{.low = centre - settings.plot_texels / 2,
                   .high = centre + settings.plot_texels / 2};
  const auto at = [&](double position) {
    dvec3 coordinate = to_vec(about.coordinate);
    coordinate[static_cast<int>(axis)] = position * component(to_vec(probe.sampling.texel), axis);
    return explain(probe.view, about.descriptor, to_float3(coordinate));
  };
  constexpr int steps = 240;
  Curve sampled;
  Curve exact;
  Curve centres;
  for (int i = 0; i <= steps; ++i) {
    const Explanation point = at(sampled.x.emplace_back(span.at(1.0 * i / steps)));
    sampled.y.push_back(point.value);
    exact.y.push_back(point.exact);
  }
  for (auto texel = std::llround(span.low);
       texel < std::llround(span.high) && settings.plot_texels <= 64; ++texel) {
    centres.y.push_back(at(centres.x.emplace_back(static_cast<double>(texel) + 0.5)).value);
  }

  const ui::Font font(ui::Face::text, 13);
  const float height = std::clamp(ImGui::GetContentRegionAvail().y - px(2), px(84), px(200));
  if (!ImPlot::BeginPlot("##line", {-1, height}, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs))
    return;
  const Range heights = finite_range(sampled.y);
  ImPlot::SetupAxisLimits(ImAxis_Y1, heights.at(-0.1), heights.at(1.1), ImPlotCond_Always);
  ImPlot::SetupAxisLimits(ImAxis_X1, span.low, span.high, ImPlotCond_Always);

  const auto colour = ImGui::ColorConvertU32ToFloat4;
  ImPlot::SetNextLineStyle(colour(ui::faded(ui::muted, 0.6F)), px(1));
  ImPlot::PlotLine("exact", sampled.x.data(), exact.y.data(), steps + 1);
  ImPlot::SetNextLineStyle(colour(ui::accent));
  ImPlot::PlotLine("tex3D", sampled.x.data(), sampled.y.data(), steps + 1);
  ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, px(2.5F), colour(ui::bright), 0);
  ImPlot::PlotScatter("centres", centres.x.data(), centres.y.data(),
                      static_cast<int>(centres.x.size()));
  ImPlot::SetNextLineStyle(colour(ui::faded(ui::warning, 0.7F)), px(1));
  ImPlot::PlotInfLines("probe", &centre, 1);
  ImPlot::EndPlot();

  ui::name_item("probe.plot");
}

}  // namespace

void draw_probe_panel(const PanelContext& context) {
  if (!context.readings.probe) return;
  const ProbeReading& probe = *context.readings.probe;
  ProbeSettings& settings = context.scene.probe;
  edit_coordinate(context, probe);
  draw_result(probe);
  ImGui::Separator();
  draw_steps(probe.explanation);
  draw_texels(context, probe);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string letter(1, axis_letters[axis]);
    if (ui::button({"probe.plot." + letter,
                    "Plot along this axis: tex3D in blue, exact in grey, texel centres as dots"},
                   letter, px(28), settings.plot_axis == axis)) {
      settings.plot_axis = axis;
    }
    ui::next_in_row();
  }
  ImGui::SetNextItemWidth(-FLT_MIN);
  ui::slider(
      {"probe.plot.span", "The width of the plot. Below a tenth of a texel, the 256 steps show."},
      settings.plot_texels, 0.01, 1000, "%.3g texels wide",
      ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoRoundToFormat);
  draw_plot(settings, probe);
}

}  // namespace voxscope
