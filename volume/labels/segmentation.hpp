// A volume as a set of segments, whichever way its file holds them.
#pragma once

#include "base/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

struct Segmentation {
  /// For each frame, what its voxels hold (see Segments), and the same for a texture. A volume in
  /// chunks is left as it is in both, and its regions are converted as they come.
  std::vector<VoxelView> numbers;
  std::vector<VoxelView> texels;
  Segments segments;

  /// The last frame stands for any later one.
  [[nodiscard]] std::size_t index_of(std::int64_t frame) const {
    return std::min(static_cast<std::size_t>(frame), numbers.size() - 1);
  }
  /// The smallest segment first; only 0 in the background. Throws ValueMissing.
  [[nodiscard]] std::vector<Label> labels_at(std::int64_t frame, const Int3& voxel) const;
};

/// With the masks that its file names put together or, if they `are_masks`, all of its frames or
/// components. Any other volume is returned as it is. Throws InputError.
Volume with_masks_joined(Volume volume, bool are_masks, Progress& progress);

/// Of such a volume. Throws InputError if its values cannot be labels.
Segmentation segmentation_of(const Volume& volume, std::int64_t component, Progress& progress);

}  // namespace voxscope
