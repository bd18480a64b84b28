// The segments of 3D Slicer's .seg.nrrd files.
#pragma once

#include "volume/volume.hpp"

namespace voxscope {

/// From a NRRD header's keys and values. It does nothing if they name no segment.
void read_slicer_segments(const std::map<std::string, std::string>& pairs, Volume& volume);

}  // namespace voxscope
