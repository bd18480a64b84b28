// Going through a volume that may not fit in memory. For any thread.
#pragma once

#include <functional>

#include "base/progress.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

/// Whole voxels, from the first to the last.
struct Box {
  Int3 first{};
  Int3 last{};

  [[nodiscard]] Int3 dims() const {
    return {last[0] + 1 - first[0], last[1] + 1 - first[1], last[2] + 1 - first[2]};
  }
  bool operator==(const Box&) const = default;
};

inline Box whole_box(const Int3& dims) { return {{}, {dims[0] - 1, dims[1] - 1, dims[2] - 1}}; }

/// The part of a box that is in a volume of this size, if any.
std::optional<Box> part_within(const Box& box, const Int3& dims);

/// Throws InputError if the volume is in chunks, and the cache could not hold that much of it.
void require_room_for(const VoxelView& view, const Int3& dims);

/// In memory. The box must be in the volume. Throws InputError, also as require_room_for() does.
VoxelView read_box_of(VoxelView view, const Box& box, const Progress& progress);

/// The box in slabs along z that each fit well in the cache, if one slice needs so many bytes of
/// it.
std::vector<Box> slabs_of(const Box& box, double slice_bytes);
/// The same for reading this view. One that is in memory needs no slabs.
std::vector<Box> slabs_of(const Box& box, const VoxelView& view);

}  // namespace voxscope
