#include "sampling/slices/slice.hpp"

namespace voxscope {

Float3 along(std::size_t axis, float length) {
  return {axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

SliceJob storage_slice(const Int3& dims, std::size_t axis, double index, int zoom) {
  const auto [across, down] = slice_axes(axis);
  const float pixel = 1 / static_cast<float>(zoom);
  SliceJob job{.width = static_cast<int>(dims[across]) * zoom,
               .height = static_cast<int>(dims[down]) * zoom};
  job.plane.right = along(across, pixel);
  job.plane.down = along(down, pixel);
  job.plane.origin =
      (job.plane.right + job.plane.down) * 0.5F + along(axis, static_cast<float>(index + 0.5));
  job.slab.step = along(axis, 1);
  job.launch = nearest_valid(LaunchSettings{}.over({job.width, job.height, 1}), {});
  return job;
}

}  // namespace voxscope
