#include "engine/loading/unwritten_voxels.hpp"

#include <algorithm>

#include "sampling/launch/coverage.hpp"
#include "volume/marker.hpp"

namespace voxscope {

bool UnwrittenVoxels::holds(const Int3& voxel) const {
  return contains(states.dims(), voxel) &&
         static_cast<Written>(states.stored(voxel)) == Written::never;
}

std::optional<UnwrittenVoxels> find_unwritten_voxels(const Volume& volume, const VoxelView& view,
                                                     Progress& progress) {
  std::vector<bool> is_marker;
  if (!volume.write_counts) {
    for_each_marker_run(volume.marked->bytes(), 0, [&](std::int64_t begin, std::int64_t end) {
      is_marker.resize(volume.marked->bytes().size());
      std::fill(is_marker.begin() + begin, is_marker.begin() + end, true);
    });
    if (is_marker.empty()) return std::nullopt;
  }
  const std::int64_t size = size_of(view.layout.dtype);
  const auto state_at = [&](std::int64_t offset) {
    if (!volume.write_counts) {
      const auto first = is_marker.begin() + offset;
      return *first && first[size / 2] && first[size - 1] ? Written::never : Written::once;
    }
    // The counts are for values of the size that the replay was asked for.
    const std::int64_t counted_size =
        divide_up(volume.storage->size(), volume.write_counts->size() / 4);
    return static_cast<Written>(std::min(
        reinterpret_cast<const std::uint32_t*>(volume.write_counts->data())[offset / counted_size],
        2U));
  };

  const Int3& dims = view.dims();
  const auto states = allocate(voxel_count(dims));
  const auto values = allocate(voxel_count(dims) * size);
  std::int64_t written = 0;
  for (std::int64_t row = 0; row < dims[1] * dims[2]; ++row) {
    progress.report(row, dims[1] * dims[2]);
    std::int64_t offset = view.byte_offset({0, row % dims[1], row / dims[1]});
    for (std::int64_t x = 0; x < dims[0]; ++x, offset += view.layout.stride[0]) {
      const Written state = state_at(offset);
      if (state == Written::never) continue;
      states->data()[row * dims[0] + x] = static_cast<std::byte>(state);
      std::copy_n(view.storage->data() + offset, size, values->data() + size * written++);
    }
  }
  if (written == voxel_count(dims) && !volume.write_counts) return std::nullopt;

  // Too many for one row are cut into rows, and the few that are left over are not counted.
  const std::int64_t width = written > max_axis_length ? 1024 : std::max<std::int64_t>(written, 1);
  Layout in_rows =
      packed_layout({width, std::max<std::int64_t>(written / width, 1), 1}, view.layout.dtype);
  in_rows.byte_order = view.layout.byte_order;
  return UnwrittenVoxels{.states = {states, packed_layout(dims, DType::uint8)},
                         .written_values = {values, in_rows, view.scale}};
}

}  // namespace voxscope
