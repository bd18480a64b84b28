#include "engine/pictures/regions/region_choice.hpp"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

constexpr std::int64_t most_local_chunks = 4096;
constexpr std::int64_t most_remote_chunks = 1024;
constexpr std::int64_t most_decoded_bytes = std::int64_t{8} << 30;
// A box grows to multiples of this, so that a small pan finds it there.
constexpr double snap = 32;
// Less than the 1/256 that a fetch can tell apart.
constexpr double rounding = 1e-3;

RegionPlan plan_for(const ChunkedView& level, const Int3& step, const Sight& sight) {
  RegionPlan plan{.level = level, .step = step, .depth_axis = sight.depth_axis};
  const Double3 scale = plan.scale();
  bool is_outside = false;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto index_at = [&](const dvec3& position) {
      return (position[i] - level.offset[i]) / scale[i] - 0.5;
    };
    double low = std::floor(index_at(sight.low) - sight.reach + rounding);
    double end = std::ceil(index_at(sight.high) + sight.reach - rounding) + 1;
    if (i != sight.depth_axis && step[i] == 1)
      std::tie(low, end) = std::pair(snap * std::floor(low / snap), snap * std::ceil(end / snap));
    const auto length = static_cast<double>(divide_up(level.dims[i], step[i]));
    is_outside |= !(end >= 0 && low <= length);
    plan.first[i] = static_cast<std::int64_t>(std::fmin(std::fmax(low, 0), length - 1));
    plan.dims[i] = static_cast<std::int64_t>(std::fmin(std::fmax(end, 1), length)) - plan.first[i];
  }
  if (is_outside || std::ranges::min(plan.dims) < 1) plan.dims = {1, 1, 1};
  if (!sight.band) return plan;
  Band band = *sight.band;
  for (std::size_t i = 0; i < 3; ++i) {
    band.distance -= band.normal[i] * plan.offset()[i];
    band.normal[i] *= scale[i];
    band.reach += std::abs(band.normal[i]) * (0.5 + sight.reach + rounding);
  }
  plan.band = band;
  return plan;
}

bool has_few_enough_chunks(const RegionPlan& plan) {
  const ChunkedArray& array = *plan.level.array;
  const std::int64_t most =
      std::clamp<std::int64_t>(most_decoded_bytes / array.grid().chunk_bytes(), 8,
                               array.is_remote() ? most_remote_chunks : most_local_chunks);
  return !blocks_of(plan, most).empty();
}

}  // namespace

RegionPlan choose_region(const VoxelView& view, const Sight& sight, std::int64_t most_bytes) {
  const std::vector<ChunkedView> levels = ChunkedView::levels_of(view);
  const auto has_detail = [&](const ChunkedView& level) {
    return std::ranges::all_of(std::array{0UL, 1UL, 2UL}, [&](std::size_t i) {
      return level.scale[i] <= std::max(1.0, sight.detail[i]);
    });
  };
  auto level = std::find_if_not(levels.begin() + 1, levels.end(), has_detail) - 1;
  for (Int3 step{1, 1, 1};;) {
    RegionPlan plan = plan_for(*level, step, sight);
    const bool is_small = voxel_count(plan.dims) <= most_bytes / size_of(view.layout.dtype) &&
                          std::ranges::max(plan.dims) <= largest_extent(Resource{})[0];
    if (is_small && has_few_enough_chunks(plan)) {
      plan.stand_ins.assign(level + 1, levels.end());
      return plan;
    }
    if (level + 1 != levels.end()) {
      ++level;
      continue;
    }
    // The axis with most voxels, or else with most chunks.
    step[std::ranges::max({0UL, 1UL, 2UL}, {}, [&](std::size_t i) {
      const auto count = static_cast<double>(plan.dims[i]);
      return is_small ? count * std::min(1.0, static_cast<double>(step[i]) /
                                                  static_cast<double>(level->chunk[i]))
                      : count;
    })] *= 2;
  }
}

Mapping to_region(const RegionPlan& plan) {
  const auto [x, y, z] = plan.scale();
  return Mapping{.linear = {{x, 0, 0}, {0, y, 0}, {0, 0, z}}, .offset = to_vec(plan.offset())}
      .inverse();
}

Sampling sampling_in(const RegionPlan& plan, Sampling sampling) {
  for (std::size_t i = 0; i < 3; ++i) {
    if (plan.dims[i] * plan.step[i] < plan.level.dims[i] &&
        sampling.descriptor.address[i] == Address::wrap)
      sampling.descriptor.address[i] = Address::clamp;
  }
  const Float3 extent = sampling.call.extent = sampling.extent = to_float3(plan.dims);
  sampling.map.scale = sampling.texel = sampling.descriptor.normalized
                                            ? Float3{1 / extent.x, 1 / extent.y, 1 / extent.z}
                                            : Float3{1, 1, 1};
  return sampling;
}

std::string detail_text(const RegionPlan& plan, int first_level) {
  const std::int64_t step = std::ranges::max(plan.step);
  const std::string level =
      plan.level.level == 0 ? "" : fmt::format("level {}", first_level + plan.level.level);
  return step == 1 ? level
                   : fmt::format("{}{}1 voxel in {}", level, level.empty() ? "" : ", ", step);
}

}  // namespace voxscope
