#pragma once

#include "base/os/mirror.hpp"
#include "volume/analysis/statistics.hpp"

namespace voxscope {

/// Voxels in a GPU's memory, and what can be learnt of them without fetching them all. Each call
/// returns nothing if it cannot, which leaves the work to the host.
class RemoteVoxels : public RemoteBytes {
 public:
  /// Of the stored values.
  [[nodiscard]] virtual std::optional<Summary> summarize(const Layout& layout) const = 0;
  [[nodiscard]] virtual std::optional<std::vector<double>> values_at(
      const Layout& layout, std::span<const std::int64_t> byte_offsets) const = 0;
};

/// Null for voxels in the host's memory, and for scaled ones.
inline const RemoteVoxels* remote_voxels_of(const VoxelView& view) {
  return view.scale == ValueScale{} ? dynamic_cast<const RemoteVoxels*>(remote_of(*view.storage))
                                    : nullptr;
}

}  // namespace voxscope
