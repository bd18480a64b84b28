// Arrays with a mask for each class in their frames or components, as networks give them.
#pragma once

#include "base/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

struct MaskStack {
  double value = 1;        ///< Inside a mask: 1 or 255.
  bool overlap = false;    ///< Some voxel is in several,
  bool cover_all = false;  ///< or each is in one at least.

  /// Then the first is the background.
  [[nodiscard]] bool is_one_hot() const { return cover_all && !overlap; }
};

/// Empty unless a volume in memory has several frames or else components, and each is a mask.
std::optional<MaskStack> find_mask_stack(const Volume& volume, Progress& progress);

/// Whether those are more likely classes than the times or channels of the scan below.
bool looks_like_class_masks(const Volume& volume, const std::optional<Scan>& scan,
                            Progress& progress);

/// They count from 1, or from 0 if they are one-hot.
std::vector<Mask> masks_of(const Volume& volume, const MaskStack& stack);

}  // namespace voxscope
