#include "scene/markups.hpp"

#include <glm/common.hpp>

#include <algorithm>

namespace voxscope {
namespace {

std::string automatic_stem(const Markup& markup) {
  return markup.ruler ? "Ruler " : (markup.box ? "Box " : "Sphere ");
}

}  // namespace

bool has_automatic_name(const Markup& markup) {
  const std::string stem = automatic_stem(markup);
  return markup.name.starts_with(stem) &&
         markup.name.find_first_not_of("0123456789", stem.size()) == std::string::npos;
}

void add_markup(Scene& scene, Markup markup) {
  if (scene.markups.size() >= max_markups)
    refuse("There cannot be more than {} rulers and regions.", max_markups);
  for (int number = 1;
       number == 1 || std::ranges::count(scene.markups, markup.name, &Markup::name) > 0; ++number)
    markup.name = automatic_stem(markup) + std::to_string(number);
  scene.markups.push_back(markup);
}

Box box_around(const Box& box, const MovePosition& move) {
  dvec3 low(farthest);
  dvec3 high(-farthest);
  for (unsigned k = 0; k < 8; ++k) {
    const dvec3 corner = move(to_vec(box.first) + corner_of(box.dims(), k));
    low = min(low, corner);
    high = max(high, corner);
  }
  return {voxel_of(ceil(low - 0.500001)), voxel_of(high - 0.499999)};
}

void move_shapes(Scene& scene, const MovePosition& move, double stretch) {
  const auto within_reach = [&](const dvec3& position) {
    return clamp(move(position), -farthest, farthest);
  };
  const auto move_point = [&](Double3& point) { point = to_array(within_reach(to_vec(point))); };
  const auto move_box = [&](std::optional<Box>& box) {
    if (!box) return;
    box = box_around(*box, within_reach);
    box->last = voxel_of(max(to_vec(box->first), to_vec(box->last)));
  };
  move_box(scene.rendering.crop);
  for (Markup& markup : scene.markups) {
    move_box(markup.box);
    if (markup.ruler) std::ranges::for_each(*markup.ruler, move_point);
    if (!markup.sphere) continue;
    move_point(markup.sphere->centre);
    markup.sphere->radius *= stretch;
  }
}

}  // namespace voxscope
