#include "app/views/overlays.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <numbers>

#include "app/ui/widgets.hpp"
#include "app/views/arrangement.hpp"
#include "app/views/marks.hpp"

namespace voxscope {
namespace {

using ui::px;

ImDrawList& list() { return *ImGui::GetWindowDrawList(); }

/// Of the chosen layer, whose outside may be shown.
void draw_volume_edge(const PlacedCell& placed, const ShownLayer& layer) {
  const Mapping to_reference = layer.from_reference.inverse();
  const Range inside = placed.space.indices_in(placed.cell.axis, layer.grid.dims, to_reference);
  const double nearest = std::clamp(placed.index, inside.low, inside.high);
  std::vector<ImVec2> corners;
  for (const dvec3& corner :
       placed.space.cut(placed.cell.axis, nearest, layer.grid.dims, to_reference))
    corners.push_back(placed.on_screen(corner));
  float opacity = placed.view.show_outside ? 0.9F : 0.14F;
  if (std::abs(nearest - placed.index) > 0.5) opacity = std::min(opacity, 0.35F);
  list().AddPolyline(corners.data(), static_cast<int>(corners.size()),
                     ui::faded(ui::bright, opacity), ImDrawFlags_Closed, px(1));
}

void draw_ruler(const PlacedCell& placed, const std::array<Double3, 2>& ends, const Grid& grid) {
  const Stack& stack = placed.space.stack(placed.cell.axis);
  const dvec3 from = to_vec(ends[0]);
  const dvec3 to = to_vec(ends[1]);
  if (std::max(std::abs(stack.index_of(from) - placed.index),
               std::abs(stack.index_of(to) - placed.index)) > 0.5)
    return;
  const ImVec2 a = placed.on_screen(from);
  const ImVec2 b = placed.on_screen(to);
  list().AddLine(a, b, IM_COL32(0, 0, 0, 170), px(4));
  list().AddLine(a, b, ui::warning, px(2));
  for (const ImVec2 end : {a, b}) list().AddCircleFilled(end, px(3.5F), ui::warning);
  const double distance = grid.distance(from, to);
  const std::string label = fmt::format("{:.4g} {}", distance, grid.unit_name());
  const Area& area = placed.cell.area;
  const ImVec2 last = area.high() - ImGui::CalcTextSize(label.c_str()) - ImVec2(px(8), px(8));
  draw_label_on_plate({std::max(std::min(b.x + px(12), last.x), area.low.x + px(8)),
                       std::max(std::min(b.y - px(22), last.y), area.low.y + px(8))},
                      label, ui::bright);
  ui::name_area("ruler", a, b, label);
}

void draw_outline(const std::vector<ImVec2>& corners) {
  for (const auto& [colour, width] :
       {std::pair<ImU32, float>(IM_COL32(0, 0, 0, 170), 4), {ui::warning, 1.5F}})
    list().AddPolyline(corners.data(), static_cast<int>(corners.size()), colour, ImDrawFlags_Closed,
                       px(width));
}

void draw_box(const PlacedCell& placed, const Box& box) {
  const Int3 dims = voxel_of(to_vec(box.last) - to_vec(box.first) + 1.0);
  std::vector<ImVec2> corners;
  for (const dvec3& corner :
       placed.space.cut(placed.cell.axis, placed.index, dims, {.offset = to_vec(box.first)}))
    corners.push_back(placed.on_screen(corner));
  draw_outline(corners);
}

void draw_sphere(const PlacedCell& placed, const Sphere& sphere, const Grid& grid) {
  constexpr int sides = 96;
  const dvec3 centre = to_vec(sphere.centre);
  const dvec3 middle = placed.space.stack(placed.cell.axis).moved_to(centre, placed.index);
  const double away = length(grid.axes * (middle - centre));
  if (away > sphere.radius) return;
  const double radius = std::sqrt(sphere.radius * sphere.radius - away * away);
  std::vector<ImVec2> corners;
  for (int i = 0; i < sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    const dvec3 way =
        placed.viewport.right * std::cos(angle) + placed.viewport.down * std::sin(angle);
    corners.push_back(placed.on_screen(middle + way * (radius / length(grid.axes * way))));
  }
  draw_outline(corners);
}

void draw_split(const Area& area, double split) {
  const float x = area.low.x + area.size.x * static_cast<float>(split);
  const ImVec2 handle(x, area.low.y + area.size.y / 4);
  list().AddLine({x, area.low.y}, {x, area.high().y}, ui::bright, px(2));
  list().AddCircleFilled(handle, px(7), ui::bright);
  ui::draw_label(list(), handle - ImVec2(px(12), 0), {1, 0.5F}, "A");
  ui::draw_label(list(), handle + ImVec2(px(12), 0), {0, 0.5F}, "B");
}

std::string title_of(const PanelContext& context, const PlacedCell& placed) {
  std::string index =
      tile_title(placed.cell, placed.space.slice_number(placed.cell.axis, placed.index));
  if (placed.cell.role != SliceCell::Role::view) return index;
  const Stack& stack = placed.space.stack(placed.cell.axis);
  std::string title = fmt::format("{} {}", placed.space.view_name(placed.cell.axis), index);
  if (placed.index < stack.first - 0.5 || placed.index >= stack.last + 0.5) title += ", outside";
  if (placed.view.tilt != Double3{}) title += ", tilted";
  if (placed.view.slab_layers > 1)
    title += fmt::format(", {} of {}", name_of(placed.view.slab_mode), placed.view.slab_layers);
  const ShownLayer& chosen = context.chosen();
  if (const std::string part = part_taken(chosen.texture, chosen.view.dims());
      !part.empty() && !context.shown.launch)
    title += fmt::format(", {} of {}", function_name(chosen.texture.kind), part);
  if (context.shown.launch) title += " of the 3D launch's buffer";
  for (const Layer& layer : std::span(context.scene.layers).subspan(1)) {
    if (!layer.visible || context.shown.launch) continue;
    if (layer.blend == Blend::difference) return title + ", A − B";
    if (layer.blend == Blend::over && layer.twin != Twin::none) return title + ", B";
  }
  return title;
}

}  // namespace

void draw_label_on_plate(ImVec2 corner, const std::string& text, ImU32 colour) {
  const ImVec2 margin(px(5), px(2));
  list().AddRectFilled(corner - margin, corner + ImGui::CalcTextSize(text.c_str()) + margin,
                       IM_COL32(0, 0, 0, 150), px(4));
  ui::draw_label(list(), corner, {0, 0}, text, colour);
}

void draw_slice_overlays(const PanelContext& context, const PlacedCell& placed) {
  const SliceCell& cell = placed.cell;
  const Grid& grid = context.shown.reference(context.scene).grid;
  const bool is_view = cell.role == SliceCell::Role::view;
  const bool links_views =
      placed.view.arrangement == Arrangement::three || placed.view.arrangement == Arrangement::four;
  draw_volume_edge(placed, context.chosen());
  if (context.scene.is_split() && !cell.sampler) draw_split(cell.area, placed.view.split);
  if (is_view && placed.view.ruler) draw_ruler(placed, *placed.view.ruler, grid);
  if (is_view && placed.view.box) draw_box(placed, *placed.view.box);
  if (is_view && placed.view.sphere) draw_sphere(placed, *placed.view.sphere, grid);
  if (!placed.view.annotations) return;
  if (is_view) {
    ui::WindowPen pen;
    const ImVec2 crosshair = placed.on_screen(placed.space.crosshair());
    const auto [across, down] = slice_axes(cell.axis);
    if (links_views) {
      draw_crosshair(pen, crosshair, within_letters(pen, cell.area),
                     {ui::axis_colours[down], ui::axis_colours[across]});
    } else if (!context.scene.probe.coordinate) {
      draw_small_crosshair(pen, crosshair);
    }
    const bool is_probing = context.scene.probe.pinned ||
                            (context.readings.pointer && context.state.tool == Tool::none);
    if (context.readings.probe && is_probing)
      draw_probe(placed, context.chosen(), *context.readings.probe);
    draw_directions(pen, cell, placed.space);
    draw_scale_bar(pen, cell.name, cell.area,
                   placed.viewport.pixel_size * placed.space.unit_length() *
                       ImGui::GetIO().DisplayFramebufferScale.x,
                   grid);
  }
  const ui::Font font(ui::Face::heading);
  const std::string title = title_of(context, placed);
  draw_label_on_plate(cell.area.low + ImVec2(px(9), px(6)), title,
                      links_views ? ui::axis_colours[cell.axis] : ui::bright);
  ui::name_area(cell.name + ".title", cell.area.low, cell.area.low, title);
  if (cell.has_keys && (links_views || !is_view))
    list().AddRect(cell.area.low, cell.area.high(), ui::faded(ui::accent, is_view ? 0.45F : 1), 0,
                   0, px(2));
}

}  // namespace voxscope
