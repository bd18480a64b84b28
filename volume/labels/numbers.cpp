#include "volume/labels/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "base/parallel.hpp"
#include "volume/dtype_visit.hpp"

namespace voxscope {
namespace {

/// How far from a whole number a label may have been moved by saving it with a scale. That is a
/// float32 in a header, and one below 1 rounds each value to its steps.
double rounding_of(const VoxelView& view) {
  if (view.scale == ValueScale{}) return 0;
  const double slope = std::abs(view.scale.slope);
  return 0.01 + (kind_of(view.layout.dtype) != 'f' && slope < 0.98 ? slope / 2 : 0);
}

/// Of the pairs of neighbours along one axis that are not both background.
struct Pairs {
  double all = 0;
  double equal = 0;
};

/// A packed copy, of which `fill(y, z, row)` writes each row.
template <class T>
VoxelView copy_as(const VoxelView& view, DType dtype, Progress& progress, const auto& fill) {
  const Int3& dims = view.dims();
  const Layout layout = packed_layout(dims, dtype);
  const auto storage = allocate(span_bytes(layout));
  parallel_for(dims[2], [&](std::int64_t z) {
    for (std::int64_t y = 0; y < dims[1]; ++y) {
      progress.check();
      fill(y, z,
           std::span(reinterpret_cast<T*>(storage->data()) + linear_index(dims, {0, y, z}),
                     static_cast<std::size_t>(dims[0])));
    }
  });
  view.storage->check_intact();
  return {.storage = storage, .layout = layout};
}

template <class T>
VoxelView rounded(const VoxelView& view, DType dtype, Progress& progress) {
  const double slack = std::max(rounding_of(view), 0.01);
  return copy_as<T>(view, dtype, progress, [&](std::int64_t y, std::int64_t z, std::span<T> row) {
    std::vector<double> values(row.size());
    view.read_real({0, y, z}, values);
    for (std::size_t x = 0; x < row.size(); ++x) {
      const double label = std::isnan(values[x]) ? 0 : std::round(values[x]);
      if (std::abs(values[x] - label) > slack || std::isinf(label))
        refuse("{} is not a whole number", values[x]);
      row[x] = std::abs(label) < 0x1p53
                   ? static_cast<T>(label)
                   : static_cast<T>(label_at(view, {static_cast<std::int64_t>(x), y, z}));
    }
  });
}

}  // namespace

int count_likely_labels(const VoxelView& view, const Statistics& statistics, bool is_widened) {
  const Summary& summary = statistics.summary();
  const auto is_whole = [slack = rounding_of(view)](double value) {
    return std::abs(value - std::round(value)) <= slack;
  };
  if (!(summary.min >= 0 && summary.min < summary.max && summary.max <= 0x1p64) ||
      !is_whole(summary.max))
    return 0;
  const Int3& dims = view.dims();
  // Few enough places for a file that is larger than memory.
  const int places = statistics.exact() ? 40'000 : 300;
  std::set<double> seen{summary.min, summary.max};
  std::array<Pairs, 3> pairs{};
  std::mt19937_64 random(1);
  for (int i = 0; i < places; ++i) {
    const Int3 at = voxel_at(dims, static_cast<std::int64_t>(random() >> 1) % voxel_count(dims));
    const double value = view.real(at);
    // Labels whose background is marked as missing.
    if (std::isnan(value) && is_widened) continue;
    if (!is_whole(value)) return 0;
    seen.insert(value);
    for (std::size_t axis = 0; axis < 3 && value != 0; ++axis) {
      Int3 beside = at;
      if (++beside[axis] == dims[axis]) continue;
      ++pairs[axis].all;
      pairs[axis].equal += view.real(beside) == value ? 1 : 0;
    }
  }
  const auto count = static_cast<int>(seen.size());
  // A mask may be as thin or as small as it likes.
  if (count <= 4 && summary.min == 0 && statistics.exact()) return count;
  Pairs total;
  for (const auto& [all, equal] : pairs) {
    if (equal < 0.35 * all) return 0;
    total = {.all = total.all + all, .equal = total.equal + equal};
  }
  return total.equal > 0.6 * total.all ? count : 0;
}

VoxelView as_integers(const VoxelView& view, Progress& progress) {
  if (kind_of(view.layout.dtype) != 'f' && view.scale == ValueScale{}) return view;
  const Summary summary = summarize(view, progress);
  const double low = std::round(std::fmin(summary.min, 0));
  const double high = std::round(std::fmax(summary.max, 0));
  const auto hold = [&](DType dtype) { return fits(dtype, low) && fits(dtype, high); };
  if (hold(DType::uint32)) return rounded<std::uint32_t>(view, DType::uint32, progress);
  if (hold(DType::int32)) return rounded<std::int32_t>(view, DType::int32, progress);
  if (hold(DType::int64)) return rounded<std::int64_t>(view, DType::int64, progress);
  if (hold(DType::uint64)) return rounded<std::uint64_t>(view, DType::uint64, progress);
  refuse("values from {} to {} do not fit in 64 bits", low, high);
}

Label label_at(const VoxelView& view, const Int3& voxel) {
  const long double value = std::round(view.exact_real(voxel));
  return std::abs(value) < 0x1p64L ? static_cast<Label>(value) : 0;
}

std::uint32_t texel_for(Label label) {
  if (fits_in_texel(label)) return static_cast<std::uint32_t>(label);
  // Each bit of the label moves all of the hash. Its top bit keeps it apart from small labels.
  auto bits = static_cast<std::uint64_t>(label);
  for (const std::uint64_t odd : {0x9E3779B97F4A7C15U, 0xD6E8FEB86659FD93U})
    bits = (bits ^ bits >> 32) * odd;
  return static_cast<std::uint32_t>(bits >> 32) | 0x80000000U;
}

VoxelView as_label_texels(const VoxelView& integers, Progress& progress) {
  if (size_of(integers.layout.dtype) <= 4) return integers;
  const bool is_signed = integers.layout.dtype == DType::int64;
  return copy_as<std::uint32_t>(
      integers, DType::uint32, progress,
      [&](std::int64_t y, std::int64_t z, std::span<std::uint32_t> row) {
        std::vector<std::uint64_t> bits(row.size());
        integers.copy_run({0, y, z}, std::ssize(row), reinterpret_cast<std::byte*>(bits.data()));
        std::ranges::transform(bits, row.begin(), [is_signed](std::uint64_t it) {
          return texel_for(is_signed ? Label{static_cast<std::int64_t>(it)} : Label{it});
        });
      });
}

}  // namespace voxscope
