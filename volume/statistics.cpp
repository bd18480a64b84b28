#include "volume/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "volume/system.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t small_volume = 1 << 24;
constexpr double outlier_share = 0.002;

}  // namespace

// Short runs rather than single voxels, so that few pages of a mapped file are touched.
Statistics::Statistics(const VoxelView& view, std::int64_t runs, std::int64_t run_length) {
  const std::int64_t voxels = voxel_count(view.dims());
  const std::int64_t stratum = std::max(run_length, divide_up(voxels, runs));
  // Seeded: contrast must not change from run to run.
  std::mt19937_64 random(1);
  for (std::int64_t begin = 0; begin < voxels; begin += stratum) {
    const std::int64_t size = std::min(stratum, voxels - begin);
    const std::int64_t length = std::min(run_length, size);
    const std::int64_t first =
        begin + static_cast<std::int64_t>(random() >> 1) % (size - length + 1);
    for (std::int64_t index = first; index < first + length; ++index) {
      const double value = view.real(voxel_at(view.dims(), index));
      if (std::isfinite(value)) sorted_.push_back(value);
    }
  }
  std::ranges::sort(sorted_);
  if (sorted_.empty()) return;
  summary_.min = sorted_.front();
  summary_.max = sorted_.back();
  summary_.mean = std::reduce(sorted_.begin(), sorted_.end()) / static_cast<double>(sorted_.size());
}

Statistics Statistics::quick(const VoxelView& view) {
  Progress unwatched;
  if (voxel_count(view.dims()) <= small_volume) return refined(view, unwatched);
  return {view, 512, 32};
}

Statistics Statistics::refined(const VoxelView& view, Progress& progress) {
  if (span_bytes(view.layout) > physical_memory() / 2) return {view, 2048, 64};
  const Summary summary = summarize(view, progress);
  Statistics statistics(view, 1 << 17, 1);
  statistics.summary_ = summary;
  statistics.exact_ = true;
  return statistics;
}

Range Statistics::full_range() const {
  if (std::isnan(summary_.min)) return {};
  if (summary_.min < summary_.max) return {.low = summary_.min, .high = summary_.max};
  // A constant is shown bright against zero, so that a border of zeros stands out.
  const double value = summary_.min;
  return value == 0 ? Range{} : Range{.low = std::min(value, 0.0), .high = std::max(value, 0.0)};
}

Range Statistics::automatic_contrast() const {
  if (sorted_.empty()) return full_range();
  // The lowest value is often a background that fills most of the volume.
  const double background = sorted_.front();
  const Range content{.low = quantile(outlier_share, background),
                      .high = quantile(1 - outlier_share, background)};
  Range range{.low = quantile(outlier_share), .high = content.high};
  const bool is_padding = background < 0 && content.low - background > content.width() / 4;
  if (is_padding && content.width() > 0) range.low = content.low;
  return range.width() > 0 ? range : full_range();
}

double Statistics::quantile(double fraction, double floor) const {
  if (sorted_.empty()) return 0;
  const auto first = std::ranges::upper_bound(sorted_, floor);
  if (first == sorted_.end()) return sorted_.back();
  return first[std::llround(fraction * static_cast<double>(sorted_.end() - first - 1))];
}

std::vector<double> Statistics::histogram(const Range& range, int bins) const {
  std::vector<double> counts;
  auto begin = std::ranges::lower_bound(sorted_, range.low);
  for (int bin = 1; bin <= bins; ++bin) {
    const auto end = bin == bins
                         ? std::upper_bound(begin, sorted_.end(), range.high)
                         : std::lower_bound(begin, sorted_.end(), range.at(1.0 * bin / bins));
    counts.push_back(static_cast<double>(end - begin));
    begin = end;
  }
  return counts;
}

}  // namespace voxscope
