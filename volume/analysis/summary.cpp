#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "volume/analysis/remote_voxels.hpp"
#include "volume/chunks/chunked_view.hpp"
#include "volume/chunks/wish.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/volume.hpp"

namespace voxscope {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::int64_t run_length = 2048;

/// Of stored values.
struct RunningSummary {
  long double min = infinity;
  long double max = -infinity;
  long double sum = 0;
  std::int64_t nan_count = 0;
  std::int64_t inf_count = 0;

  [[nodiscard]] RunningSummary merged(const RunningSummary& other) const {
    return {.min = std::min(min, other.min),
            .max = std::max(max, other.max),
            .sum = sum + other.sum,
            .nan_count = nan_count + other.nan_count,
            .inf_count = inf_count + other.inf_count};
  }
};

template <class T>
RunningSummary tally_carefully(std::span<const T> values) {
  RunningSummary tally;
  for (const T stored : values) {
    const auto value = static_cast<long double>(stored);
    if (std::isfinite(value)) {
      tally = tally.merged({.min = value, .max = value, .sum = value});
    } else {
      ++(std::isnan(value) ? tally.nan_count : tally.inf_count);
    }
  }
  return tally;
}

/// Where values are missing, much of a volume is NaN, so this vectorizes too.
template <class T>
RunningSummary tally_without_nan(std::span<const T> values) {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    T low = std::numeric_limits<T>::infinity();
    T high = -low;
    double sum = 0;
    int nans = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : sum, nans)
    for (std::size_t i = 0; i < values.size(); ++i) {
      const T value = values[i];
      low = value < low ? value : low;
      high = value > high ? value : high;
      sum += static_cast<double>(std::isnan(value) ? 0 : value);
      nans += std::isnan(value) ? 1 : 0;
    }
    if (std::isfinite(sum)) return {.min = low, .max = high, .sum = sum, .nan_count = nans};
  }
  return tally_carefully(values);
}

// A loop that vectorizes; a sum that is not finite shows that it was not enough.
template <class T>
RunningSummary tally_run(std::span<const T> values) {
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
  if (!std::isfinite(sum)) return tally_without_nan(values);
  return {.min = static_cast<long double>(low),
          .max = static_cast<long double>(high),
          .sum = static_cast<long double>(sum)};
}

template <class T>
RunningSummary tally_rows(const VoxelView& view, std::int64_t first, std::int64_t end) {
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
  RunningSummary tally;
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
RunningSummary tally_box(const ChunkedView::Values& values, Int3 dims, ByteOrder order) {
  Int3 stride = values.stride;
  if (stride == Int3{}) {
    const T value = load<T>(values.first, order);
    RunningSummary one = tally_carefully<T>({&value, 1});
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
  RunningSummary tally;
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

RunningSummary sum_of(const std::vector<RunningSummary>& parts) {
  RunningSummary tally;
  for (const RunningSummary& part : parts) tally = tally.merged(part);
  return tally;
}

/// All of its values, in boxes of its last three axes.
template <class T>
RunningSummary tally_chunk(const Chunk& chunk, PerAxis lengths, std::int64_t value_size,
                           ByteOrder order) {
  PerAxis strides = chunk.strides;
  // The two parts of a complex number.
  lengths.push_back(value_size / std::int64_t{sizeof(T)});
  strides.push_back(sizeof(T));
  Int3 dims{1, 1, 1};
  Int3 stride{};
  for (std::size_t i = 0; i < 3 && !lengths.empty(); lengths.pop_back(), strides.pop_back()) {
    if (lengths.back() == 1) continue;
    dims[i] = lengths.back();
    stride[i++] = strides.back();
  }
  RunningSummary tally;
  for (std::int64_t box = 0; box < product_of(lengths); ++box) {
    const std::byte* first = chunk.first.get();
    for (std::int64_t rest = box, i = 0; const std::int64_t length : lengths) {
      first += rest % length * strides[static_cast<std::size_t>(i++)];
      rest /= length;
    }
    tally = tally.merged(tally_box<T>({first, stride}, dims, order));
  }
  return tally;
}

/// Of the view, and if it is wanted of the whole array. Each chunk is dropped once it is counted,
/// so this takes little memory.
std::array<RunningSummary, 2> tally_chunks(const VoxelView& view, bool wants_rest,
                                           Progress& progress) {
  const ChunkedView level = ChunkedView::levels_of(view)[0];
  const std::int64_t cells = voxel_count(level.cells());
  std::vector<std::int64_t> numbers(
      static_cast<std::size_t>(wants_rest ? level.array->grid().count() : cells));
  for (std::int64_t i = 0; std::int64_t& number : numbers) {
    number = wants_rest ? i : level.number_of(voxel_at(level.cells(), i));
    ++i;
  }
  const auto own = std::make_shared<std::vector<RunningSummary>>(cells);
  const auto all = std::make_shared<std::vector<RunningSummary>>(wants_rest ? numbers.size() : 0);
  const auto count = [level, own, all, layout = view.layout](std::int64_t number,
                                                             const ChunkPtr& chunk) {
    if (!chunk->first) return;
    visit_dtype(layout.dtype, [&]<class T>(T) {
      if (const ChunkGrid& grid = level.array->grid(); !all->empty()) {
        (*all)[static_cast<std::size_t>(number)] =
            tally_chunk<T>(*chunk, grid.lengths_of(number), grid.value_size, layout.byte_order);
      }
      const std::optional<Int3> cell = level.cell_of(number);
      if (!cell) return;
      Int3 dims = level.chunk;
      for (std::size_t i = 0; i < 3; ++i)
        dims[i] = std::min(dims[i], level.dims[i] - (*cell)[i] * dims[i]);
      (*own)[static_cast<std::size_t>(linear_index(level.cells(), *cell))] =
          tally_box<T>(level.values_in(*chunk), dims, layout.byte_order);
    });
  };
  ChunkWish(level.array, std::move(numbers), Urgency::one_pass, count).wait_and_report(progress);
  return {sum_of(*own), sum_of(*all)};
}

RunningSummary tally_memory(const VoxelView& view, Progress& progress) {
  const std::int64_t rows = view.dims()[1] * view.dims()[2];
  const std::int64_t rows_a_part = divide_up(1 << 20, view.dims()[0]);
  std::vector<RunningSummary> parts(static_cast<std::size_t>(divide_up(rows, rows_a_part)));
  parallel_for(std::ssize(parts), [&](std::int64_t part) {
    progress.check();
    parts[static_cast<std::size_t>(part)] = visit_dtype(view.layout.dtype, [&]<class T>(T) {
      return tally_rows<T>(view, part * rows_a_part, std::min((part + 1) * rows_a_part, rows));
    });
  });
  return sum_of(parts);
}

Summary summary_of(const RunningSummary& tally, std::int64_t values, const VoxelView& view) {
  Summary summary{.nan_count = tally.nan_count, .inf_count = tally.inf_count};
  const std::int64_t finite = values - tally.nan_count - tally.inf_count;
  if (finite == 0) return summary;
  const auto real = [&](long double stored) {
    return view.scale.real(static_cast<double>(stored));
  };
  summary.min = std::min(real(tally.min), real(tally.max));
  summary.max = std::max(real(tally.min), real(tally.max));
  summary.mean = real(tally.sum / static_cast<long double>(finite));
  if (kind_of(view.layout.dtype) != 'f' && size_of(view.layout.dtype) == 8 &&
      view.scale == ValueScale{})
    summary.integer_range = {tally.min, tally.max};
  return summary;
}

}  // namespace

Summary summarize(const VoxelView& view, Progress& progress) {
  if (const RemoteVoxels* remote = remote_voxels_of(view)) {
    if (const std::optional<Summary> summary = remote->summarize(view.layout)) return *summary;
  }
  return summary_of(chunks_of(*view.storage) ? tally_chunks(view, false, progress)[0]
                                             : tally_memory(view, progress),
                    voxel_count(view.dims()), view);
}

std::array<Summary, 2> summarize_with_rest(const VoxelView& view, const Volume& volume,
                                           Progress& progress) {
  const std::int64_t frames = volume.layout.frames;
  const std::int64_t views = frames * volume.layout.components;
  std::array<RunningSummary, 2> tallies;
  if (chunks_of(*view.storage)) {
    tallies = tally_chunks(view, true, progress);
  } else {
    for (std::int64_t i = 0; i < views; ++i) {
      const VoxelView part = volume.view(i % frames, i / frames);
      const RunningSummary tally = tally_memory(part, progress);
      if (part.layout == view.layout) tallies[0] = tally;
      tallies[1] = tallies[1].merged(tally);
    }
  }
  return {summary_of(tallies[0], voxel_count(view.dims()), view),
          summary_of(tallies[1], voxel_count(view.dims()) * views, view)};
}

}  // namespace voxscope
