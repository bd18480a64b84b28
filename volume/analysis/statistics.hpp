#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "base/progress.hpp"
#include "volume/voxel_view.hpp"

namespace voxscope {

struct Volume;

struct Range {
  double low = 0;
  double high = 1;

  [[nodiscard]] double width() const { return high - low; }
  [[nodiscard]] double at(double fraction) const { return low + fraction * width(); }
  [[nodiscard]] double fraction_of(double value) const { return (value - low) / width(); }
  bool operator==(const Range&) const = default;
};

/// Of real values. Minimum, maximum and mean leave out NaN and infinities, and are NaN if nothing
/// else is there.
struct Summary {
  double min = std::numeric_limits<double>::quiet_NaN();
  double max = std::numeric_limits<double>::quiet_NaN();
  double mean = std::numeric_limits<double>::quiet_NaN();
  std::int64_t nan_count = 0;
  std::int64_t inf_count = 0;
  /// From summarize(): the stored minimum and maximum of 64-bit integers, which a double rounds.
  std::optional<std::array<long double, 2>> integer_range;
};

/// Reads every voxel.
Summary summarize(const VoxelView& view, Progress& progress);
/// The same for one view of a volume, and then for all of its frames and components together. Each
/// chunk is read once.
std::array<Summary, 2> summarize_with_rest(const VoxelView& view, const Volume& volume,
                                           Progress& progress);

/// How the real values are spread, judged from a sample that is the same on every run.
class Statistics {
 public:
  /// Takes about as long for any volume; exact for a small one. Several frames are pooled.
  static Statistics quick(std::span<const VoxelView> frames);
  static Statistics quick(const VoxelView& view) { return quick({&view, 1}); }
  /// A larger sample, and the exact summary unless the frames are too large to stay in memory.
  static Statistics refined(std::span<const VoxelView> frames, Progress& progress);
  /// From some parts of a volume that is not in memory.
  static Statistics of_parts(std::span<const VoxelView> parts);

  /// Of several frames, it has only the minimum and maximum.
  [[nodiscard]] const Summary& summary() const { return summary_; }
  /// Whether the summary is of every voxel.
  [[nodiscard]] bool exact() const { return exact_; }
  /// Whether much of the volume had no chance to be in the sample.
  [[nodiscard]] bool is_of_parts() const { return is_of_parts_; }

  /// From minimum to maximum, widened if they are equal, and narrowed so that its width is finite.
  [[nodiscard]] Range full_range() const;
  /// The same without outliers and padding values. Bright spots on plain noise are no outliers.
  [[nodiscard]] Range automatic_contrast() const;
  /// For values that follow `earlier` ones in time. Their automatic contrast stays for as long as
  /// it suits them, so that a change can be seen, and no few extreme values set it.
  void follow(const Statistics& earlier);
  /// For values in time that have no contrast to keep. If a small part has long since exploded, the
  /// automatic contrast is that of the rest.
  void look_past_explosion();
  /// For better statistics of the same values as `rougher`.
  void keep_contrast_of(const Statistics& rougher) { kept_ = rougher.kept_; }
  /// The value below which this fraction of the sampled values above `floor` lies.
  [[nodiscard]] double quantile(double fraction,
                                double floor = -std::numeric_limits<double>::infinity()) const;
  /// The same for the values without their signs, leaving out zeros.
  [[nodiscard]] double magnitude_quantile(double fraction) const;
  /// How many sampled values lie in each of `bins` equal parts of the range.
  [[nodiscard]] std::vector<double> histogram(const Range& range, int bins) const;

 private:
  struct KeptContrast {
    Range window;
    double bulk_width;  ///< Of the middle four fifths of the values that it was chosen for.
  };

  Statistics(std::span<const VoxelView> frames, std::int64_t runs, std::int64_t run_length);
  void sample(const VoxelView& view, std::int64_t runs, std::int64_t run_length);

  Summary summary_;
  bool exact_ = false;
  bool is_of_parts_ = false;
  std::optional<double> top_of_spots_;
  std::optional<KeptContrast> kept_;
  std::vector<double> sorted_;
};

}  // namespace voxscope
