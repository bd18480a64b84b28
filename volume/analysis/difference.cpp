#include "volume/analysis/difference.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/parallel.hpp"

namespace voxscope {
namespace {

Int3 nearest_voxel(const Double3& index) {
  const auto whole = [](double value) {
    return static_cast<std::int64_t>(std::floor(std::clamp(value + 0.5, -1e15, 1e15)));
  };
  return {whole(index[0]), whole(index[1]), whole(index[2])};
}

/// A voxel with no weight is not read, so that a NaN does not spread to the centre beside it.
double blended(const VoxelView& view, const Double3& index) {
  constexpr double rounding = 1e-4;  // Of a float32 in a header, in voxels.
  Int3 low{};
  Double3 share{};
  for (std::size_t i = 0; i < 3; ++i) {
    const double inside = std::clamp(index[i], 0.0, static_cast<double>(view.dims()[i] - 1));
    low[i] = static_cast<std::int64_t>(inside + rounding);
    share[i] = inside - static_cast<double>(low[i]);
    if (share[i] < rounding) share[i] = 0;
  }
  const auto along = [&](std::size_t axis, Int3 at, const auto& value_at) {
    const double first = value_at(at);
    if (share[axis] == 0) return first;
    ++at[axis];
    const double second = value_at(at);
    return first == second ? first : first * (1 - share[axis]) + second * share[axis];
  };
  return along(2, low, [&](const Int3& plane) {
    return along(1, plane, [&](const Int3& row) {
      return along(0, row, [&](const Int3& at) { return view.real(at); });
    });
  });
}

bool has_long_integers(const VoxelView& view) {
  return kind_of(view.layout.dtype) != 'f' && size_of(view.layout.dtype) == 8 &&
         view.scale == ValueScale{};
}

void compare_row(const VoxelView& a, const VoxelView& b, const Matching& matching, Int3 at,
                 Difference& found) {
  const auto voxel_of_b = [&](std::int64_t x) {
    return nearest_voxel(matching.index_in_b({x, at[1], at[2]}));
  };
  // A row is straight, so the part of it that lies in B is one run.
  std::int64_t end = a.dims()[0];
  while (at[0] < end && !contains(b.dims(), voxel_of_b(at[0]))) ++at[0];
  while (at[0] < end && !contains(b.dims(), voxel_of_b(end - 1))) --end;
  const auto count = static_cast<std::size_t>(end - at[0]);
  found.outside += a.dims()[0] - (end - at[0]);
  if (count == 0) return;

  std::vector<double> row_a(count);
  std::vector<double> row_b(count);
  a.read_real(at, row_a);
  const bool is_exact = matching.is_exact();
  if (is_exact) {
    VoxelView along_a = b;
    along_a.layout.offset = b.byte_offset(voxel_of_b(at[0]));
    along_a.layout.stride[0] = b.byte_offset(voxel_of_b(at[0] + 1)) - along_a.layout.offset;
    along_a.read_real({}, row_b);
  }
  const bool needs_all_bits =
      (is_exact || matching.takes_nearest) && has_long_integers(a) && has_long_integers(b);
  for (std::size_t i = 0; i < count; ++i, ++at[0]) {
    if (needs_all_bits) {
      row_a[i] = static_cast<double>(a.stored(at) - b.stored(voxel_of_b(at[0])));
      row_b[i] = 0;
    } else if (!is_exact) {
      row_b[i] =
          matching.takes_nearest ? b.real(voxel_of_b(at[0])) : blended(b, matching.index_in_b(at));
    }
    found.add(row_a[i], row_b[i], linear_index(a.dims(), at), matching.tolerance);
  }
}

}  // namespace

void Difference::add(double a, double b, std::int64_t index, double tolerance) {
  ++compared;
  if (a == b || (std::isnan(a) && std::isnan(b))) return;
  const double error = std::abs(a - b);
  if (std::isfinite(error)) {
    merge({.largest = error,
           .largest_at = index,
           .sum_of_squares = error * error,
           .differing = error > tolerance ? 1 : 0});
  } else {
    merge({.largest_at = index, .differing = 1, .mismatches = 1});
  }
}

bool Difference::merge(const Difference& later) {
  const bool is_worse = mismatches == 0 && (later.mismatches > 0 || later.largest > largest);
  if (is_worse) largest_at = later.largest_at;
  largest = std::max(largest, later.largest);
  sum_of_squares += later.sum_of_squares;
  compared += later.compared;
  differing += later.differing;
  mismatches += later.mismatches;
  outside += later.outside;
  return is_worse;
}

double Difference::rms() const {
  const std::int64_t finite = compared - mismatches;
  return finite == 0 ? 0 : std::sqrt(sum_of_squares / static_cast<double>(finite));
}

Double3 Matching::index_in_b(const Int3& voxel) const {
  Double3 at{};
  for (std::size_t j = 0; j < 3; ++j) {
    at[j] = static_cast<double>(voxel[j]);
    if (!steps_of_a[j].is_even()) at[j] = steps_of_a[j].even_index(at[j]);
  }
  Double3 index{};
  for (std::size_t i = 0; i < 3; ++i) {
    index[i] = indices[i][3];
    for (std::size_t j = 0; j < 3; ++j) index[i] += indices[i][j] * at[j];
    if (!steps_of_b[i].is_even()) index[i] = steps_of_b[i].stored_index(index[i]);
  }
  return index;
}

bool Matching::is_exact() const {
  return are_even(steps_of_a) && are_even(steps_of_b) &&
         std::ranges::all_of(std::views::join(indices), [](double entry) {
           return entry == std::round(entry) && std::abs(entry) <= max_axis_length;
         });
}

Difference compare_volumes(const VoxelView& a, const VoxelView& b, const Matching& matching,
                           Progress& progress) {
  const Int3 dims = a.dims();
  std::vector<Difference> slices(static_cast<std::size_t>(dims[2]));
  parallel_for(dims[2], [&](std::int64_t z) {
    Difference slice;
    for (std::int64_t y = 0; y < dims[1]; ++y) {
      progress.check();
      compare_row(a, b, matching, {0, y, z}, slice);
    }
    slices[static_cast<std::size_t>(z)] = slice;
  });
  Difference total;
  for (const Difference& slice : slices) total.merge(slice);
  return total;
}

}  // namespace voxscope
