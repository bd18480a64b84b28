// The 3D launch: a kernel that copies the texture into a buffer, for host and device.
#pragma once

#include <algorithm>

#include "sampling/launch/launch.hpp"
#include "sampling/sampler.hpp"

namespace voxscope {

/// The last two are the first and the third with one index over all voxels, and not x, y and z.
enum class Loop : std::uint8_t { per_voxel, z_loop, grid_stride, flat, flat_stride };
constexpr auto enum_names(Loop /*tag*/) {
  return name_list("per-voxel", "z-loop", "grid-stride", "flat", "flat-stride");
}
constexpr bool is_flat(Loop loop) { return loop >= Loop::flat; }
constexpr bool strides(Loop loop) { return loop == Loop::grid_stride || loop == Loop::flat_stride; }

/// The nearest loop that has a flat index, or that has none.
constexpr Loop with_flat_index(Loop loop, bool flat) {
  if (flat == is_flat(loop)) return loop;
  if (flat) return strides(loop) ? Loop::flat_stride : Loop::flat;
  return strides(loop) ? Loop::grid_stride : Loop::per_voxel;
}

/// How a kernel's threads are laid over a volume.
struct KernelShape {
  Int3 extent{1, 1, 1};
  Launch launch;
  Loop loop = Loop::per_voxel;
  bool guarded = true;            ///< A grid-stride loop's conditions are a guard either way.
  std::int64_t shared_bytes = 0;  ///< Dynamic shared memory for each block.

  bool operator==(const KernelShape&) const = default;
};

/// The copy keeps 12 bytes for each voxel.
inline constexpr std::int64_t max_copy_voxels = std::int64_t{1} << 27;

/// Whether the copy is really run over such an extent.
inline bool has_buffer(const Int3& extent) {
  return product(extent) <= max_copy_voxels && std::ranges::max(extent) <= max_axis_length;
}

VOXSCOPE_SHARED Float3 centre_of(const Int3& voxel) {
  return {static_cast<float>(voxel[0]) + 0.5F, static_cast<float>(voxel[1]) + 0.5F,
          static_cast<float>(voxel[2]) + 0.5F};
}

struct CopyJob {
  KernelShape shape;  ///< Its launch must be valid.
  Sampling sampling;
  Float3 stretch{1, 1, 1};  ///< The texels in one voxel of the buffer, which spans the volume.

  [[nodiscard]] VOXSCOPE_SHARED Float3 coordinate_of(const Int3& voxel) const {
    return sampling.map(centre_of(voxel) * stretch);
  }
  bool operator==(const CopyJob&) const = default;
};

/// What the thread with this global index does. `write(x, y, z)` may be outside the extent.
template <class Write>
VOXSCOPE_SHARED void run_thread(const KernelShape& shape, const Int3& thread, const Int3& span,
                                const Write& write) {
  const Int3& extent = shape.extent;
  if (is_flat(shape.loop)) {
    std::int64_t index = linear_index(span, thread);
    if (shape.loop == Loop::flat) {
      if (!shape.guarded || index < voxel_count(extent)) write(voxel_at(extent, index));
      return;
    }
    for (; index < voxel_count(extent); index += voxel_count(span)) write(voxel_at(extent, index));
    return;
  }
  if (shape.loop == Loop::grid_stride) {
    for (std::int64_t z = thread[2]; z < extent[2]; z += span[2]) {
      for (std::int64_t y = thread[1]; y < extent[1]; y += span[1]) {
        for (std::int64_t x = thread[0]; x < extent[0]; x += span[0]) write(Int3{x, y, z});
      }
    }
    return;
  }
  if (shape.guarded && (thread[0] >= extent[0] || thread[1] >= extent[1])) return;
  if (shape.loop == Loop::z_loop) {
    for (std::int64_t z = 0; z < extent[2]; ++z) write(Int3{thread[0], thread[1], z});
  } else if (!shape.guarded || thread[2] < extent[2]) {
    write(thread);
  }
}

/// Writers of one voxel race in a real program. Here the largest mark wins, on both back ends: a
/// stray write beats the rightful one, so that the damage shows.
VOXSCOPE_SHARED std::uint64_t write_mark(float value, bool is_stray) {
  return std::uint64_t{is_stray ? 1U : 0U} << 32 | pixel_of(value);
}

struct CopyResult {
  std::vector<std::uint64_t> marks;
  std::vector<std::uint32_t> writes;  ///< To each voxel.
  std::uint64_t dropped = 0;          ///< Writes past the buffer, which are counted and not made.
};

/// How a launch of the kernel without its counters does on a GPU.
struct KernelTiming {
  double milliseconds = 0;
  double occupancy = 0;  ///< Of a multiprocessor's warps, from 0 to 1.
};

}  // namespace voxscope
