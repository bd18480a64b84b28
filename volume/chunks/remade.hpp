// Volumes that are made from another one chunk by chunk, as they are read. Each function takes a
// volume whose axes are not yet arranged, and returns it as it is if there is nothing to do.
#pragma once

#include "volume/volume.hpp"

namespace voxscope {

/// Its missing values become NaN, so that no filter blends a marker into its neighbours. Integers
/// are widened to floats that hold them exactly.
Volume blank_missing_values(Volume volume);

/// A texture has even steps. So that uneven slices show where they lie, each is repeated for as
/// many of the smallest step as it is thick. If that would take too much memory, it adds a notice.
Volume repeat_to_scale(Volume volume);

}  // namespace voxscope
