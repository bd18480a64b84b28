#include "app/views/overlays.hpp"

#include <glm/geometric.hpp>

#include <algorithm>

#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

using ui::px;

ImDrawList& list() { return *ImGui::GetWindowDrawList(); }

std::string unit_name(const Grid& grid) {
  if (grid.kind == Grid::Kind::unknown) return "voxels";
  if (grid.unit == "um") return "µm";
  return grid.unit.empty() ? "units" : grid.unit;
}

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

void draw_crosshair(const PlacedCell& placed, bool links_views) {
  const ImVec2 at = placed.on_screen(placed.space.crosshair());
  const auto [across, down] = slice_axes(placed.cell.axis);
  const float reach = links_views ? 1e4F : px(16);
  for (const float side : {-1.0F, 1.0F}) {
    const auto colour = [&](std::size_t axis) {
      return ui::faded(links_views ? ui::axis_colours[axis] : ui::bright, 0.7F);
    };
    list().AddLine(at + ImVec2(side * px(7), 0), at + ImVec2(side * reach, 0), colour(down), px(1));
    list().AddLine(at + ImVec2(0, side * px(7)), at + ImVec2(0, side * reach), colour(across),
                   px(1));
  }
}

void draw_directions(const PlacedCell& placed) {
  const Area& area = placed.cell.area;
  const Stack& stack = placed.space.stack(placed.cell.axis);
  const ui::Font font(ui::Face::heading);
  const auto draw = [&](std::string_view side, ImVec2 pivot, const dvec3& direction) {
    const std::string label = placed.space.direction_label(direction);
    const ImVec2 at =
        area.low + ImVec2(px(7), px(5)) + (area.size - ImVec2(px(14), px(10))) * pivot;
    ui::draw_label(list(), at, pivot, label);
    ui::name_area(fmt::format("{}.{}", placed.cell.name, side), at, at, label);
  };
  draw("left", {0, 0.5F}, -stack.right);
  draw("right", {1, 0.5F}, stack.right);
  draw("top", {0.5F, 0}, -stack.down);
  draw("bottom", {0.5F, 1}, stack.down);
}

void draw_scale_bar(const PlacedCell& placed, const Grid& grid) {
  const Area& area = placed.cell.area;
  const double per_unit = placed.viewport.pixel_size * placed.space.unit_length() *
                          ImGui::GetIO().DisplayFramebufferScale.x;
  const double most = per_unit * std::min(px(130), area.size.x / 3);
  double length = std::pow(10.0, std::floor(std::log10(most)));
  for (const double factor : {5, 2}) {
    if (length * factor > most) continue;
    length *= factor;
    break;
  }
  const ImVec2 start(area.low.x + px(12), area.high().y - px(13));
  const ImVec2 end = start + ImVec2(static_cast<float>(length / per_unit), px(3));
  list().AddRectFilled(start - ImVec2(1, 1), end + ImVec2(1, 1), IM_COL32(0, 0, 0, 170));
  list().AddRectFilled(start, end, ui::bright);
  const std::string unit = unit_name(grid);
  const std::string label = length == 1 && unit.ends_with('s')
                                ? "1 " + unit.substr(0, unit.size() - 1)
                                : fmt::format("{:g} {}", length, unit);
  ui::draw_label(list(), start - ImVec2(0, px(3)), {0, 1}, label);
  ui::name_area(placed.cell.name + ".scale", start, end, label);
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
  const double distance = length(grid.axes * (to - from));
  const std::string label = fmt::format("{:.4g} {}", distance, unit_name(grid));
  draw_label_on_plate(b + ImVec2(px(12), -px(22)), label, ui::bright);
  ui::name_area("ruler", a, b, label);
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
  if (const auto& sampler = placed.cell.sampler)
    return fmt::format("{}, {}", name_of(sampler->address[0]), name_of(sampler->filter));
  const Stack& stack = placed.space.stack(placed.cell.axis);
  std::string index = fmt::format("{:g}", std::round(placed.index * 1000) / 1000 + 0.0);
  if (placed.cell.role == SliceCell::Role::montage_tile) return index;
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
  if (!placed.view.annotations) return;
  if (is_view) {
    if (!context.scene.probe.coordinate || links_views) draw_crosshair(placed, links_views);
    const bool is_probing =
        context.scene.probe.pinned || (context.readings.pointer && !context.state.measuring);
    if (context.readings.probe && is_probing)
      draw_probe(placed, context.chosen(), *context.readings.probe);
    draw_directions(placed);
    draw_scale_bar(placed, grid);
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

void draw_legend(const Area& area, const ColourTable& colours, const Range& range) {
  const ImVec2 high = area.high() - ImVec2(px(12), px(9));
  const ImVec2 low = high - ImVec2(std::min(px(150), area.size.x * 0.38F), px(8));
  ui::draw_colour_bar(list(), low, high, colours);
  const ui::Font font(ui::Face::text, 13);
  ui::draw_label(list(), low - ImVec2(0, px(2)), {0, 1}, fmt::format("{:.5g}", range.low));
  ui::draw_label(list(), {high.x, low.y - px(2)}, {1, 1}, fmt::format("{:.5g}", range.high));
}

}  // namespace voxscope
