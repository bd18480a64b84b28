#include <random>

#include "tests/fuzz/targets.hpp"
#include "tests/support/support.hpp"
#include "voxscope/show/viewer.hpp"

namespace voxscope::test {
namespace {

/// Returns how many of them were accepted.
int try_changes(const char* target, const std::string& sound) {
  std::mt19937 random(11);
  fuzz_target(target).parse(sound);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string changed = sound;
    for (auto changes = 1 + random() % 3; changes > 0; --changes)
      changed[random() % changed.size()] = static_cast<char>(random() >> random() % 32);
    accepted += refusal([&] { fuzz_target(target).parse(changed); }).empty() ? 1 : 0;
  }
  return accepted;
}

TEST(LiveFuzz, ChangedMessagesAreRefusedOrSound) {
  const live::Message message{.type = live::MessageType::open_file, .text_size = 5};
  EXPECT_THAT(try_changes("live-message", bytes_of(std::vector{message}) + "a.npy"),
              AllOf(testing::Gt(500), testing::Lt(4900)));
}

TEST(LiveFuzz, ChangedDescriptionsAreRefusedOrSound) {
  live::Description description{.look = live::make_look("a", "zyxc", {1, 2, 3}, {}),
                                .levels = 3,
                                .texture = {.kind = live::TextureKind::mipmapped_3d}};
  live::set_shape(description, {'u', 2}, {4, 6, 8, 2});
  EXPECT_THAT(try_changes("live-array", bytes_of(std::vector{description})),
              AllOf(testing::Gt(500), testing::Lt(4900)));
}

}  // namespace
}  // namespace voxscope::test
