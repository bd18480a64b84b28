// Empty-space skipping: which bricks of a volume a ray need not sample.
#pragma once

#include "base/progress.hpp"
#include "sampling/rays/ray_job.hpp"

namespace voxscope {

/// The lowest and highest texel that a sample in each brick can read. NaN does not count, so a
/// brick of nothing else has low above high.
struct BrickRanges {
  int shift = 3;
  Int3 bricks{};
  std::vector<float> low;
  std::vector<float> high;
  /// The same two for each whole slab of bricks across each axis.
  std::array<std::vector<std::pair<float, float>>, 3> slabs;
};

BrickRanges measure_bricks(const VoxelView& view, Progress& progress);

/// Null if nothing can be skipped, as when the kernel's coordinates do not match the texture's.
std::shared_ptr<const SkipGrid> make_skip_grid(const BrickRanges& ranges, const RayLayer& layer,
                                               TexelType type);

/// Whether one skip grid serves both.
bool skip_alike(const RayLayer& a, const RayLayer& b);

}  // namespace voxscope
