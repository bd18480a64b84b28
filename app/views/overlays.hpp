// What is drawn over a slice.
#pragma once

#include "app/views/slice_view.hpp"

namespace voxscope {

/// Each texel's centre and value, where there is room. `coverage`, if given, hides the unwritten
/// ones.
void draw_texel_values(const PlacedCell& placed, const ShownLayer& layer, const Sampling& sampling,
                       const VoxelView* coverage);

/// The outlines of the texels that the probe reads, and the point that it samples.
void draw_probe(const PlacedCell& placed, const ShownLayer& layer, const ProbeReading& probe);

/// The volume's edge, the crosshair, the probe, labels, the scale bar, markups and the crop box.
void draw_slice_overlays(const PanelContext& context, const PlacedCell& placed);

void draw_label_on_plate(ImVec2 corner, const std::string& text, ImU32 colour);

}  // namespace voxscope
