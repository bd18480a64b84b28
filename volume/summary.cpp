#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "volume/chunks/chunked_view.hpp"
#include "volume/chunks/wish.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/remote_voxels.hpp"

namespace voxscope {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::int64_t run_length = 2048;

/// Of stored values.
struct Tally {
  double min = infinity;
  double max = -infinity;
  long double sum = 0;
  std::int64_t nan_count = 0;
  std::int64_t inf_count = 0;

  [[nodiscard]] Tally merged(const Tally& other) const {
    return {.min = std::min(min, other.min),
            .max = std::max(max, other.max),
            .sum = sum + other.sum,
            .nan_count = nan_count + other.nan_count,
            .inf_count = inf_count + other.inf_count};
  }
};

template <class T>
Tally tally_carefully(std::span<const T> values) {
  Tally tally;
  for (const T stored : values) {
    const auto value = static_cast<double>(stored);
    if (std::isfinite(value)) {
      tally = tally.merged({.min = value, .max = value, .sum = value});
    } else {
      ++(std::isnan(value) ? tally.nan_count : tally.inf_count);
    }
  }
  return tally;
}

// A loop that vectorizes; a sum that is not finite shows that it was not enough.
template <class T>
Tally tally_run(std::span<const T> values) {
  using Sum = std::conditional_t<std::is_integral_v<T> && sizeof(T) <= 2, std::int32_t, double>;
  T low = values[0];
  T high = values[0];
  Sum sum = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : sum)
  for (std::size_t i = 0; i < values.size(); ++i) {
    const T value = values[i];
    low = value < low ? value : low;
    high = value > high ? value : high;
    sum += static_cast<Sum>(value);
  }
  if (!std::isfinite(sum)) return tally_carefully(values);
  return {.min = static_cast<double>(low),
          .max = static_cast<double>(high),
          .sum = static_cast<long double>(sum)};
}

template <class T>
Tally tally_rows(const VoxelView& view, std::int64_t first, std::int64_t end) {
  const auto [width, height, depth] = view.dims();
  const auto start_of = [height](std::int64_t row) { return Int3{0, row % height, row / height}; };
  const Int3& stride = view.layout.stride;
  if (stride[2] >= stride[1] * height) {
    const std::int64_t last = view.byte_offset(start_of(end - 1)) + (width - 1) * stride[0];
    if (view.storage->is_hole(view.byte_offset(start_of(first)),
                              last + size_of(view.layout.dtype))) {
      return {.min = 0, .max = 0};
    }
  }
  Tally tally;
  std::array<T, run_length> run{};
  for (std::int64_t row = first; row < end; ++row) {
    for (Int3 at = start_of(row); at[0] < width; at[0] += run_length) {
      const std::int64_t count = std::min(run_length, width - at[0]);
      view.copy_run(at, count, reinterpret_cast<std::byte*>(run.data()));
      tally = tally.merged(tally_run<T>({run.data(), static_cast<std::size_t>(count)}));
    }
  }
  return tally;
}

/// Short rows are put together, so that each loop is long.
template <class T>
Tally tally_box(const ChunkedView::Values& values, Int3 dims, ByteOrder order) {
  Int3 stride = values.stride;
  if (stride == Int3{}) {
    const T value = load<T>(values.first, order);
    Tally one = tally_carefully<T>({&value, 1});
    one.sum *= static_cast<long double>(voxel_count(dims));
    one.nan_count *= voxel_count(dims);
    one.inf_count *= voxel_count(dims);
    return one;
  }
  for (int joined = 0; joined < 2 && stride[1] == stride[0] * dims[0]; ++joined) {
    dims = {dims[0] * dims[1], dims[2], 1};
    stride = {stride[0], stride[2], 0};
  }
  const bool is_packed = stride[0] == sizeof(T) && order == ByteOrder::little;
  Tally tally;
  std::array<T, run_length> run{};
  std::int64_t filled = 0;
  const auto flush = [&] {
    const auto count = static_cast<std::size_t>(std::exchange(filled, 0));
    if (count > 0) tally = tally.merged(tally_run<T>({run.data(), count}));
  };
  for (std::int64_t row = 0; row < dims[1] * dims[2]; ++row) {
    const std::byte* from = values.first + row % dims[1] * stride[1] + row / dims[1] * stride[2];
    for (std::int64_t left = dims[0]; left > 0;) {
      const std::int64_t count = std::min(left, run_length - filled);
      T* to = run.data() + filled;
      if (is_packed) std::memcpy(to, from, static_cast<std::size_t>(count) * sizeof(T));
      for (std::int64_t i = 0; !is_packed && i < count; ++i)
        to[i] = load<T>(from + i * stride[0], order);
      from += count * stride[0];
      left -= count;
      filled += count;
      if (filled == run_length) flush();
    }
  }
  flush();
  return tally;
}

/// Each chunk is dropped once it is counted, so this takes little memory.
std::vector<Tally> tally_chunks(const VoxelView& view, Progress& progress) {
  const ChunkedView level = ChunkedView::levels_of(view)[0];
  std::vector<std::int64_t> numbers;
  for (std::int64_t i = 0; i < voxel_count(level.cells()); ++i)
    numbers.push_back(level.number_of(voxel_at(level.cells(), i)));
  const auto parts = std::make_shared<std::vector<Tally>>(numbers.size());
  const auto count = [level, parts, layout = view.layout](std::int64_t number,
                                                          const ChunkPtr& chunk) {
    if (!chunk->first) return;
    const Int3 cell = level.cell_of(number).value();
    Int3 dims = level.chunk;
    for (std::size_t i = 0; i < 3; ++i)
      dims[i] = std::min(dims[i], level.dims[i] - cell[i] * dims[i]);
    (*parts)[static_cast<std::size_t>(linear_index(level.cells(), cell))] = visit_dtype(
        layout.dtype,
        [&]<class T>(T) { return tally_box<T>(level.values_in(*chunk), dims, layout.byte_order); });
  };
  ChunkWish(level.array, std::move(numbers), Urgency::one_pass, count).wait_and_report(progress);
  return std::move(*parts);
}

std::vector<Tally> tally_memory(const VoxelView& view, Progress& progress) {
  const std::int64_t rows = view.dims()[1] * view.dims()[2];
  const std::int64_t rows_a_part = divide_up(1 << 20, view.dims()[0]);
  std::vector<Tally> parts(static_cast<std::size_t>(divide_up(rows, rows_a_part)));
  parallel_for(std::ssize(parts), [&](std::int64_t part) {
    progress.check();
    parts[static_cast<std::size_t>(part)] = visit_dtype(view.layout.dtype, [&]<class T>(T) {
      return tally_rows<T>(view, part * rows_a_part, std::min((part + 1) * rows_a_part, rows));
    });
  });
  return parts;
}

}  // namespace

Summary summarize(const VoxelView& view, Progress& progress) {
  if (const RemoteVoxels* remote = remote_voxels_of(view)) {
    if (const std::optional<Summary> summary = remote->summarize(view.layout)) return *summary;
  }
  Tally tally;
  for (const Tally& part :
       chunks_of(*view.storage) ? tally_chunks(view, progress) : tally_memory(view, progress))
    tally = tally.merged(part);

  Summary summary{.nan_count = tally.nan_count, .inf_count = tally.inf_count};
  const std::int64_t finite = voxel_count(view.dims()) - tally.nan_count - tally.inf_count;
  if (finite == 0) return summary;
  summary.min = std::min(view.scale.real(tally.min), view.scale.real(tally.max));
  summary.max = std::max(view.scale.real(tally.min), view.scale.real(tally.max));
  summary.mean = view.scale.real(static_cast<double>(tally.sum / static_cast<long double>(finite)));
  return summary;
}

}  // namespace voxscope
