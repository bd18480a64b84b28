#include <fmt/ranges.h>
#include <implot.h>

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/panels/viewing/histogram.hpp"
#include "app/ui/widgets.hpp"
#include "app/views/vector_marks.hpp"
#include "base/text.hpp"
#include "sampling/explain/explanation_text.hpp"
#include "scene/shading.hpp"
#include "volume/labels/numbers.hpp"

namespace voxscope {
namespace {

using ui::px;

void edit_coordinate(const PanelContext& context, const ProbeReading& probe) {
  Scene& scene = context.scene;
  const TextureKind kind = probe.explanation.kind();
  const std::vector<std::string_view> names = argument_names(kind);
  std::vector<double> typed = argument_values(kind, probe.explanation.arguments);
  const float pin_width = px(40);
  // A level of detail needs fewer digits than a coordinate.
  const float lod_width = is_mipmapped(kind) ? px(38) : 0;
  const auto wide_fields = static_cast<float>(names.size() - (is_mipmapped(kind) ? 1 : 0));
  const float width =
      std::floor((ImGui::GetContentRegionAvail().x - pin_width - lod_width) / wide_fields) - px(3);
  for (std::size_t i = 0; i < names.size(); ++i) {
    ImGui::SetNextItemWidth(names[i] == "lod" ? lod_width - px(3) : width);
    const bool changed = ui::number(
        {fmt::format("probe.{}", names[i]),
         fmt::format("{}'s {} argument. Type any number.", function_name(kind), names[i])},
        typed[i]);
    ui::next_in_row();
    if (changed && names[i] == "lod") {
      scene.layer().sampler.mip.lod = typed[i];
    } else if (changed) {
      const bool is_index = i == coordinate_count(kind);
      typed[i] = is_index ? std::clamp<double>(std::trunc(typed[i]), INT32_MIN, INT32_MAX)
                          : finite_float(typed[i]);
      scene.probe.coordinate = coordinate_for(probe.sampling.call, arguments_from(kind, typed));
      scene.probe.pinned = true;
    }
  }
  if (ui::button({"probe.pin", "Stay at the crosshair, and do not follow the pointer (P)"}, "Pin",
                 -1, scene.probe.pinned))
    scene.probe.pinned = !scene.probe.pinned;
}

/// Empty unless the texel stands for several labels, or for one that is too large for it.
std::string hidden_labels(const ShownLayer& layer, const texture_unit::Trace& trace) try {
  if (!layer.is_labels || trace.is_border(0)) return "";
  const std::vector<Label> labels = layer.labels_at(trace.index(0));
  const bool is_plain = labels.size() == 1 && fits_in_texel(labels[0]);
  return is_plain ? "" : fmt::format("{}", fmt::join(labels, ", "));
} catch (const ValueMissing&) {
  return "";
}

void draw_result(const ProbeReading& probe, const ShownLayer& layer) {
  const Explanation& about = probe.explanation;
  const std::string value = result_text(about.result_type, about.value);
  const std::string call =
      fmt::format("{}{}", function_name(about.kind()),
                  about.results.size() > 1 ? std::string{'.', "xyzw"[about.shown]} : "");
  const ValueScale scale = result_scale(probe.view, about.descriptor.read_mode);
  const std::string labels = hidden_labels(layer, about.trace());
  // A float64 beyond float32's range is the largest texel.
  const bool is_cut = is_too_wide(probe.view.layout.dtype) && std::abs(about.real) > FLT_MAX &&
                      std::isfinite(about.real);
  const bool is_rescaled = scale != ValueScale{} || is_cut || !labels.empty();
  ImGui::AlignTextToFramePadding();
  {
    const ui::Font font(ui::Face::heading, 20);
    // A float32 that has been scaled has noise in its seventh digit.
    const std::string real = labels.empty() ? readable(about.real, 6) : labels;
    ui::paragraph(is_rescaled ? "Value = " + real : fmt::format("{} = {}", call, value),
                  ui::accent);
    ui::name_item(is_rescaled ? "probe.real" : "probe.value", is_rescaled ? real : value);
  }
  if (is_rescaled) ui::readout("probe.value", "Fetch gives", value);
  if (const std::span all(about.results); all.size() > 1) {
    // Two to a line, or it would be broken at a decimal point.
    std::string text = results_text(about.result_type, all.first(2), ", ");
    if (all.size() > 2) text += ",\n" + results_text(about.result_type, all.last(2), ", ");
    ui::readout("probe.values", all.size() > 2 ? "x, y, z, w" : "x, y", text);
  }
  if (probe.hardware) {
    const bool agree =
        std::equal(about.results.begin(), about.results.end(), probe.hardware->begin(),
                   [&](std::uint32_t model, std::uint32_t gpu) {
                     return same_result(about.result_type, gpu, model);
                   });
    ui::readout("probe.hardware", "This GPU",
                fmt::format("{}, {}",
                            results_text(about.result_type,
                                         std::span(*probe.hardware).subspan(about.shown, 1)),
                            agree ? "the same bits" : "unlike the model"),
                agree ? ui::good : ui::danger);
  }
  const bool is_point = about.descriptor.filter == Filter::point;
  // A NaN nearby is nothing to a point fetch that does not read it.
  const bool is_beside_nan = is_point && std::isnan(about.exact) && !std::isnan(about.real);
  if (!about.can_filter() || !labels.empty() || is_beside_nan) return;
  std::string exact = readable(scale.real(about.exact), is_rescaled ? 6 : 8);
  if (!std::isnan(about.difference()))
    exact += ", off by " + readable(about.difference() * scale.slope, 3);
  ui::readout("probe.exact", is_point ? "If blended" : "Exact", exact);
  ui::describe({"probe.exact_help",
                "Linear interpolation in double precision, and how far the fetch is from it"});
}

void draw_components(const PanelContext& context) try {
  const ShownLayer& layer = context.chosen();
  const std::string text = components_text(layer, voxel_of(context.pointed_position(layer)), ",\n");
  if (!text.empty() && !context.scene.probe.coordinate)
    ui::readout("probe.components", "Components", text);
} catch (const ValueMissing& missing) {
  ui::readout("probe.components", "Components", missing.is_pending ? "pending" : "unreadable");
}

bool reads_unwritten(const ShownLayer& layer, const ProbeReading& probe) {
  const Explanation::Level& level = probe.explanation.levels[0];
  for (unsigned k = 0; k < 8 && layer.data->unwritten && level.level == 0; ++k) {
    if (level.steps.uses(k) && !level.steps.is_border(k) &&
        layer.data->unwritten->holds(probe.texture.voxel_of(level.steps.index(k))))
      return true;
  }
  return false;
}

void draw_steps(const Steps& steps, ImU32 colour) {
  if (steps.lines.empty()) return;
  const ui::Font font(ui::Face::text, 14);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(2));
  ui::text(steps.argument, colour);
  ImGui::SameLine(px(steps.argument.size() == 1 ? 28 : 52));
  const std::string lines = fmt::format("{}", fmt::join(steps.lines, "\n"));
  ui::paragraph(lines, ui::bright);
  ui::name_item(fmt::format("probe.steps.{}", steps.argument), lines);
  ImGui::PopStyleVar();
}

/// "…99,…00,7" for "49999,50000,7". The steps above have the indices in full.
std::string last_digits(std::string_view indices) {
  std::vector<std::string> kept;
  for (const std::string_view index : words(indices, ",")) {
    const bool is_long = index.size() > 3 && is_digit(index.back());
    kept.push_back(is_long ? fmt::format("…{}", index.substr(index.size() - 2))
                           : std::string(index));
  }
  return fmt::format("{}", fmt::join(kept, ","));
}

/// Any two z planes side by side, each texel in the colour that the views give it.
void draw_texels(const PanelContext& context, const ProbeReading& probe, std::size_t level) {
  const Explanation& about = probe.explanation;
  const texture_unit::Trace& trace = about.levels[level].steps;
  const ImVec2 start = ImGui::GetCursorScreenPos() + ImVec2(0, px(4));
  const float width = ImGui::GetContentRegionAvail().x;
  const bool reads_one =
      about.descriptor.filter == Filter::point && about.kind() != TextureKind::gather;
  const unsigned count =
      reads_one
          ? 1
          : 1U << (about.kind() == TextureKind::array_1d ? 2 : coordinate_count(about.kind()));
  const ImVec2 size(count < 8 ? std::floor((width - px(2)) / 2) : std::floor((width - px(14)) / 4),
                    px(48));
  const ShownLayer& layer = context.chosen();
  const Contrast& contrast = context.scene.layer().contrast;
  const Range window = window_of(contrast, *layer.statistics);
  const ValueScale scale = result_scale(probe.view, about.descriptor.read_mode);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ui::Font font(ui::Face::text, 13);
  for (unsigned k = 0; k < count; ++k) {
    const ImVec2 low =
        start + ImVec2(static_cast<float>((k & 1U) + (k >> 2) * 2) * (size.x + px(2)) +
                           static_cast<float>(k >> 2) * px(8),
                       static_cast<float>((k >> 1) & 1U) * (size.y + px(2)));
    const bool used = trace.uses(k);
    list.AddRectFilled(low, low + size, ui::faded(ui::well, used ? 1 : 0.35F), px(3));
    if (!used) continue;
    const int weight = about.kind() == TextureKind::gather ? 0 : trace.weights[k];
    const double value = about.levels[level].values[k];
    const std::string labels = hidden_labels(layer, trace);
    list.AddRectFilled(low, low + ImVec2(px(4), size.y),
                       layer.is_labels
                           ? label_colour(static_cast<std::uint32_t>(std::llround(value)),
                                          table_of(layer.label_colours), layer.palette)
                           : colour_at(contrast, window, scale.real(value)));
    list.AddRectFilled(
        low + ImVec2(px(4), size.y - px(15)),
        low + ImVec2(px(4) + (size.x - px(4)) * static_cast<float>(weight) / 256, size.y),
        ui::faded(ui::accent, 0.3F));
    std::string index = corner_text(about, k, level);
    std::erase_if(index,
                  [](char letter) { return letter == '(' || letter == ')' || letter == ' '; });
    if (ImGui::CalcTextSize(index.c_str()).x > size.x - px(4)) index = last_digits(index);
    const ImVec2 middle = low + ImVec2(size.x / 2 + px(2), px(2));
    list.PushClipRect(low, low + size, true);
    ui::draw_label(list, middle, {0.5F, 0}, index, ui::muted);
    ui::draw_label(list, middle + ImVec2(0, px(15)), {0.5F, 0},
                   labels.empty() ? readable(scale.real(value), layer.is_labels ? 10 : 6) : labels);
    ui::draw_label(list, middle + ImVec2(0, px(31)), {0.5F, 0}, corner_role(about, k, level));
    list.PopClipRect();
  }
  ImGui::Dummy({width, (count <= 2 ? size.y : 2 * size.y) + px(6)});
  ui::describe(
      {level == 0 ? "probe.texels" : "probe.texels.coarser",
       fmt::format("The texels read, with their values and weights{}",
                   count == 8 ? ": the near z plane on the left, the far one on the right" : "")});
}

struct Curve {
  std::vector<double> x;
  std::vector<double> y;
};

std::size_t plotted_axes(const Explanation& about) {
  return std::max(coordinate_count(about.kind()), 1U);
}

void draw_plot(ProbeSettings& settings, const ProbeReading& probe) {
  const Explanation& about = probe.explanation;
  const std::size_t axis = std::min(settings.plot_axis, plotted_axes(about) - 1);
  const bool has_index = about.kind() == TextureKind::linear;
  const double in_level =
      has_index ? about.arguments.index + 0.5 : about.trace().axes[axis].position;
  const double reach = has_index ? 2e9 : 1e7;
  const double centre =
      std::clamp(in_level * probe.texel_size(about.levels[0])[axis], -reach, reach);
  const Range span{.low = centre - settings.plot_texels / 2,
                   .high = centre + settings.plot_texels / 2};
  const auto at = [&](double position) {
    Arguments moved = about.arguments;
    *std::array{&moved.x, &moved.y, &moved.z}[axis] =
        finite_float(position * to_vec(probe.sampling.texel)[axis]);
    if (has_index) moved.index = static_cast<std::int32_t>(std::floor(position));
    try {
      const Explanation point =
          explain(probe.texture, probe.sampling.descriptor, moved, probe.sampling.call.gathered);
      const ValueScale scale = result_scale(probe.view, about.descriptor.read_mode);
      return std::array{scale.real(point.value), scale.real(point.exact)};
    } catch (const ValueMissing&) {
      return std::array<double, 2>{NAN, NAN};
    }
  };
  constexpr int steps = 240;
  Curve sampled;
  Curve exact;
  Curve centres;
  for (int i = 0; i <= steps; ++i) {
    const auto [fetched, ideal] = at(sampled.x.emplace_back(span.at(1.0 * i / steps)));
    sampled.y.push_back(fetched);
    exact.y.push_back(ideal);
  }
  for (auto texel = std::llround(span.low);
       texel < std::llround(span.high) && settings.plot_texels <= 64; ++texel) {
    centres.y.push_back(at(centres.x.emplace_back(static_cast<double>(texel) + 0.5))[0]);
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
  ImPlot::PlotLine("fetch", sampled.x.data(), sampled.y.data(), steps + 1);
  ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, px(2.5F), colour(ui::bright), 0);
  ImPlot::PlotScatter("centres", centres.x.data(), centres.y.data(),
                      static_cast<int>(centres.x.size()));
  ImPlot::SetNextLineStyle(colour(ui::faded(ui::warning, 0.7F)), px(1));
  ImPlot::PlotInfLines("probe", &centre, 1);
  ImPlot::EndPlot();

  ui::name_item("probe.plot", readable(heights.low, 6) + " " + readable(heights.high, 6));
}

}  // namespace

void draw_probe_panel(const PanelContext& context) {
  if (const std::string& why = context.readings.why_no_probe; !why.empty()) {
    if (ui::advice("probe.missing", why, ui::muted,
                   context.scene.probe.coordinate ? "Go back to the crosshair" : ""))
      context.scene.probe.coordinate.reset();
  }
  if (!context.readings.probe) return;
  const ProbeReading& probe = *context.readings.probe;
  ProbeSettings& settings = context.scene.probe;
  edit_coordinate(context, probe);
  draw_result(probe, context.chosen());
  draw_components(context);
  if (reads_unwritten(context.chosen(), probe))
    ui::advice("probe.unwritten",
               "It reads memory that was never written, so the value there means nothing.");
  if (context.chosen().is_in_chunks())
    ui::advice("probe.in_parts",
               "This is the model's result for the whole volume. Each view samples only the level "
               "and region that it shows.",
               ui::muted);
  ImGui::Separator();
  const Explanation& about = probe.explanation;
  draw_steps(lod_steps(about), ui::muted);
  for (std::size_t axis = 0; axis < 3; ++axis)
    draw_steps(axis_steps(about, axis), ui::axis_colours[axis]);
  for (std::size_t level = 0; level < about.levels.size(); ++level) {
    if (is_mipmapped(about.kind()))
      ui::text(fmt::format("Level {}, {}", about.levels[level].level,
                           dims_text(about.levels[level].extent)),
               ui::muted);
    draw_texels(context, probe, level);
  }
  for (std::size_t axis = 0; axis < plotted_axes(about); ++axis) {
    const std::string letter(1, axis_letters[axis]);
    if (ui::button(
            {"probe.plot." + letter,
             "Plot along this axis: the fetch in blue, exact in grey, texel centres as dots"},
            letter, px(28), std::min(settings.plot_axis, plotted_axes(about) - 1) == axis)) {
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
