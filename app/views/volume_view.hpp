// The 3D view.
#pragma once

#include "app/ui/panel_context.hpp"
#include "app/views/area.hpp"
#include "engine/pictures/picture.hpp"

namespace voxscope {

/// A click on `drawn`, which may be null, moves the crosshair to what is seen there.
void handle_volume_input(const PanelContext& context, const Area& area, const DrawnPtr& drawn);

/// The box, the slices and the compass.
void annotate_volume(const PanelContext& context, const Area& area);

}  // namespace voxscope
