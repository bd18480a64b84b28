#include "volume/analysis/measures.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "volume/chunks/cache.hpp"
#include "volume/chunks/gathering.hpp"

namespace voxscope {
namespace {

VoxelView box_of(VoxelView view, const Int3& first, const Int3& dims, const Progress& progress) {
  if (!view.storage->is_in_chunks()) {
    view.layout.offset = view.byte_offset(first);
    view.layout.dims = dims;
    return view;
  }
  if (checked_product({dims[0], dims[1], dims[2], size_of(view.layout.dtype)}) > cache::budget())
    refuse("{} voxels are more than the cache holds. Measure fewer, or raise --cache",
           dims_text(dims));
  const RegionPlan plan{.level = ChunkedView::levels_of(view)[0], .first = first, .dims = dims};
  return read_regions(std::array{std::pair(view, plan)}, Urgency::one_pass, progress)[0];
}

}  // namespace

std::optional<Moments> Moments::of_ordinary(std::span<const double> values) {
  // Sums side by side, which need not wait for each other.
  constexpr std::size_t lanes = 4;
  using Lanes = std::array<double, lanes>;
  const auto for_each = [values](const auto& use) {
    std::size_t at = 0;
    for (; at + lanes <= values.size(); at += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) use(lane, values[at + lane]);
    }
    for (; at < values.size(); ++at) use(0, values[at]);
  };
  const auto total = [](const Lanes& sums) { return (sums[0] + sums[1]) + (sums[2] + sums[3]); };
  const double first = values[0];
  Lanes sums{};
  Lanes lows{first, first, first, first};
  Lanes highs = lows;
  for_each([&](std::size_t lane, double value) {
    sums[lane] += value - first;
    lows[lane] = std::min(lows[lane], value);
    highs[lane] = std::max(highs[lane], value);
  });
  const double offset = total(sums) / static_cast<double>(values.size());
  if (!std::isfinite(offset)) return std::nullopt;
  Moments run;
  run.finite_ = std::ssize(values);
  run.min_ = std::ranges::min(lows);
  run.max_ = std::ranges::max(highs);
  run.mean_ = static_cast<long double>(first) + offset;
  if (run.min_ == run.max_) return run;
  Lanes squares{};
  for_each([&](std::size_t lane, double value) {
    squares[lane] += (value - first - offset) * (value - first - offset);
  });
  run.squares_ = total(squares);
  return run.squares_ > 1e-250 && run.squares_ < 1e300 ? std::optional(run) : std::nullopt;
}

Moments Moments::of_constant(double value, std::int64_t count) {
  Moments run;
  run.finite_ = count;
  run.mean_ = run.min_ = run.max_ = value;
  return run;
}

void Moments::add(std::span<const double> values) {
  if (values.empty()) return;
  if (const std::optional<Moments> run = of_ordinary(values)) return merge(*run);
  Moments run;
  long double sum = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? run.nan_count_ : run.inf_count_);
      continue;
    }
    sum += value;
    run.min_ = std::min(run.min_, value);
    run.max_ = std::max(run.max_, value);
  }
  run.finite_ = std::ssize(values) - run.nan_count_ - run.inf_count_;
  run.mean_ = run.min_;
  if (run.min_ < run.max_) {
    run.mean_ = sum / static_cast<long double>(run.finite_);
    for (const double value : values) {
      if (std::isfinite(value)) run.squares_ += (value - run.mean_) * (value - run.mean_);
    }
  }
  merge(run);
}

void Moments::merge(const Moments& other) {
  nan_count_ += other.nan_count_;
  inf_count_ += other.inf_count_;
  if (other.finite_ == 0) return;
  const long double share =
      static_cast<long double>(other.finite_) / static_cast<long double>(finite_ + other.finite_);
  const long double step = other.mean_ - mean_;
  squares_ += other.squares_ + step * step * share * static_cast<long double>(finite_);
  mean_ += step * share;
  finite_ += other.finite_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
}

Summary Moments::summary() const {
  if (finite_ == 0) return {.nan_count = nan_count_, .inf_count = inf_count_};
  return {min_, max_, static_cast<double>(mean_), nan_count_, inf_count_};
}

double Moments::deviation() const {
  if (finite_ == 0) return std::numeric_limits<double>::quiet_NaN();
  return static_cast<double>(std::sqrt(squares_ / static_cast<long double>(finite_)));
}

void Figures::add(const MeasuredVoxels& voxels, const Int3& first, std::span<double> run) {
  const auto& [along, across, through] = voxels.steps;
  size += along.width(first[0], std::ssize(run)) * across.width(first[1]) * through.width(first[2]);
  std::size_t kept = run.size();
  if (voxels.written) {
    kept = 0;
    for (Int3 at = first; const double value : run) {
      if (voxels.written->stored(at) != 0) run[kept++] = value;
      ++at[0];
    }
  }
  unwritten += static_cast<std::int64_t>(run.size() - kept);
  values.add(run.first(kept));
}

void Figures::merge(const Figures& other) {
  values.merge(other.values);
  unwritten += other.unwritten;
  size += other.size;
}

Figures measure_selection(const MeasuredVoxels& voxels, const Selection& selection,
                          Progress& progress) {
  const VoxelView& view = voxels.view;
  Int3 first{};
  Int3 dims{};
  for (std::size_t i = 0; i < 3; ++i) {
    first[i] = std::max<std::int64_t>(selection.first[i], 0);
    dims[i] = std::min(selection.last[i], view.dims()[i] - 1) + 1 - first[i];
    if (dims[i] <= 0) return {};
  }
  const VoxelView box = box_of(view, first, dims, progress);
  struct Part {
    Figures figures;
    std::vector<double> row;
  };
  const auto add_row = [&](Part& part, std::int64_t y, std::int64_t z) {
    const auto holds = [&](std::int64_t x) {
      return selection.holds({first[0] + x, first[1] + y, first[2] + z});
    };
    std::int64_t begin = 0;
    std::int64_t end = dims[0];
    while (begin < end && !holds(begin)) ++begin;
    while (begin < end && !holds(end - 1)) --end;
    if (begin == end) return;
    part.row.resize(static_cast<std::size_t>(end - begin));
    box.read_real({begin, y, z}, part.row);
    part.figures.add(voxels, {first[0] + begin, first[1] + y, first[2] + z}, part.row);
  };
  Figures total;
  for (const Part& part : for_rows<Part>(dims, progress, add_row)) total.merge(part.figures);
  view.storage->check_intact();
  return total;
}

Summary summarize_written(const VoxelView& view, const VoxelView& written, Progress& progress) {
  return measure_selection({.view = view, .written = written}, {.last = view.dims()}, progress)
      .values.summary();
}

}  // namespace voxscope
