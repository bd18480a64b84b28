// Figures of the real values in a part of a volume. For any thread.
#pragma once

#include <functional>

#include "base/parallel.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/analysis/voxel_set.hpp"
#include "volume/chunks/slabs.hpp"

namespace voxscope {

/// NaN and infinities are counted, and are left out of all else.
class Moments {
 public:
  static Moments of_constant(double value, std::int64_t count);

  void add(std::span<const double> values);
  void merge(const Moments& other);

  [[nodiscard]] std::int64_t voxels() const { return finite_ + nan_count_ + inf_count_; }
  [[nodiscard]] std::int64_t finite_count() const { return finite_; }
  [[nodiscard]] Summary summary() const;
  /// The root of the mean square, as NumPy's std() is. NaN if no value is finite.
  [[nodiscard]] double deviation() const;

 private:
  /// The quick way. Empty if a value is not finite, or a double cannot hold the squares.
  static std::optional<Moments> of_ordinary(std::span<const double> values);

  std::int64_t finite_ = 0;
  std::int64_t nan_count_ = 0;
  std::int64_t inf_count_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  long double mean_ = 0;
  long double squares_ = 0;  ///< Of the distances from the mean.
};

/// What is measured.
struct MeasuredVoxels {
  VoxelView view;
  Steps3 steps;
  std::optional<VoxelView> written;  ///< Of a capture: 0 where nothing was ever written.
};

/// In voxels of the mean size.
inline double size_of_run(const Steps3& steps, const Int3& first, std::int64_t length) {
  return steps[0].width(first[0], length) * steps[1].width(first[1]) * steps[2].width(first[2]);
}

struct Figures {
  Moments values;
  std::int64_t unwritten = 0;
  double size = 0;  ///< Of all its voxels, in those of the mean size.
  std::vector<double> percentiles;

  /// All but the percentiles.
  void merge(const Figures& other);
};

/// Some voxels, which have one run at most in each row.
struct Selection {
  Box bounds;  ///< It holds them all, and may reach outside the volume.
  std::function<bool(const Int3&)> holds = [](const Int3& /*voxel*/) { return true; };
};

/// A volume in chunks is read slab by slab, a few times over. Throws InputError if that fails.
std::vector<Figures> measure_sets(const MeasuredVoxels& voxels,
                                  std::span<const VoxelSet* const> sets,
                                  std::span<const double> percents, Progress& progress);

/// Throws InputError also if its bounds are more than the cache holds.
Figures measure_selection(const MeasuredVoxels& voxels, const Selection& selection,
                          std::span<const double> percents, Progress& progress);

/// Of a capture's buffer, without the voxels where `written` is 0.
Summary summarize_written(const VoxelView& view, const VoxelView& written, Progress& progress);

/// Calls `work(result, y, z)` for each row. Each result has some rows, and they come in order.
template <class Result, class Work>
std::vector<Result> for_rows(const Int3& dims, Progress& progress, const Work& work,
                             const Result& blank = {}) {
  const std::int64_t rows = dims[1] * dims[2];
  const std::int64_t count = std::min<std::int64_t>(rows, 64);
  std::vector<Result> parts(static_cast<std::size_t>(count), blank);
  parallel_for(count, [&](std::int64_t part) {
    Result result = blank;
    for (std::int64_t row = rows * part / count; row < rows * (part + 1) / count; ++row) {
      progress.check();
      work(result, row % dims[1], row / dims[1]);
    }
    parts[static_cast<std::size_t>(part)] = std::move(result);
  });
  return parts;
}

}  // namespace voxscope
