// What slice views and the 3D view do alike with the mouse.
#pragma once

#include "app/ui/panel_context.hpp"
#include "app/views/area.hpp"

namespace voxscope {

/// Makes the area an item that takes all three buttons. Returns whether the mouse is on it or holds
/// it.
bool claim_area(std::string_view name, const Area& area);
/// Sideways for the window's width, up and down for its level.
void drag_contrast(const PanelContext& context);
/// To one view, or back to what there was.
void toggle_maximized(ViewSettings& view, Arrangement maximized);

}  // namespace voxscope
