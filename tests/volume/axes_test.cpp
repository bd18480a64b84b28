#include "volume/axes.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

/// Counts up in memory.
Volume array_of(const std::vector<std::int64_t>& shape) {
  const std::int64_t count =
      std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  Volume volume = counting_volume({count, 1, 1}, DType::int32);
  describe_array(volume, shape, DType::int32);
  return volume;
}

TEST(Axes, AShapeKeepsItsReadingAndOffersTheOther) {
  const std::vector<std::tuple<std::vector<std::int64_t>, std::string, std::string>> cases{
      {{9}, "x", ""},
      {{2, 3, 4}, "zyx", ""},
      {{8, 9, 3}, "zyx", "yxc"},
      {{3, 7, 8, 9}, "tzyx", ""},
      {{7, 8, 9, 3}, "tzyx", "zyxc"},
      {{7, 8, 9, 1}, "tzyx", "zyxc"},
      {{1, 1, 7, 8, 9}, "ntzyx", ""},
      {{5, 1, 7, 8, 9}, "tnzyx", ""},
      {{1, 3, 7, 8, 9}, "ntzyx", "nczyx"},
      {{1, 7, 8, 9, 1}, "tzyxc", ""},
      {{1, 7, 8, 9, 3}, "ntzyx", "tzyxc"},
      {{2, 3, 7, 8, 9}, "tczyx", "tzcyx"},
      {{2, 2, 3, 7, 8, 9}, "ntczyx", "ntzcyx"}};
  for (const auto& [shape, roles, other] : cases) {
    const Volume volume = array_of(shape);
    EXPECT_EQ(roles_of(volume.axes), roles);
    EXPECT_EQ(volume.axes_doubt.value_or(AxesDoubt{}).other_roles, other) << roles;
  }
}

TEST(Axes, AnyRolesPutEachValueWhereItsIndicesSay) {
  std::mt19937 random(12);
  Progress unwatched;
  for (int round = 0; round < 300; ++round) {
    std::string roles = "nntcczy";
    std::ranges::shuffle(roles, random);
    roles.resize(random() % roles.size());
    roles.insert(random() % (roles.size() + 1), "x");
    std::vector<std::int64_t> shape(roles.size());
    std::ranges::generate(shape, [&] { return 1 + random() % 3; });
    const Volume stored = array_of(shape);
    const Volume volume = arrange_axes(stored, roles, unwatched);

    for (std::int64_t value = 0; value < span_bytes(stored.layout) / 4; ++value) {
      const auto index_along = [&](std::string_view wanted) {
        std::int64_t index = 0;
        for (const char role : wanted) {
          for (std::size_t i = 0; i < roles.size(); ++i) {
            if (roles[i] == role)
              index = index * shape[i] + value / (stored.axes[i].stride / 4) % shape[i];
          }
        }
        return index;
      };
      ASSERT_EQ(volume.view(index_along("nt"), index_along("c"))
                    .real({index_along("x"), index_along("y"), index_along("z")}),
                value)
          << roles;
    }
  }
}

TEST(Axes, ANewRoleLeavesTheOthersSound) {
  EXPECT_EQ(with_role("tzyx", 3, 'c'), "zyxc");
  EXPECT_EQ(with_role("tzyx", 0, 'z'), "ztyx");
  EXPECT_EQ(with_role("zyx", 2, 'z'), "xyz");
  EXPECT_EQ(with_role("zyx", 0, 't'), "tyx");
  EXPECT_EQ(with_role("zyxc", 3, 'n'), "zyxn");
}

}  // namespace
}  // namespace voxscope::test
