// Volumes whose values name things: recognizing them, holding them exactly, and their names.
#pragma once

#include "volume/statistics.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// How many different values a sample has, if they look like labels: whole, not negative, and
/// mostly the same as their neighbours. Otherwise 0.
int count_likely_labels(const VoxelView& view, const Statistics& statistics);

/// Every frame of one component, as integers of 32 bits at most with no scale, which a texture
/// returns exactly. It is copied only if it is not that already. NaN becomes 0. Throws InputError
/// for a value that is not whole or does not fit. A volume in chunks is left for its regions.
std::vector<VoxelView> as_label_frames(const Volume& volume, std::int64_t component,
                                       Progress& progress);

/// By its ending.
bool is_label_table_path(const Path& path);

/// ITK-SNAP's label descriptions, FreeSurfer's and Slicer's colour tables, or a number and a name
/// on each line. Throws InputError, which names the line.
LabelTable parse_label_table(std::string_view text);

}  // namespace voxscope
