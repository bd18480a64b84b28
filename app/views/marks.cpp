#include "app/views/marks.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "scene/ray_setup.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

constexpr ui::Pen::Lettering letters{.face = ui::Face::heading};
constexpr ui::Pen::Lettering small{.size = 13};

/// Without its end, if it is too wide.
std::string shortened(const ui::Pen& pen, std::string text, float width) {
  if (pen.width_of(text, small) <= width) return text;
  const auto continues_a_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  text.resize(std::min<std::size_t>(text.size(), 200));
  while (!text.empty() && pen.width_of(text + "…", small) > width) {
    while (text.size() > 1 && continues_a_character(text.back())) text.pop_back();
    text.pop_back();
  }
  return text.empty() ? "" : text + "…";
}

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
                    const Grid& grid) {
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
  pen.label(start - ImVec2(0, pen.px(3)), {0, 1}, label, {}, pen.ink());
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

std::vector<Legend> legends_of(const Scene& scene, const Shown& shown, const Drawn* drawn) {
  if (drawn != nullptr && drawn->job.measured) {
    const BlendLayer& difference = drawn->job.blend.layers[*drawn->job.measured];
    const PicturePart& lower = drawn->job.parts[static_cast<std::size_t>(difference.minuend)];
    const double reach =
        result_scale(lower.view, get<SliceJob>(lower.job).sampling.descriptor.read_mode).slope /
        difference.shading.rising.slope;
    return {{"A − B", difference.shading.colours, {.low = -reach, .high = reach}}};
  }
  std::vector<Legend> legends;
  // Surfaces do not have the colours of the slices' values.
  if (scene.view.arrangement == Arrangement::volume && scene.rendering.mode != RayMode::mip)
    return legends;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const Layer& layer = scene.layers[i];
    if (!layer.visible || shown.layers[i].is_labels || layer.twin != Twin::none) continue;
    const Range window = window_of(layer.contrast, *shown.layers[i].statistics);
    legends.push_back({shown.layers[i].name, colour_bar(layer.contrast, window), window});
  }
  if (legends.size() == 1) legends[0].name.clear();
  return legends;
}

void draw_legends(ui::Pen& pen, const Area& strip, std::span<const Legend> legends) {
  const float gap = pen.px(6);
  const float room = (strip.size.x - 2 * gap) / static_cast<float>(legends.size());
  const float middle = std::round(strip.low.y + strip.size.y / 2);
  float right = strip.high().x - 2 * gap;
  for (std::size_t index = legends.size(); index-- > 0;) {
    const Legend& legend = legends[index];
    const std::string low = readable(legend.range.low, 4);
    const std::string high = readable(legend.range.high, 4);
    const float spare = room - pen.width_of(low, small) - pen.width_of(high, small) - 6 * gap;
    const float width = std::round(std::clamp(spare / 2, pen.px(12), pen.px(150)));
    const auto write = [&](const std::string& text, float opacity) {
      pen.label({std::round(right), middle}, {1, 0.5F}, text, small, ui::faded(pen.ink(), opacity));
      right -= pen.width_of(text, small) + gap;
    };
    write(high, 1);
    const ImVec2 corner(std::round(right - width), middle - std::round(pen.px(4)));
    const ImVec2 size(width, 2 * std::round(pen.px(4)));
    pen.box(corner - ImVec2(1, 1), corner + size + ImVec2(1, 1), ui::faded(pen.ink(), 0.45F));
    for (int column = 0; column < static_cast<int>(width); ++column) {
      const auto x = static_cast<float>(column);
      pen.box(corner + ImVec2(x, 0), corner + ImVec2(x + 1, size.y),
              legend.colours[static_cast<std::size_t>(std::lround(255 * x / (width - 1)))]);
    }
    pen.name(fmt::format("legend.{}", index), corner, corner + size,
             fmt::format("{} {}", low, high));
    right -= width + gap;
    write(low, 1);
    write(shortened(pen, legend.name, spare - width), 0.7F);
    right -= 2 * gap;
  }
}

}  // namespace voxscope
