// A capture's traced fetches, as dots on their texture.
#pragma once

#include "app/views/slice_view.hpp"

namespace voxscope {

void draw_traced_fetches(const PanelContext& context, const PlacedCell& placed);

/// Puts the one at this point into the probe. Returns whether there is one.
bool pick_traced_fetch(const PanelContext& context, const PlacedCell& placed, ImVec2 point);

}  // namespace voxscope
