// Which voxels each label has. For any thread. Labels in chunks are read slab by slab, and both
// functions throw InputError if that fails.
#pragma once

#include <set>

#include "volume/analysis/difference.hpp"
#include "volume/analysis/voxel_set.hpp"
#include "volume/segments.hpp"

namespace voxscope {

/// Each voxel of a volume of this size takes the nearest of `numbers`, which are as in a
/// Segmentation. A voxel in several segments is in the set of each, and the background is left out.
std::map<Label, VoxelSet> voxels_of_labels(const Int3& dims, const VoxelView& numbers,
                                           const Segments& segments, const Matching& matching,
                                           Progress& progress);

struct LabelPlaces {
  std::set<Label> inside;   ///< Those that have a voxel's centre in the other volume,
  std::set<Label> outside;  ///< and those that have one outside it.
};

/// `matching` is from the labels to a volume of this size.
LabelPlaces place_labels(const VoxelView& numbers, const Segments& segments,
                         const Matching& matching, const Int3& dims, Progress& progress);

}  // namespace voxscope
