// Which level and box of a volume in chunks a view needs.
#pragma once

#include "sampling/sampler.hpp"
#include "scene/world.hpp"
#include "volume/chunks/region.hpp"

namespace voxscope {

/// What a view samples of a layer, in that layer's positions.
struct Sight {
  dvec3 low;
  dvec3 high;
  dvec3 detail;  ///< Along each axis, a voxel may be this large without being seen as one.
  std::optional<Band> band;
  std::size_t depth_axis = 2;
  double reach = 0;  ///< How many more voxels than a linear fetch the sampler reads to each side.

  bool operator==(const Sight&) const = default;
};

/// The coarsest level that has the detail, or a coarser one if the region would take more than
/// `most_bytes` or too many chunks. Past the last level, it leaves voxels out.
RegionPlan choose_region(const VoxelView& view, const Sight& sight, std::int64_t most_bytes);

/// From the volume's positions to the region's.
Mapping to_region(const RegionPlan& plan);

/// The same filter on a region. Its cut sides do not wrap, since the voxels there are not its own.
Sampling sampling_in(const RegionPlan& plan, Sampling sampling);

/// "level 2" or "1 voxel in 8", and empty for the volume's own voxels.
std::string detail_text(const RegionPlan& plan, int first_level);

}  // namespace voxscope
