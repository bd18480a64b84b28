#include "volume/analysis/search.hpp"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

template <class Test>
std::optional<std::int64_t> find_first(const VoxelView& view, std::int64_t begin,
                                       Progress& progress, const Test& test) {
  const Int3& dims = view.dims();
  std::vector<double> run;
  for (std::int64_t index = begin; index < voxel_count(dims); index += std::ssize(run)) {
    progress.check();
    const Int3 at = voxel_at(dims, index);
    run.resize(static_cast<std::size_t>(dims[0] - at[0]));
    view.read_real(at, run);
    if (const auto found = std::ranges::find_if(run, test); found != run.end())
      return index + (found - run.begin());
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> find_not_finite(const VoxelView& view, std::int64_t begin,
                                            Progress& progress) {
  if (kind_of(view.layout.dtype) != 'f') return std::nullopt;
  return find_first(view, begin, progress, [](double value) { return !std::isfinite(value); });
}

std::optional<std::int64_t> find_value(const VoxelView& view, double value, Progress& progress) {
  return find_first(view, 0, progress, [value](double other) { return other == value; });
}

}  // namespace voxscope
