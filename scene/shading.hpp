// From a layer's contrast to its colours, in slices and in 3D.
#pragma once

#include "scene/layer.hpp"
#include "volume/analysis/statistics.hpp"

namespace voxscope {

/// The user's window, or else the automatic one.
Range window_of(const Contrast& contrast, const Statistics& statistics);

/// `scale` is from the image's values to real ones.
Shading shading_of(const Contrast& contrast, const Range& window, const ValueScale& scale = {});

/// The colours of values from one end of the window to the other.
ColourTable colour_bar(const Contrast& contrast, const Range& window);
/// Whatever the threshold.
std::uint32_t colour_at(Contrast contrast, const Range& window, double value);

/// The contrast of a difference: red where the lower layer is higher.
inline constexpr Contrast difference_contrast{.map = ColourMap::blue_red};

/// Whether the 3D view takes its colours from the layer's colour map.
bool has_slice_colours(const Layer& layer);
TransferFunction transfer_of(const Layer& layer, const Statistics& statistics);
double iso_value_of(const Layer& layer, const Statistics& statistics);

}  // namespace voxscope
