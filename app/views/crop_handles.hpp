// The handles on the faces of the crop box, in a slice or in the 3D view.
#pragma once

#include "app/ui/panel_context.hpp"
#include "app/views/markup_marks.hpp"

namespace voxscope {

/// Null unless there is one, and a view that it acts on.
const Box* shown_crop(const Scene& scene);

/// Call it just after the view has claimed its area. True while the mouse holds a handle.
bool drag_crop_handle(const PanelContext& context, const ToSurface& place_of);

/// Each is named after the view, such as "view.3d.crop.x.last".
void draw_crop_handles(const PanelContext& context, const std::string& view,
                       const ToSurface& place_of);

}  // namespace voxscope
