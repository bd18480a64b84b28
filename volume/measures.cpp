#include "volume/measures.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "volume/chunks/cache.hpp"
#include "volume/chunks/gathering.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/dtype_visit.hpp"

namespace voxscope {
namespace {

/// Calls `work(result, y, z)` for each row. The parts do not depend on the number of cores, so
/// neither does the rounding.
template <class Result, class Work>
std::vector<Result> for_rows(const Int3& dims, Progress& progress, const Work& work) {
  const std::int64_t rows = dims[1] * dims[2];
  const std::int64_t count = std::min<std::int64_t>(rows, 64);
  std::vector<Result> parts(static_cast<std::size_t>(count));
  parallel_for(count, [&](std::int64_t part) {
    Result result;
    for (std::int64_t row = rows * part / count; row < rows * (part + 1) / count; ++row) {
      progress.check();
      work(result, row % dims[1], row / dims[1]);
    }
    parts[static_cast<std::size_t>(part)] = std::move(result);
  });
  return parts;
}

VoxelView box_of(VoxelView view, const Int3& first, const Int3& dims, const Progress& progress) {
  if (!is_in_chunks(*view.storage)) {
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

/// The nearest label at each voxel of another volume. It is 0 outside the labels' own.
class NearestLabels {
 public:
  NearestLabels(const VoxelView& labels, const Matching& matching, std::int64_t width)
      : labels_(labels), matching_(matching) {
    // If rows run along an axis of the labels, each takes the same steps through them.
    const Affine& indices = matching.indices;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (indices[axis][1] == 0 && indices[axis][2] == 0 && indices[(axis + 1) % 3][0] == 0 &&
          indices[(axis + 2) % 3][0] == 0)
        along_ = axis;
    }
    for (std::int64_t x = 0; along_ && x < width; ++x) {
      Int3 voxel{};
      voxel[*along_] = nearest(matching.index_in_b({x, 0, 0}), *along_);
      if (voxel[*along_] >= 0) steps_.push_back(labels.byte_offset(voxel) - labels.byte_offset({}));
      if (steps_.empty()) ++first_inside_;
    }
  }

  void read_row(std::int64_t y, std::int64_t z, std::span<std::int64_t> row) const {
    std::ranges::fill(row, 0);
    visit_dtype(labels_.layout.dtype, [&]<class T>(T) {
      const auto label_at = [bytes = labels_.storage->data(),
                             order = labels_.layout.byte_order](std::int64_t offset) {
        const T label = load<T>(bytes + offset, order);
        // Of 32 bits at most, so exact.
        return static_cast<std::int64_t>(
            static_cast<std::conditional_t<std::is_integral_v<T>, T, double>>(label));
      };
      if (!along_) {
        for (std::size_t x = 0; x < row.size(); ++x) {
          if (const auto offset = offset_at({static_cast<std::int64_t>(x), y, z}))
            row[x] = label_at(*offset);
        }
      } else if (const auto start = offset_at({0, y, z})) {
        std::ranges::transform(
            steps_, row.begin() + first_inside_,
            [&, from = *start](std::int64_t step) { return label_at(from + step); });
      }
    });
  }

 private:
  /// Negative outside.
  [[nodiscard]] std::int64_t nearest(const Double3& index, std::size_t axis) const {
    const double position = index[axis] + 0.5;
    return position >= 0 && position < static_cast<double>(labels_.dims()[axis])
               ? static_cast<std::int64_t>(position)
               : -1;
  }

  /// Without the part that is in steps_.
  [[nodiscard]] std::optional<std::int64_t> offset_at(const Int3& at) const {
    const Double3 index = matching_.index_in_b(at);
    Int3 voxel{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (axis != along_) voxel[axis] = nearest(index, axis);
      if (voxel[axis] < 0) return std::nullopt;
    }
    return labels_.byte_offset(voxel);
  }

  const VoxelView& labels_;
  const Matching& matching_;
  std::optional<std::size_t> along_;
  std::int64_t first_inside_ = 0;
  std::vector<std::int64_t> steps_;  ///< In bytes, for the voxels of a row from that one on.
};

void keep_longer_run(LabelFigures& figures, std::int64_t length, const Int3& middle) {
  if (length <= figures.longest_run) return;
  figures.longest_run = length;
  figures.middle = middle;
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

Moments measure_selection(const VoxelView& view, const Selection& selection, Progress& progress) {
  Int3 first{};
  Int3 dims{};
  for (std::size_t i = 0; i < 3; ++i) {
    first[i] = std::max<std::int64_t>(selection.first[i], 0);
    dims[i] = std::min(selection.last[i], view.dims()[i] - 1) + 1 - first[i];
    if (dims[i] <= 0) return {};
  }
  const VoxelView box = box_of(view, first, dims, progress);
  struct Part {
    Moments moments;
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
    part.moments.add(part.row);
  };
  Moments total;
  for (const Part& part : for_rows<Part>(dims, progress, add_row)) total.merge(part.moments);
  view.storage->check_intact();
  return total;
}

std::vector<LabelFigures> measure_labels(const VoxelView& values, const VoxelView& labels,
                                         const Matching& matching, Progress& progress) {
  struct Part {
    std::unordered_map<std::int64_t, LabelFigures> found;
    std::vector<double> values;
    std::vector<std::int64_t> labels;
  };
  const NearestLabels nearest(labels, matching, values.dims()[0]);
  const auto width = static_cast<std::size_t>(values.dims()[0]);
  const auto add_row = [&](Part& part, std::int64_t y, std::int64_t z) {
    part.values.resize(width);
    part.labels.resize(width);
    nearest.read_row(y, z, part.labels);
    for (std::size_t begin = 0, end = 0; begin < width; begin = end) {
      const std::int64_t label = part.labels[begin];
      while (end < width && part.labels[end] == label) ++end;
      if (label == 0) continue;
      LabelFigures& figures = part.found[label];
      const std::span run = std::span(part.values).first(end - begin);
      values.read_real({static_cast<std::int64_t>(begin), y, z}, run);
      figures.values.add(run);
      keep_longer_run(figures, static_cast<std::int64_t>(end - begin),
                      {static_cast<std::int64_t>((begin + end) / 2), y, z});
    }
  };
  std::map<std::int64_t, LabelFigures> merged;
  for (const Part& part : for_rows<Part>(values.dims(), progress, add_row)) {
    for (const auto& [label, figures] : part.found) {
      LabelFigures& total = merged[label];
      total.label = label;
      total.values.merge(figures.values);
      keep_longer_run(total, figures.longest_run, figures.middle);
    }
  }
  values.storage->check_intact();
  labels.storage->check_intact();
  std::vector<LabelFigures> all;
  all.reserve(merged.size());
  for (const auto& [label, figures] : merged) all.push_back(figures);
  return all;
}

}  // namespace voxscope
