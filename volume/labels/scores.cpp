#include "volume/labels/scores.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "volume/analysis/nearest_point.hpp"
#include "volume/analysis/percentiles.hpp"

namespace voxscope {
namespace {

using WorldOf = std::function<dvec3(const Int3&)>;

template <class Make>
auto for_voxels(const VoxelSet& set, const Make& make) {
  std::vector<decltype(make(Int3{}))> made;
  made.reserve(static_cast<std::size_t>(set.count()));
  for (const VoxelSet::Run& run : set.runs()) {
    Int3 voxel = set.start_of(run);
    for (const std::int64_t end = voxel[0] + run.length(); voxel[0] < end; ++voxel[0])
      made.push_back(make(voxel));
  }
  return made;
}

/// From one surface to another.
struct Distances {
  double percentile_95 = 0;
  double largest = 0;
  Int3 farthest{};
};

Distances distances_between(const VoxelSet& from, const VoxelSet& to, const WorldOf& world_of,
                            Progress& progress) {
  const std::vector<Int3> apart =
      for_voxels(from.without(to), [](const Int3& voxel) { return voxel; });
  if (apart.empty()) return {};
  const PointTree tree(for_voxels(to, world_of));
  std::vector<double> distances(apart.size());
  constexpr std::int64_t a_task = 2048;
  parallel_for(divide_up(std::ssize(apart), a_task), [&](std::int64_t task) {
    progress.check();
    const auto end = static_cast<std::size_t>(std::min((task + 1) * a_task, std::ssize(apart)));
    std::size_t guess = 0;
    for (auto i = static_cast<std::size_t>(task * a_task); i < end; ++i)
      distances[i] = tree.distance_from(world_of(apart[i]), guess);
  });
  const auto largest = std::ranges::max_element(distances);
  Distances found{.largest = *largest,
                  .farthest = apart[static_cast<std::size_t>(largest - distances.begin())]};
  const std::int64_t zeros = from.count() - std::ssize(apart);
  found.percentile_95 = percentile_among(from.count(), 95, [&](std::int64_t rank) {
    if (rank < zeros) return 0.0;
    const auto place = distances.begin() + (rank - zeros);
    std::ranges::nth_element(distances, place);
    return *place;
  });
  return found;
}

}  // namespace

Score score_of(const VoxelSet& segment, const VoxelSet& against, const WorldOf& world_of,
               Progress& progress) {
  const auto both = static_cast<double>(segment.shared_with(against).count());
  const auto sum = static_cast<double>(segment.count() + against.count());
  Score score{.against_voxels = against.count(),
              .dice = 2 * both / sum,
              .iou = both / (sum - both),
              .worst = (segment.runs().empty() ? against : segment).middle()};
  if (segment.runs().empty() || against.runs().empty()) return score;
  const std::array surfaces{segment.surface(), against.surface()};
  std::array<Distances, 2> ways;
  parallel_for(2, [&](std::int64_t way) {
    const auto from = static_cast<std::size_t>(way);
    ways[from] = distances_between(surfaces[from], surfaces[1 - from], world_of, progress);
  });
  score.hausdorff95 = std::max(ways[0].percentile_95, ways[1].percentile_95);
  const Distances worse = std::ranges::max(ways, {}, &Distances::largest);
  if (worse.largest > 0) score.worst = worse.farthest;
  return score;
}

}  // namespace voxscope
