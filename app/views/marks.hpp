// What the window and figures both draw over their pictures.
#pragma once

#include "app/ui/pen.hpp"
#include "app/views/slice_view.hpp"

namespace voxscope {

/// Its arms reach the area's edges, and have these colours across and down.
void draw_crosshair(ui::Pen& pen, ImVec2 at, const Area& area, const std::array<ImU32, 2>& colours);
void draw_small_crosshair(ui::Pen& pen, ImVec2 at);
/// What draw_directions() leaves free.
Area within_letters(const ui::Pen& pen, const Area& area);
void draw_directions(ui::Pen& pen, const SliceCell& cell, const Space& space);
/// One unit of the pen's surface is `length` long, in the grid's unit. `where` ends its label.
void draw_scale_bar(ui::Pen& pen, const std::string& view_name, const Area& area, double length,
                    const Grid& grid, std::string_view where = "");
/// The directions in a 3D view, in its bottom right corner, clear of the volume.
void draw_compass(ui::Pen& pen, const Area& area, const Space& space, const Camera& camera);

}  // namespace voxscope
