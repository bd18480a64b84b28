#include "volume/analysis/search.hpp"

#include <algorithm>
#include <cmath>

#include "volume/chunks/slabs.hpp"

namespace voxscope {
namespace {

/// `test` takes a value and its index.
template <class Test>
std::optional<std::int64_t> find_first(const VoxelView& view, std::int64_t begin,
                                       Progress& progress, const Test& test) {
  const Int3& dims = view.dims();
  std::vector<double> run;
  for (const Box& box : slabs_of(whole_box(dims), view)) {
    const std::int64_t first = linear_index(dims, box.first);
    const std::int64_t end = linear_index(dims, box.last) + 1;
    if (end <= begin) continue;
    const VoxelView slab = read_box_of(view, box, progress);
    for (std::int64_t index = std::max(begin, first); index < end; index += std::ssize(run)) {
      progress.check();
      const Int3 at = voxel_at(dims, index - first);
      run.resize(static_cast<std::size_t>(dims[0] - at[0]));
      slab.read_real(at, run);
      for (std::int64_t place = index; const double value : run) {
        if (test(value, place)) return place;
        ++place;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> find_not_finite(const VoxelView& view, NotFinite wanted,
                                            std::int64_t begin, Progress& progress) {
  if (kind_of(view.layout.dtype) != 'f') return std::nullopt;
  return find_first(view, begin, progress, [wanted](double value, std::int64_t /*index*/) {
    return wanted == NotFinite::nan ? std::isnan(value) : std::isinf(value);
  });
}

std::optional<std::int64_t> find_value(const VoxelView& view, double value, Progress& progress) {
  return find_first(view, 0, progress,
                    [value](double other, std::int64_t /*index*/) { return other == value; });
}

std::optional<std::int64_t> find_newly_not_finite(const VoxelView& view, const VoxelView& earlier,
                                                  Progress& progress) {
  return find_first(view, 0, progress, [&](double value, std::int64_t index) {
    return !std::isfinite(value) && std::isfinite(earlier.real(voxel_at(view.dims(), index)));
  });
}

}  // namespace voxscope
