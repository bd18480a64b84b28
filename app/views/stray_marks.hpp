#pragma once

#include "app/views/slice_view.hpp"

namespace voxscope {

/// A replay's accesses out of bounds, where they would lie if the rows went on.
void draw_stray_marks(const PanelContext& context, const PlacedCell& placed);

}  // namespace voxscope
