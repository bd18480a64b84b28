#include <implot.h>

#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/panels/viewing/histogram.hpp"
#include "app/ui/widgets.hpp"
#include "engine/pictures/volume_picture.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

// Height is the square root of opacity, which leaves room for the faint values that matter most.
ImVec2 on_plot(const TransferPoint& point) {
  return ImPlot::PlotToPixels(point.value, std::sqrt(point.opacity));
}

ImVec4 colour_of(const TransferPoint& point, float opacity = 1) {
  return {point.colour[0], point.colour[1], point.colour[2], opacity};
}

void draw_curve(const TransferFunction& points) {
  constexpr int steps = 96;
  const ImPlotRange limits = ImPlot::GetPlotLimits().X;
  const float ground = ImPlot::PlotToPixels(0, 0).y;
  ImDrawList& list = *ImPlot::GetPlotDrawList();
  ImPlot::PushPlotClipRect();
  for (int i = 0; i < steps; ++i) {
    const TransferPoint left = evaluate(points, limits.Min + limits.Size() * i / steps);
    const ImVec2 a = on_plot(left);
    const ImVec2 b = on_plot(evaluate(points, limits.Min + limits.Size() * (i + 1) / steps));
    list.AddRectFilled({a.x, (a.y + b.y) / 2}, {b.x, ground},
                       ImGui::ColorConvertFloat4ToU32(colour_of(left, 0.45F)));
    list.AddLine(a, b, ui::bright, ui::px(1));
  }
  ImPlot::PopPlotClipRect();
}

/// Inside a plot. `selected` is the point whose colour can be changed.
void edit_points(TransferFunction& points, int& selected) {
  bool any_hovered = false;
  for (std::size_t i = 0; i < points.size(); ++i) {
    double value = points[i].value;
    double height = std::sqrt(points[i].opacity);
    bool clicked = false;
    bool hovered = false;
    const auto id = static_cast<int>(i);
    if (ImPlot::DragPoint(id, &value, &height, colour_of(points[i]), ui::px(id == selected ? 6 : 4),
                          0, &clicked, &hovered)) {
      points[i].value = std::clamp(value, i > 0 ? points[i - 1].value : -1e300,
                                   i + 1 < points.size() ? points[i + 1].value : 1e300);
      points[i].opacity = std::pow(std::clamp(height, 0.0, 1.0), 2);
      selected = id;
    }
    ui::name_area(fmt::format("rendering.point.{}", i), on_plot(points[i]), on_plot(points[i]));
    if (clicked) selected = id;
    any_hovered |= hovered;
    if (hovered && ImGui::IsMouseClicked(ImGuiMouseButton_Right) && points.size() > 2) {
      points.erase(points.begin() + id);
      return;
    }
  }
  if (!any_hovered && ImPlot::IsPlotHovered() &&
      ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && points.size() < max_transfer_points) {
    TransferPoint added = evaluate(points, ImPlot::GetPlotMousePos().x);
    added.opacity = std::pow(std::clamp(ImPlot::GetPlotMousePos().y, 0.0, 1.0), 2);
    const auto place = points.insert(
        std::ranges::upper_bound(points, added.value, {}, &TransferPoint::value), added);
    selected = static_cast<int>(place - points.begin());
  }
}

void edit_transfer(Scene& scene, const Statistics& statistics) {
  Layer& layer = scene.layer();
  Material& material = layer.material;
  ui::label("Preset");
  if (ui::drop_down({"rendering.preset", "A transfer function to start from"}, material.preset))
    material.transfer.reset();
  const TransferFunction before = transfer_of(among_others(scene, layer), statistics);
  TransferFunction points = before;
  const ImGuiID selection = ImGui::GetID("selected point");
  int selected = ImGui::GetStateStorage()->GetInt(selection);
  if (begin_histogram("##transfer", statistics,
                      {.low = points.front().value, .high = points.back().value}, ui::px(140))) {
    draw_curve(points);
    edit_points(points, selected);
    ImPlot::EndPlot();
  }
  selected = std::min(selected, static_cast<int>(points.size()) - 1);
  ImGui::GetStateStorage()->SetInt(selection, selected);
  ImGui::ColorEdit3("##colour", points[static_cast<std::size_t>(selected)].colour.data(),
                    ImGuiColorEditFlags_NoInputs);
  ui::describe({"rendering.colour", "The colour of the larger point"});
  ImGui::SameLine();
  ui::paragraph("Drag a point. Double click adds one, and right click removes it.");
  if (points != before) material.transfer = points;
  ui::label("Edges");
  ui::percentage(
      {"rendering.edges",
       "Let opacity follow the gradient, so that what is even fades and boundaries stay"},
      material.edges);
}

void edit_iso_value(Layer& layer, const Statistics& statistics) {
  Material& material = layer.material;
  double value = iso_value_of(layer, statistics);
  if (begin_histogram("##iso", statistics, {.low = value, .high = value}, ui::px(100))) {
    if (ImPlot::DragLineX(0, &value, ImGui::ColorConvertU32ToFloat4(ui::accent), ui::px(2)))
      material.iso_value = value;
    ImPlot::EndPlot();
  }
  ui::label("Value");
  if (ui::number({"rendering.iso", "The surface is where tex3D first reaches this, in real units"},
                 value))
    material.iso_value = value;
}

void edit_crop(const PanelContext& context) {
  std::optional<Box>& crop = context.scene.rendering.crop;
  bool is_on = crop.has_value();
  ui::label("Crop");
  if (ui::checkbox({"rendering.crop", "Show only a box. Drag its handles, in 3D or in a slice."},
                   "To a box", is_on))
    crop = is_on ? std::optional(whole_box(context.space().dims())) : std::nullopt;
  if (crop) edit_box("rendering.crop", *crop);
}

}  // namespace

void draw_rendering_panel(const PanelContext& context) {
  Rendering& rendering = context.scene.rendering;
  Arrangement& arrangement = context.scene.view.arrangement;
  const Statistics& statistics = *context.chosen().statistics;
  ui::heading("3D view");
  if (!context.scene.view.shows_3d() &&
      ui::button({"rendering.show", "Beside the slice (2)"}, "Show the 3D view", -1, true))
    arrangement = Arrangement::pair;
  ui::segments({"rendering.mode", "How the samples along a ray are combined"}, rendering.mode,
               name_list("Maximum", "Composite", "Isosurface"));
  edit_crop(context);
  Layer& layer = context.scene.layer();
  if (layer.is_for_comparing()) {
    ui::paragraph("A layer that is there to be compared is not shown in 3D.");
  } else if (context.chosen().is_labels) {
    ui::paragraph(
        "Labels are surfaces, whatever the mode. Outlined ones are faint but for their borders.");
  } else if (rendering.mode == RayMode::mip) {
    ui::paragraph("The highest value on each ray, through the slices' contrast and colour map.");
  } else if (rendering.mode == RayMode::iso) {
    edit_iso_value(layer, statistics);
  } else {
    edit_transfer(context.scene, statistics);
  }
  if (context.scene.layers.size() > 1 || layer.material.opacity) {
    ui::label("Opacity");
    double opacity = opacity_in_3d(context.scene, context.shown, context.scene.chosen);
    if (ui::percentage({"rendering.opacity", "How much this layer hides of those behind it"},
                       opacity))
      layer.material.opacity = opacity;
  }
  const bool may_be_flat = rendering.mode == RayMode::composite || context.chosen().is_labels;
  if (may_be_flat)
    ui::checkbox(
        {"rendering.shaded", "Light samples by the gradient, which takes six more tex3D calls"},
        "Shading", rendering.shaded);
  if (may_be_flat ? rendering.shaded : rendering.mode == RayMode::iso)
    ui::checkbox(
        {"rendering.shadows", "Darken hollows and creases. A slow view does so when it rests"},
        "Soft shadows", rendering.shadows);

  ui::heading("Scene");
  ui::label("Projection");
  std::size_t projection = rendering.camera.perspective ? 0 : 1;
  ui::segments({"rendering.projection", "Whether the rays spread from an eye, or run side by side"},
               name_list("perspective", "orthographic"), name_list("Perspective", "Orthographic"),
               projection);
  rendering.camera.perspective = projection == 0;
  ui::label("Slices");
  ui::segments({"rendering.slices", "Where the slice views lie"}, rendering.slices,
               name_list("None", "Outlines", "Images"));
  ui::label("Clip");
  ui::segments(
      {"rendering.clip",
       "Cut away the slices below or above the present one. Scrub or tilt it to move the cut."},
      rendering.clip, name_list("Off", "Below", "Above"));
  ui::label("Step");
  ui::slider({"rendering.step", "Between the tex3D calls along a ray"}, rendering.step, 0.1, 2,
             "%.2f voxel", ImGuiSliderFlags_Logarithmic);
  ui::paragraph(
      "Drag to orbit, wheel to zoom, middle drag to pan. A click on a surface moves the crosshair "
      "there.");
}

}  // namespace voxscope
