// Rulers, boxes and spheres in a slice, for the window and for figures.
#pragma once

#include "app/ui/pen.hpp"
#include "app/views/area.hpp"
#include "engine/pictures/view_pictures.hpp"

namespace voxscope {

/// From a position in the reference layer to a place on the pen's surface.
using ToSurface = std::function<ImVec2(const dvec3&)>;

struct MarkedSlice {
  const PlacedSlice& slice;
  const Grid& grid;
  Area area;
  ToSurface place_of;
};

/// Where a slice cuts a box.
std::vector<ImVec2> outline_of(const Box& box, const MarkedSlice& marked, double index);

/// Names that were given automatically are left out, unless it `names_all`.
void draw_markups(ui::Pen& pen, std::span<const Markup> markups, const MarkedSlice& marked,
                  bool names_all);

}  // namespace voxscope
