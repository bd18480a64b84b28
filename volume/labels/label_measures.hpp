// Figures of a volume's values under each label. For any thread.
#pragma once

#include <set>

#include "volume/analysis/difference.hpp"
#include "volume/analysis/measures.hpp"
#include "volume/segments.hpp"

namespace voxscope {

struct LabelFigures : Figures {
  Int3 middle{};  ///< Of its longest run along x: unlike a centroid, that lies in the label.
  std::int64_t longest_run = 0;
};

/// Each of the voxels takes the nearest of `numbers`, which are as in a Segmentation. Both are in
/// memory. A voxel in several segments counts for each, and the background is left out.
std::map<Label, LabelFigures> measure_labels(const MeasuredVoxels& voxels, const VoxelView& numbers,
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
