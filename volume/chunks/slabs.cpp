#include "volume/chunks/slabs.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "volume/chunks/cache.hpp"
#include "volume/chunks/gathering.hpp"

namespace voxscope {

std::optional<Box> part_within(const Box& box, const Int3& dims) {
  Box part;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    part.first[axis] = std::max<std::int64_t>(box.first[axis], 0);
    part.last[axis] = std::min(box.last[axis], dims[axis] - 1);
    if (part.last[axis] < part.first[axis]) return std::nullopt;
  }
  return part;
}

void require_room_for(const VoxelView& view, const Int3& dims) {
  if (view.storage->is_in_chunks() &&
      checked_product({dims[0], dims[1], dims[2], size_of(view.layout.dtype)}) > cache::budget())
    refuse("{} voxels are more than the cache holds. Measure fewer, or raise --cache",
           dims_text(dims));
}

VoxelView read_box_of(VoxelView view, const Box& box, const Progress& progress) {
  if (!view.storage->is_in_chunks()) {
    view.layout.offset = view.byte_offset(box.first);
    view.layout.dims = box.dims();
    return view;
  }
  require_room_for(view, box.dims());
  const RegionPlan plan{
      .level = ChunkedView::levels_of(view)[0], .first = box.first, .dims = box.dims()};
  return read_regions(std::array{std::pair(view, plan)}, Urgency::one_pass, progress)[0];
}

std::vector<Box> slabs_of(const Box& box, double slice_bytes) {
  const double fitting = static_cast<double>(cache::budget()) / 4 / std::max(slice_bytes, 1.0);
  // A power of two, as chunks mostly are, so that few chunks are read for two slabs.
  const auto depth = static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::clamp(fitting, 1.0, 0x1p40))));
  std::vector<Box> slabs;
  for (Box slab = box; slab.first[2] <= box.last[2]; slab.first[2] = slab.last[2] + 1) {
    slab.last[2] = std::min((slab.first[2] / depth + 1) * depth - 1, box.last[2]);
    slabs.push_back(slab);
  }
  return slabs;
}

std::vector<Box> slabs_of(const Box& box, const VoxelView& view) {
  if (!view.storage->is_in_chunks()) return {box};
  const Int3 dims = box.dims();
  return slabs_of(box, static_cast<double>(dims[0] * dims[1] * size_of(view.layout.dtype)));
}

}  // namespace voxscope
