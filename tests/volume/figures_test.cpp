// Sets of voxels, percentiles, scores and bright spots, each beside the plain way to get them.
#include <glm/geometric.hpp>

#include <random>

#include "scene/world.hpp"
#include "tests/support/support.hpp"
#include "volume/analysis/percentiles.hpp"
#include "volume/labels/scores.hpp"

namespace voxscope::test {
namespace {

double sorted_percentile(std::vector<double> values, double percent) {
  std::ranges::sort(values);
  const double place = static_cast<double>(values.size() - 1) * (percent / 100);
  return std::lerp(values[static_cast<std::size_t>(place)],
                   values[static_cast<std::size_t>(std::ceil(place))], place - std::floor(place));
}

TEST(Percentiles, AreThoseOfTheSortedValuesHoweverTheyAreSpread) {
  std::mt19937_64 random(3);
  const auto unit = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  const std::vector<std::function<double()>> kinds{
      unit,
      [&] { return std::floor(unit() * 5); },
      [&] { return unit() < 0.7 ? -0.0 : unit() - 0.2; },
      [&] { return std::ldexp(unit() - 0.5, static_cast<int>(unit() * 2090) - 1070); },
      [&] { return (unit() - 0.5) * 1.7e308 * 2; },
      [&] { return unit() < 0.001 ? 1e30 : 1 + std::floor(unit() * 9000) * 0x1p-52; },
      [&] { return std::floor(unit() * 7000) * 5e-324; }};
  const std::vector<double> percents{50, 0, 5, 33.3, 100};
  for (const auto& next : kinds) {
    for (const std::size_t count : {1U, 2U, 2049U, 30'000U}) {
      std::vector<double> values(count);
      std::ranges::generate(values, next);
      PercentileSearch search(percents, std::ssize(values),
                              {std::ranges::min(values), std::ranges::max(values)});
      for (int round = 0; !search.is_done(); ++round) {
        ASSERT_LT(round, 10);
        PercentileSearch other = search;
        search.add(std::span(values).first(count / 2));
        other.add(std::span(values).subspan(count / 2));
        other.add(std::array<double, 3>{NAN, HUGE_VAL, -HUGE_VAL});
        search.merge(other);
        search.narrow();
      }
      for (std::size_t i = 0; const double found : search.results())
        ASSERT_EQ(found, sorted_percentile(values, percents[i++])) << count;
    }
  }
}

using Mask = std::function<bool(const Int3&)>;
constexpr Int3 small_dims{14, 11, 9};

std::vector<Int3> voxels_where(const Mask& holds) {
  std::vector<Int3> found;
  for (std::int64_t i = 0; i < voxel_count(small_dims); ++i) {
    if (holds(voxel_at(small_dims, i))) found.push_back(voxel_at(small_dims, i));
  }
  return found;
}

std::vector<Int3> surface_of(const Mask& holds) {
  return voxels_where([&](const Int3& at) {
    bool is_open = false;
    for (std::size_t face = 0; face < 6; ++face) {
      Int3 beside = at;
      beside[face / 2] += face % 2 == 0 ? 1 : -1;
      is_open |= !contains(small_dims, beside) || !holds(beside);
    }
    return holds(at) && is_open;
  });
}

TEST(Scores, AreThoseOfComparingEachSurfaceVoxelWithEveryOther) {
  std::mt19937 random(5);
  const dmat3 sheared({0.7, 0.1, 0}, {0, 1.3, 0.2}, {0.3, 0, 2.5});
  const auto world_of = [&](const Int3& at) { return sheared * to_vec(at); };
  const auto some_shape = [&]() -> Mask {
    const dvec3 middle(random() % 14, random() % 11, random() % 9);
    return [middle, radius = 1.0 + static_cast<double>(random() % 12),
            holes = 2 + random() % 60](const Int3& at) {
      return to_vec(at) == middle ||
             (length(to_vec(at) - middle) < radius &&
              static_cast<std::size_t>(linear_index(small_dims, at)) * 7919 % holes != 0);
    };
  };
  const auto set_of = [](const Mask& holds) {
    VoxelSet set(small_dims);
    for (const Int3& voxel : voxels_where(holds)) set.add(voxel, 1);
    return set;
  };
  Progress unwatched;
  for (int round = 0; round < 25; ++round) {
    const std::array masks{some_shape(), some_shape()};
    const Score score = score_of(set_of(masks[0]), set_of(masks[1]), world_of, unwatched);
    const auto both = static_cast<double>(
        voxels_where([&](const Int3& at) { return masks[0](at) && masks[1](at); }).size());
    const auto either = static_cast<double>(
        voxels_where([&](const Int3& at) { return masks[0](at) || masks[1](at); }).size());
    EXPECT_EQ(score.iou, both / either);
    EXPECT_EQ(score.dice, 2 * both / (both + either));
    const std::array surfaces{surface_of(masks[0]), surface_of(masks[1])};
    const auto distance_to = [&](std::size_t side, const Int3& from) {
      double nearest = HUGE_VAL;
      for (const Int3& to : surfaces[side])
        nearest = std::min(nearest, length(world_of(to) - world_of(from)));
      return nearest;
    };
    double hausdorff95 = 0;
    double largest = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      std::vector<double> distances;
      for (const Int3& from : surfaces[side]) distances.push_back(distance_to(1 - side, from));
      hausdorff95 = std::max(hausdorff95, sorted_percentile(distances, 95));
      largest = std::max(largest, std::ranges::max(distances));
    }
    EXPECT_DOUBLE_EQ(score.hausdorff95, hausdorff95) << round;
    EXPECT_DOUBLE_EQ(std::max(distance_to(0, score.worst), distance_to(1, score.worst)), largest);
  }
}

TEST(AutomaticContrast, ReachesSparseSpotsOnNoiseButNeitherFaultyVoxelsNorMetalInAScan) {
  std::mt19937 random(1);
  const auto top_of = [&](const std::function<double(const Int3&)>& added) {
    std::normal_distribution<double> noise(105, 10);
    const Volume volume = volume_of({96, 96, 48}, DType::float32,
                                    [&](const Int3& at) { return noise(random) + added(at); });
    return Statistics::quick(volume.view()).automatic_contrast().high;
  };
  const auto spot = [](const Int3& at) {
    return 3000 * std::exp(-std::pow(length(to_vec(at) - dvec3(30, 60, 20)), 2) / 3);
  };
  EXPECT_THAT(top_of(spot), AllOf(testing::Gt(1000), testing::Lt(3200)));
  EXPECT_LT(top_of([](const Int3& at) { return at[0] == 7 && at[1] == 9 ? 60'000 : 0; }), 150);
  EXPECT_LT(top_of([&](const Int3& at) { return 10 * spot(at) + 20 * to_vec(at).y; }), 2100);
}

}  // namespace
}  // namespace voxscope::test
