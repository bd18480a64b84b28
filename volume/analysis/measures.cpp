#include "volume/analysis/measures.hpp"

#include <algorithm>
#include <cmath>

#include "volume/analysis/percentiles.hpp"

namespace voxscope {
namespace {

/// The smallest that holds all the sets' voxels in a slab, if there are any.
std::optional<Box> bounds_in(std::span<const VoxelSet* const> sets, const Box& slab) {
  std::optional<Box> bounds;
  for (const VoxelSet* set : sets) {
    for (const VoxelSet::Run& run : set->runs_in_slices(slab.first[2], slab.last[2] + 1)) {
      const Int3 first = set->start_of(run);
      if (!bounds) bounds = {first, first};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        bounds->first[axis] = std::min(bounds->first[axis], first[axis]);
        bounds->last[axis] =
            std::max(bounds->last[axis], first[axis] + (axis == 0 ? run.length() - 1 : 0));
      }
    }
  }
  return bounds;
}

/// Leaves out what a captured program never wrote.
std::span<double> written_part(const MeasuredVoxels& voxels, Int3 at, std::span<double> run) {
  if (!voxels.written) return run;
  std::size_t kept = 0;
  for (const double value : run) {
    if (voxels.written->stored(at) != 0) run[kept++] = value;
    ++at[0];
  }
  return run.first(kept);
}

/// Calls `feed(state, first, length, values)` for each run of each set. A set's runs go in parts to
/// copies of its state, which are then merged. The parts do not depend on the number of cores, so
/// neither does the rounding.
template <class State, class Feed>
void pass_over(const MeasuredVoxels& voxels, std::span<const VoxelSet* const> sets,
               std::vector<State>& states, Progress& progress, const Feed& feed) {
  const VoxelView& view = voxels.view;
  const std::vector<State> blanks = states;
  const Box all = whole_box(view.dims());
  const bool is_in_chunks = view.storage->is_in_chunks();
  for (const Box& slab :
       slabs_of(is_in_chunks ? bounds_in(sets, all).value_or(Box{}) : all, view)) {
    const std::optional<Box> box = is_in_chunks ? bounds_in(sets, slab) : slab;
    if (!box) continue;
    const VoxelView read = read_box_of(view, *box, progress);
    parallel_for(std::ssize(sets), [&, origin = box->first](std::int64_t index) {
      const auto i = static_cast<std::size_t>(index);
      const std::span runs = sets[i]->runs_in_slices(slab.first[2], slab.last[2] + 1);
      std::vector<State> parts(std::clamp<std::size_t>(runs.size() / 2048, 1, 64), blanks[i]);
      parallel_for(std::ssize(parts), [&](std::int64_t number) {
        const auto part = static_cast<std::size_t>(number);
        std::vector<double> row;
        for (std::size_t k = runs.size() * part / parts.size();
             k < runs.size() * (part + 1) / parts.size(); ++k) {
          progress.check();
          const Int3 first = sets[i]->start_of(runs[k]);
          row.resize(std::max(row.size(), static_cast<std::size_t>(runs[k].length())));
          const std::span values = std::span(row).first(static_cast<std::size_t>(runs[k].length()));
          read.read_real({first[0] - origin[0], first[1] - origin[1], first[2] - origin[2]},
                         values);
          feed(parts[part], first, runs[k].length(), written_part(voxels, first, values));
        }
      });
      for (const State& part : parts) states[i].merge(part);
    });
  }
  view.storage->check_intact();
}

void find_percentiles(const MeasuredVoxels& voxels, std::span<const VoxelSet* const> sets,
                      std::span<const double> percents, std::span<Figures> figures,
                      Progress& progress) {
  std::vector<std::pair<std::size_t, PercentileSearch>> open;
  for (const Figures& it : figures) {
    const Summary summary = it.values.summary();
    open.emplace_back(open.size(), PercentileSearch(percents, it.values.finite_count(),
                                                    {summary.min, summary.max}));
  }
  while (!open.empty()) {
    std::vector<std::size_t> indices;
    std::vector<const VoxelSet*> unfinished;
    std::vector<PercentileSearch> searches;
    for (auto& [index, search] : std::exchange(open, {})) {
      if (search.is_done()) {
        figures[index].percentiles = search.results();
        continue;
      }
      indices.push_back(index);
      unfinished.push_back(sets[index]);
      searches.push_back(std::move(search));
    }
    pass_over(voxels, unfinished, searches, progress,
              [](PercentileSearch& search, const Int3& /*first*/, std::int64_t /*length*/,
                 std::span<const double> values) { search.add(values); });
    parallel_for(std::ssize(searches),
                 [&](std::int64_t i) { searches[static_cast<std::size_t>(i)].narrow(); });
    for (PercentileSearch& search : searches)
      open.emplace_back(indices[open.size()], std::move(search));
  }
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

void Figures::merge(const Figures& other) {
  values.merge(other.values);
  unwritten += other.unwritten;
  size += other.size;
}

std::vector<Figures> measure_sets(const MeasuredVoxels& voxels,
                                  std::span<const VoxelSet* const> sets,
                                  std::span<const double> percents, Progress& progress) {
  std::vector<Figures> figures(sets.size());
  pass_over(
      voxels, sets, figures, progress,
      [&](Figures& sum, const Int3& first, std::int64_t length, std::span<const double> values) {
        sum.size += size_of_run(voxels.steps, first, length);
        sum.unwritten += length - std::ssize(values);
        sum.values.add(values);
      });
  find_percentiles(voxels, sets, percents, figures, progress);
  return figures;
}

Figures measure_selection(const MeasuredVoxels& voxels, const Selection& selection,
                          std::span<const double> percents, Progress& progress) {
  VoxelSet set(voxels.view.dims());
  if (const std::optional<Box> box = part_within(selection.bounds, voxels.view.dims())) {
    require_room_for(voxels.view, box->dims());
    const auto add_row = [&](VoxelSet& part, std::int64_t row, std::int64_t slice) {
      Int3 first{box->first[0], box->first[1] + row, box->first[2] + slice};
      Int3 last{box->last[0], first[1], first[2]};
      while (first[0] <= last[0] && !selection.holds(first)) ++first[0];
      while (first[0] <= last[0] && !selection.holds(last)) --last[0];
      part.add(first, last[0] + 1 - first[0]);
    };
    for (const VoxelSet& part : for_rows(box->dims(), progress, add_row, VoxelSet(set)))
      set.append(part);
  }
  return measure_sets(voxels, std::array<const VoxelSet*, 1>{&set}, percents, progress)[0];
}

Summary summarize_written(const VoxelView& view, const VoxelView& written, Progress& progress) {
  return measure_selection({.view = view, .written = written}, {whole_box(view.dims())}, {},
                           progress)
      .values.summary();
}

}  // namespace voxscope
