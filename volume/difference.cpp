#include "volume/difference.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "volume/error.hpp"

namespace voxscope {

void Difference::add(double a, double b, std::int64_t index) {
  ++compared;
  if (a == b || (std::isnan(a) && std::isnan(b))) return;
  const double error = std::abs(a - b);
  if (std::isfinite(error)) {
    merge({.largest = error, .largest_at = index, .sum_of_squares = error * error, .differing = 1});
  } else {
    merge({.largest_at = index, .differing = 1, .mismatches = 1});
  }
}

void Difference::merge(const Difference& later) {
  if (mismatches == 0 && (later.mismatches > 0 || later.largest > largest)) {
    largest_at = later.largest_at;
  }
  largest = std::max(largest, later.largest);
  sum_of_squares += later.sum_of_squares;
  compared += later.compared;
  differing += later.differing;
  mismatches += later.mismatches;
}

double Difference::rms() const {
  const std::int64_t finite = compared - mismatches;
  return finite == 0 ? 0 : std::sqrt(sum_of_squares / static_cast<double>(finite));
}

Difference compare_volumes(const VoxelView& a, const VoxelView& b, Progress& progress) {
  const Int3 dims = a.dims();
  if (b.dims() != dims) {
    refuse("cannot compare {} with {}: the sizes differ", dims_text(dims), dims_text(b.dims()));
  }
  std::vector<Difference> slices(static_cast<std::size_t>(dims[2]));
  std::atomic<std::int64_t> done = 0;
  tbb::parallel_for(std::int64_t{0}, dims[2], [&](std::int64_t z) {
    std::vector<double> row_a(static_cast<std::size_t>(dims[0]));
    std::vector<double> row_b(row_a.size());
    Difference slice;
    for (std::int64_t y = 0; y < dims[1]; ++y) {
      progress.check();
      a.read_real({0, y, z}, row_a);
      b.read_real({0, y, z}, row_b);
      std::int64_t index = linear_index(dims, {0, y, z});
      for (std::size_t x = 0; x < row_a.size(); ++x) slice.add(row_a[x], row_b[x], index++);
    }
    slices[static_cast<std::size_t>(z)] = slice;
    progress.report(++done, dims[2]);
  });
  Difference total;
  for (const Difference& slice : slices) total.merge(slice);
  return total;
}

}  // namespace voxscope
