#include "app/views/marks.hpp"

#include <algorithm>

#include "scene/ray_setup.hpp"

namespace voxscope {
namespace {

constexpr ui::Pen::Lettering letters{.face = ui::Face::heading};

}  // namespace

void draw_crosshair(ui::Pen& pen, ImVec2 at, const Area& area,
                    const std::array<ImU32, 2>& colours) {
  // One without colours of its own has only its rim to set it off from white.
  const float rim_opacity = colours[0] == colours[1] ? 0.7F : 0.35F;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const float low = area.low[axis];
    const float high = area.high()[axis];
    for (const auto& [start, end] : {std::pair(low, std::min(at[axis] - pen.px(7), high)),
                                     {std::max(at[axis] + pen.px(7), low), high}}) {
      if (start >= end) continue;
      ImVec2 from = at;
      ImVec2 to = at;
      from[axis] = start;
      to[axis] = end;
      pen.line(from, to, ui::faded(pen.rim(), rim_opacity), 3);
      pen.line(from, to, ui::faded(colours[axis], 0.85F), 1);
    }
  }
}

void draw_small_crosshair(ui::Pen& pen, ImVec2 at) {
  const ImVec2 reach(pen.px(16), pen.px(16));
  draw_crosshair(pen, at, {.low = at - reach, .size = reach * 2}, {pen.ink(), pen.ink()});
}

Area within_letters(const ui::Pen& pen, const Area& area) {
  const ImVec2 margin(pen.px(26), pen.px(24));
  return {.low = area.low + margin, .size = area.size - margin * 2};
}

void draw_directions(ui::Pen& pen, const SliceCell& cell, const Space& space) {
  const Stack& stack = space.stack(cell.axis);
  const ImVec2 margin(pen.px(7), pen.px(5));
  const auto draw = [&](std::string_view side, ImVec2 pivot, const dvec3& direction) {
    const std::string label = space.direction_label(direction);
    const ImVec2 at = cell.area.low + margin + (cell.area.size - margin * 2) * pivot;
    pen.label(at, pivot, label, letters, pen.ink());
    pen.name(fmt::format("{}.{}", cell.name, side), at, at, label);
  };
  draw("left", {0, 0.5F}, -stack.right);
  draw("right", {1, 0.5F}, stack.right);
  draw("top", {0.5F, 0}, -stack.down);
  draw("bottom", {0.5F, 1}, stack.down);
}

void draw_scale_bar(ui::Pen& pen, const std::string& view_name, const Area& area, double length,
                    const Grid& grid, std::string_view where) {
  const double most = length * std::min(pen.px(130), area.size.x / 3);
  double shown = std::pow(10.0, std::floor(std::log10(most)));
  for (const double factor : {5, 2}) {
    if (shown * factor > most) continue;
    shown *= factor;
    break;
  }
  const ImVec2 start(std::round(area.low.x + pen.px(12)), std::round(area.high().y - pen.px(13)));
  const ImVec2 end = start + ImVec2(static_cast<float>(shown / length), std::round(pen.px(3)));
  pen.box(start - ImVec2(1, 1), end + ImVec2(1, 1), pen.rim());
  pen.box(start, end, pen.ink());
  const std::string unit = grid.unit_name();
  const std::string label = shown == 1 && unit.ends_with('s')
                                ? "1 " + unit.substr(0, unit.size() - 1)
                                : fmt::format("{:g} {}", shown, unit);
  pen.label(start - ImVec2(0, pen.px(3)), {0, 1}, label + std::string(where), {}, pen.ink());
  pen.name(view_name + ".scale", start, end, label);
}

void draw_compass(ui::Pen& pen, const Area& area, const Space& space, const Camera& camera) {
  const Projection level(space, {.yaw = camera.yaw, .pitch = camera.pitch, .perspective = false},
                         {1, 1});
  const ImVec2 centre = area.high() - ImVec2(pen.px(44), pen.px(42));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    dvec3 direction = to_vec(along(axis, 1));
    // Of a patient's two sides, it names the one that faces the viewer.
    if (space.is_anatomical() && level.depth_of(space.position(direction)) > 1e-6)
      direction = -direction;
    const dvec2 seen = (level.pixel_at(space.position(direction)) - 0.5) * level.pixel_size();
    const ImVec2 way(static_cast<float>(seen.x), static_cast<float>(seen.y));
    pen.line(centre, centre + way * pen.px(21), pen.rim(), 4);
    pen.line(centre, centre + way * pen.px(21), ui::axis_colours[axis], 2);
    const ImVec2 at =
        centre + way * pen.px(21) + way * (pen.px(10) / std::max(std::hypot(way.x, way.y), 0.05F));
    const std::string label = space.direction_label(direction);
    pen.label(at, {0.5F, 0.5F}, label, letters, pen.ink());
    pen.name(fmt::format("view.3d.compass.{}", axis_letters[axis]), at, at, label);
  }
}

}  // namespace voxscope
