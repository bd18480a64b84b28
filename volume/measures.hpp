// Figures of the real values in a part of a volume, or under each label. For any thread.
#pragma once

#include <functional>

#include "volume/difference.hpp"
#include "volume/statistics.hpp"

namespace voxscope {

/// NaN and infinities are counted, and are left out of all else.
class Moments {
 public:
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

/// Some voxels, which have one run at most in each row.
struct Selection {
  Int3 first{};  ///< The corners of a box that holds them all. It may reach outside the volume.
  Int3 last{};
  std::function<bool(const Int3&)> holds = [](const Int3& /*voxel*/) { return true; };
};

/// Of a volume in chunks, it reads the box. Throws InputError if that is too large, or fails.
Moments measure_selection(const VoxelView& view, const Selection& selection, Progress& progress);

struct LabelFigures {
  std::int64_t label = 0;
  Moments values;
  Int3 middle{};  ///< Of its longest run along x: unlike a centroid, that lies in the label.
  std::int64_t longest_run = 0;
};

/// Each voxel of `values` takes the nearest of `labels`, which are as from as_label_frames(). Both
/// are in memory. The labels come in order, and 0 is left out.
std::vector<LabelFigures> measure_labels(const VoxelView& values, const VoxelView& labels,
                                         const Matching& matching, Progress& progress);

}  // namespace voxscope
