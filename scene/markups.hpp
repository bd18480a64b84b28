// Rulers, boxes and spheres, and all else in a scene that lies in the reference layer.
#pragma once

#include <functional>

#include "scene/scene.hpp"
#include "scene/world.hpp"

namespace voxscope {

/// Names it by its shape and the next free number. Throws InputError if there are too many.
void add_markup(Scene& scene, Markup markup);

bool has_automatic_name(const Markup& markup);

using MovePosition = std::function<dvec3(const dvec3&)>;

/// The voxels whose centres are within the bounds of the box's corners, once those are moved.
Box box_around(const Box& box, const MovePosition& move);

/// Moves the markups and the crop box. Radii are multiplied by `stretch`.
void move_shapes(Scene& scene, const MovePosition& move, double stretch = 1);

}  // namespace voxscope
