#include <csignal>
#include <future>
#include <thread>

#include "base/text.hpp"
#include "tests/support/support.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/workers/plan.hpp"
#include "volume/workers/worker.hpp"

namespace voxscope::test {
namespace {

using namespace std::chrono_literals;

Volume read_unruly(const std::string& way, const Path& path = "input") {
  Progress unwatched;
  return read_whole(
      read_in_workers("unruly", {.path = path, .dataset = way, .progress = &unwatched}), unwatched);
}

std::string refusal_of(const std::string& way) {
  return refusal([&] { read_unruly(way); });
}

TEST(Workers, ACrashIsAnErrorThatNamesItsFile) {
  EXPECT_THAT(refusal_of("crash"), HasSubstr("corrupt"));
  EXPECT_THAT(refusal_of("crash-in-plane"), HasSubstr("plane 1: probably corrupt"));
  EXPECT_THAT(refusal_of("killed"), AllOf(HasSubstr("killed"), testing::Not(HasSubstr("corrupt"))));
}

TEST(Workers, AFileThatCrashesOneIsKeptFromTheNext) {
  EXPECT_THAT(texts_of(read_unruly("crash-on-one").notices), ElementsAre("odd one"));
}

TEST(Workers, AnEndlessLoopIsAnErrorAndAWaitCanBeCancelled) {
  EXPECT_THAT(refusal_of("spin"), HasSubstr("far more work"));
  Progress progress;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(200ms);
    progress.cancel();
  });
  EXPECT_THROW(read_in_workers("unruly", {.dataset = "wait", .progress = &progress}), Cancelled);
}

TEST(Workers, TheMemoryLimitGivesAnErrorAndNeverAnotherValue) {
  const VoxelView view = read_unruly("hungry").view();
  for (std::int64_t z = 0; z < 3; ++z) {
    EXPECT_EQ(view.real({0, 0, z}), 1);
    EXPECT_EQ(view.real({1, 0, z}), 10 + z);
  }
  EXPECT_THAT(refusal_of("insatiable"), HasSubstr("far more memory"));
}

TEST(Workers, TimeSpentSuspendedDoesNotCount) {
  const Folder folder;
  auto reading = std::async([&] { return read_unruly("suspended", folder / "id"); });
  while (!read_file(folder / "id").ends_with('\n')) std::this_thread::sleep_for(10ms);
  // Twice what a step may work for.
  EXPECT_EQ(reading.wait_for(10s), std::future_status::timeout);
  kill(parse_number<int>(read_file(folder / "id")).value(), SIGCONT);
  EXPECT_EQ(reading.get().view().real({1, 0, 2}), 12);
}

TEST(Workers, AnyOneDecodesASinglePlaneWithoutThePlan) {
  using namespace workers;
  const Path path = source_path("tests/data/volumes/signed-jls.dcm");
  Worker planner;
  planner.ask(MessageKind::plan_it, pack(std::string("dicom"), path, std::string(), 0,
                                         std::vector<UnreadableFile>(), std::optional<Scan>()));
  Plan plan;
  planner.answer().unpack(plan);
  ASSERT_EQ(plan.pieces.size(), 5);

  Worker other;
  const std::string_view plane = other.memory(plan.grid.chunk_bytes()).text();
  other.ask(MessageKind::decode_it,
            pack(std::string("dicom"), plan.piece_of(3), plan.grid, std::int64_t{3}));
  EXPECT_EQ(other.answer().kind, MessageKind::decoded);
  EXPECT_EQ(plane, open({.path = path}).storage->text().substr(3 * plane.size(), plane.size()));
}

}  // namespace
}  // namespace voxscope::test
