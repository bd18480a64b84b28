// Figures of the real values in a part of a volume. For any thread.
#pragma once

#include <functional>

#include "base/parallel.hpp"
#include "volume/analysis/statistics.hpp"

namespace voxscope {

/// NaN and infinities are counted, and are left out of all else.
class Moments {
 public:
  static Moments of_constant(double value, std::int64_t count);

  void add(std::span<const double> values);
  void merge(const Moments& other);

  [[nodiscard]] std::int64_t voxels() const { return finite_ + nan_count_ + inf_count_; }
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

struct Figures {
  Moments values;
  std::int64_t unwritten = 0;
  double size = 0;  ///< Of all its voxels, in those of the mean size.

  /// Takes the real values of a run along x, and may reorder them.
  void add(const MeasuredVoxels& voxels, const Int3& first, std::span<double> run);
  void merge(const Figures& other);
};

/// Some voxels, which have one run at most in each row.
struct Selection {
  Int3 first{};  ///< The corners of a box that holds them all. It may reach outside the volume.
  Int3 last{};
  std::function<bool(const Int3&)> holds = [](const Int3& /*voxel*/) { return true; };
};

/// Of a volume in chunks, it reads the box. Throws InputError if that is too large, or fails.
Figures measure_selection(const MeasuredVoxels& voxels, const Selection& selection,
                          Progress& progress);

/// Of a capture's buffer, without the voxels where `written` is 0.
Summary summarize_written(const VoxelView& view, const VoxelView& written, Progress& progress);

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

}  // namespace voxscope
