#include "volume/analysis/spots.hpp"

#include <random>

#include "base/stopwatch.hpp"
#include "volume/analysis/measures.hpp"
#include "volume/analysis/remote_voxels.hpp"

namespace voxscope {
namespace {

constexpr std::size_t least_spot_voxels = 4;

/// In plain noise, neighbours differ by about a sixth of the bulk's width. In a picture they differ
/// by far less.
bool is_noise(const VoxelView& view, const Range& bulk) {
  std::mt19937_64 random(1);
  std::vector<double> steps;
  for (int i = 0; i < 1000; ++i) {
    const Int3 at =
        voxel_at(view.dims(), static_cast<std::int64_t>(random() >> 1) % voxel_count(view.dims()));
    const double step =
        at[0] > 0 ? std::abs(view.real(at) - view.real({at[0] - 1, at[1], at[2]})) : NAN;
    if (std::isfinite(step)) steps.push_back(step);
  }
  return !steps.empty() && percentile(steps) > bulk.width() / 14;
}

}  // namespace

std::optional<double> top_of_spots(std::span<const VoxelView> frames, const Range& bulk,
                                   double highest, Progress& progress) {
  const double bright = bulk.at(2);
  if (!(highest > bright) || remote_voxels_of(frames[0]) != nullptr || !is_noise(frames[0], bulk))
    return std::nullopt;
  struct Part {
    std::vector<double> row;
    std::vector<double> found;
  };
  std::vector<double> found;
  for (const VoxelView& view : frames) {
    const auto add_row = [&](Part& part, std::int64_t y, std::int64_t z) {
      part.row.resize(static_cast<std::size_t>(view.dims()[0]));
      view.read_real({0, y, z}, part.row);
      for (std::size_t x = 1; x < part.row.size(); ++x) {
        const auto [lower, higher] = std::minmax(part.row[x - 1], part.row[x]);
        // A spot's neighbour has a good part of its height; a faulty voxel's has next to none.
        if (higher > bright && lower - bulk.high > (higher - bulk.high) / 8 &&
            std::isfinite(higher))
          part.found.push_back(higher);
      }
    };
    for (const Part& part : for_rows<Part>(view.dims(), progress, add_row))
      found.insert(found.end(), part.found.begin(), part.found.end());
  }
  return found.size() < least_spot_voxels ? std::nullopt : std::optional(percentile(found, 0.95));
}

}  // namespace voxscope
