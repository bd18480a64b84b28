#include "volume/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "base/os/system.hpp"
#include "base/stopwatch.hpp"
#include "volume/analysis/remote_voxels.hpp"
#include "volume/analysis/spots.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t small_volume = 1 << 24;
// What is on a GPU changes at once, and sorting the full sample takes tens of milliseconds.
constexpr std::int64_t small_on_gpu = 1 << 15;
constexpr double outlier_share = 0.002;

/// Beyond this, the width of a range or the sum of a sample might overflow.
double within_bounds(double value) { return std::clamp(value, -1e300, 1e300); }

std::vector<double> real_values(const VoxelView& view, const std::vector<Int3>& voxels) {
  if (const RemoteVoxels* remote = remote_voxels_of(view)) {
    std::vector<std::int64_t> offsets(voxels.size());
    std::ranges::transform(voxels, offsets.begin(),
                           std::bind_front(&VoxelView::byte_offset, &view));
    if (const auto values = remote->values_at(view.layout, offsets)) return *values;
  }
  std::vector<double> values(voxels.size());
  std::ranges::transform(voxels, values.begin(), std::bind_front(&VoxelView::real, &view));
  return values;
}

}  // namespace

// Short runs rather than single voxels, so that few pages of a mapped file are touched.
void Statistics::sample(const VoxelView& view, std::int64_t runs, std::int64_t run_length) {
  const std::int64_t voxels = voxel_count(view.dims());
  const std::int64_t stratum = std::max(run_length, divide_up(voxels, runs));
  // Seeded: contrast must not change from run to run.
  std::mt19937_64 random(1);
  std::vector<Int3> places;
  for (std::int64_t begin = 0; begin < voxels; begin += stratum) {
    const std::int64_t size = std::min(stratum, voxels - begin);
    const std::int64_t length = std::min(run_length, size);
    const std::int64_t first =
        begin + static_cast<std::int64_t>(random() >> 1) % (size - length + 1);
    for (std::int64_t index = first; index < first + length; ++index)
      places.push_back(voxel_at(view.dims(), index));
  }
  for (const double value : real_values(view, places)) {
    if (std::isfinite(value)) sorted_.push_back(within_bounds(value));
  }
}

Statistics::Statistics(std::span<const VoxelView> frames, std::int64_t runs,
                       std::int64_t run_length) {
  for (const VoxelView& view : frames)
    sample(view, divide_up(runs, std::ssize(frames)), run_length);
  std::ranges::sort(sorted_);
  if (sorted_.empty()) return;
  summary_.min = sorted_.front();
  summary_.max = sorted_.back();
  summary_.mean = std::reduce(sorted_.begin(), sorted_.end()) / static_cast<double>(sorted_.size());
}

Statistics Statistics::quick(std::span<const VoxelView> frames) {
  Progress unwatched;
  const bool is_on_gpu = remote_voxels_of(frames[0]) != nullptr;
  if (voxel_count(frames[0].dims()) * std::ssize(frames) <=
      (is_on_gpu ? small_on_gpu : small_volume))
    return refined(frames, unwatched);
  return {frames, 512, 32};
}

Statistics Statistics::refined(std::span<const VoxelView> frames, Progress& progress) {
  if (span_bytes(frames[0].layout) > physical_memory() / 2 / std::ssize(frames))
    return {frames, 2048, 64};
  Summary all = summarize(frames[0], progress);
  for (const VoxelView& view : frames.subspan(1)) {
    const Summary own = summarize(view, progress);
    all = {.min = std::fmin(all.min, own.min), .max = std::fmax(all.max, own.max)};
  }
  Statistics statistics(frames, 1 << 17, 1);
  statistics.summary_ = all;
  statistics.exact_ = true;
  statistics.top_of_spots_ =
      top_of_spots(frames, statistics.automatic_contrast(), all.max, progress);
  return statistics;
}

Statistics Statistics::of_parts(std::span<const VoxelView> parts) {
  Statistics statistics(parts, 1 << 14, 1);
  statistics.is_of_parts_ = true;
  return statistics;
}

Range Statistics::full_range() const {
  if (std::isnan(summary_.min)) return {};
  const Range range{.low = within_bounds(summary_.min), .high = within_bounds(summary_.max)};
  if (range.width() > 0) return range;
  // A constant is shown bright against zero, so that a border of zeros stands out.
  const double value = range.low;
  return value == 0 ? Range{} : Range{.low = std::min(value, 0.0), .high = std::max(value, 0.0)};
}

Range Statistics::automatic_contrast() const {
  if (kept_) return kept_->window;
  if (sorted_.empty()) return full_range();
  // The lowest value is often a background that fills most of the volume.
  const double background = sorted_.front();
  const Range content{.low = quantile(outlier_share, background),
                      .high = quantile(1 - outlier_share, background)};
  Range range{.low = quantile(outlier_share), .high = content.high};
  const bool is_padding = background < 0 && content.low - background > content.width() / 4;
  if (is_padding && content.width() > 0) range.low = content.low;
  if (top_of_spots_) range.high = within_bounds(*top_of_spots_);
  return range.width() > 0 ? range : full_range();
}

void Statistics::follow(const Statistics& earlier) {
  // A constant, such as the zeros that a simulation starts from, has no contrast to keep.
  if (!earlier.kept_ && !(earlier.summary_.min < earlier.summary_.max)) return;
  const auto bulk_of = [](const Statistics& it) {
    return Range{it.quantile(0.1), it.quantile(0.9)};
  };
  const KeptContrast before =
      earlier.kept_.value_or(KeptContrast{earlier.automatic_contrast(), bulk_of(earlier).width()});
  const Range& window = before.window;
  const auto shows = [&](const Range& values, double least_share) {
    return values.low >= window.at(-0.25) && values.high <= window.at(1.25) &&
           values.width() >= least_share * window.width();
  };
  const Range own = automatic_contrast();
  const Range bulk = bulk_of(*this);
  // It is better that a small part which explodes is white than that the rest is flat.
  const bool explodes_in_part =
      shows(bulk, 0.1) && bulk.width() < own.width() / 8 &&
      own.width() / window.width() > 1.1 * bulk.width() / before.bulk_width;
  const bool is_constant = !(summary_.min < summary_.max);
  if (sorted_.empty() || explodes_in_part || (is_constant ? shows(bulk, 0) : shows(own, 0.25)))
    kept_ = before;
}

void Statistics::look_past_explosion() {
  const Range bulk{quantile(0.1), quantile(0.9)};
  const double whole = automatic_contrast().width();
  // The tails of a pulse span many powers of ten, and rounding noise is far smaller than it is
  // large.
  const bool is_a_picture = bulk.width() < 20 * (quantile(0.7) - quantile(0.3));
  if (!kept_ && is_a_picture && whole > 1e6 * bulk.width() && whole * bulk.width() > 1)
    kept_ = {{bulk.at(-0.4), bulk.at(1.4)}, bulk.width()};
}

double Statistics::quantile(double fraction, double floor) const {
  if (sorted_.empty()) return 0;
  const auto first = std::ranges::upper_bound(sorted_, floor);
  if (first == sorted_.end()) return sorted_.back();
  return first[std::llround(fraction * static_cast<double>(sorted_.end() - first - 1))];
}

double Statistics::magnitude_quantile(double fraction) const {
  std::vector<double> sizes;
  for (const double value : sorted_) {
    if (value != 0) sizes.push_back(std::abs(value));
  }
  return sizes.empty() ? 0 : percentile(sizes, fraction);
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
