#include "app/views/overlays.hpp"

#include <algorithm>

#include "app/ui/widgets.hpp"
#include "app/views/arrangement.hpp"
#include "app/views/crop_handles.hpp"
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

/// It is faint in a slice that is cropped away.
void draw_crop(const PanelContext& context, const MarkedSlice& marked, const std::string& view) {
  const Box* box = shown_crop(context.scene);
  if (box == nullptr) return;
  const PlacedSlice& slice = marked.slice;
  const Range inside =
      slice.space.indices_in(slice.request.axis, box->dims(), {.offset = to_vec(box->first)});
  const double nearest = std::clamp(slice.index, inside.low, inside.high);
  ui::WindowPen pen;
  pen.loop(outline_of(*box, marked, nearest),
           ui::faded(ui::accent, std::abs(nearest - slice.index) > 0.5 ? 0.35F : 0.9F), 1.5F);
  draw_crop_handles(context, view, marked.place_of);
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
  ui::WindowPen pen;
  const MarkedSlice marked{placed, grid, cell.area,
                           [&](const dvec3& at) { return placed.on_screen(at); }};
  if (is_view) draw_markups(pen, context.scene.markups, marked, context.scene.markups.size() > 1);
  if (!placed.view.annotations) return;
  if (is_view) {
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
    draw_crop(context, marked, cell.name);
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
