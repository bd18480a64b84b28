#include "app/views/markup_marks.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <numbers>

#include "scene/markups.hpp"

namespace voxscope {
namespace {

/// Beside a point, but within the area.
void draw_caption(ui::Pen& pen, const Area& area, ImVec2 point, const std::string& text) {
  const ImVec2 size(pen.width_of(text, {}), pen.px(15));
  const ImVec2 first = area.low + ImVec2(pen.px(8), pen.px(6));
  const ImVec2 last = area.high() - size - ImVec2(pen.px(8), pen.px(6));
  const ImVec2 corner(std::round(std::max(std::min(point.x + pen.px(11), last.x), first.x)),
                      std::round(std::max(std::min(point.y - pen.px(21), last.y), first.y)));
  const ImVec2 margin(pen.px(4), pen.px(2));
  if (text.empty()) return;
  pen.box(corner - margin, corner + size + margin, IM_COL32(0, 0, 0, 150));
  pen.label(corner, {0, 0}, text, {}, pen.ink());
}

/// False if it does not lie in the slice.
bool draw_ruler(ui::Pen& pen, const Ruler& ends, const MarkedSlice& marked, const std::string& name,
                const std::string& control) {
  const Stack& stack = marked.slice.space.stack(marked.slice.request.axis);
  const dvec3 from = to_vec(ends[0]);
  const dvec3 to = to_vec(ends[1]);
  if (std::max(std::abs(stack.index_of(from) - marked.slice.index),
               std::abs(stack.index_of(to) - marked.slice.index)) > 0.5)
    return false;
  const ImVec2 a = marked.place_of(from);
  const ImVec2 b = marked.place_of(to);
  const ImVec2 tick =
      ImVec2(a.y - b.y, b.x - a.x) * (pen.px(5) / std::max(std::hypot(b.x - a.x, b.y - a.y), 1.0F));
  for (const auto& [colour, width] : {std::pair(pen.rim(), 4.0F), {ui::warning, 2.0F}}) {
    pen.line(a, b, colour, width);
    for (const ImVec2 end : {a, b}) pen.line(end - tick, end + tick, colour, width);
  }
  const std::string length =
      fmt::format("{:.4g} {}", marked.grid.distance(from, to), marked.grid.unit_name());
  draw_caption(pen, marked.area, a.x > b.x ? a : b, name.empty() ? length : name + ": " + length);
  pen.name(control, a, b, length);
  return true;
}

std::vector<ImVec2> outline_of(const Sphere& sphere, const MarkedSlice& marked) {
  constexpr int sides = 96;
  const PlacedSlice& slice = marked.slice;
  const dvec3 centre = to_vec(sphere.centre);
  const dvec3 middle = slice.space.stack(slice.request.axis).moved_to(centre, slice.index);
  const double away = length(marked.grid.axes * (middle - centre));
  std::vector<ImVec2> corners;
  const double radius = std::sqrt(sphere.radius * sphere.radius - away * away);
  for (int i = 0; i < sides && away <= sphere.radius; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    const dvec3 way =
        slice.viewport.right * std::cos(angle) + slice.viewport.down * std::sin(angle);
    corners.push_back(marked.place_of(middle + way * (radius / length(marked.grid.axes * way))));
  }
  return corners;
}

}  // namespace

std::vector<ImVec2> outline_of(const Box& box, const MarkedSlice& marked, double index) {
  std::vector<ImVec2> corners;
  std::ranges::transform(marked.slice.space.cut(marked.slice.request.axis, index, box.dims(),
                                                {.offset = to_vec(box.first)}),
                         std::back_inserter(corners), marked.place_of);
  return corners;
}

void draw_markups(ui::Pen& pen, std::span<const Markup> markups, const MarkedSlice& marked,
                  bool names_all) {
  for (std::size_t rulers = 0; const Markup& markup : markups) {
    const std::string name = names_all || !has_automatic_name(markup) ? markup.name : "";
    if (markup.ruler) {
      const std::string control = rulers == 0 ? "ruler" : fmt::format("ruler.{}", rulers);
      rulers += draw_ruler(pen, *markup.ruler, marked, name, control) ? 1U : 0U;
      continue;
    }
    const std::vector<ImVec2> corners = markup.box
                                            ? outline_of(*markup.box, marked, marked.slice.index)
                                            : outline_of(markup.sphere.value(), marked);
    if (corners.empty()) continue;
    pen.loop(corners, pen.rim(), 4);
    pen.loop(corners, ui::warning, 1.5F);
    draw_caption(
        pen, marked.area,
        std::ranges::max(corners, {}, [](ImVec2 it) { return it.x - it.y; }) - ImVec2(pen.px(4), 0),
        name);
  }
}

}  // namespace voxscope
