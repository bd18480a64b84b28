#include <csignal>
#include <future>
#include <thread>

#include "base/text.hpp"
#include "tests/support/support.hpp"
#include "tests/support/unruly_format.hpp"
#include "volume/workers/worker.hpp"

namespace voxscope::test {
namespace {

using namespace std::chrono_literals;

Volume read_unruly(const std::string& way, const Path& path = "input") {
  Progress unwatched;
  return read_in_workers(unruly_format, {.path = path, .dataset = way, .progress = &unwatched});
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
  EXPECT_THAT(read_unruly("crash-on-one").notices, ElementsAre("odd one"));
}

TEST(Workers, AnEndlessLoopIsAnErrorAndAWaitCanBeCancelled) {
  EXPECT_THAT(refusal_of("spin"), HasSubstr("far more work"));
  Progress progress;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(200ms);
    progress.cancel();
  });
  EXPECT_THROW(read_in_workers(unruly_format, {.dataset = "wait", .progress = &progress}),
               Cancelled);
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
  const FileDescriptor memory = make_memory_file();
  const Path path = source_path("tests/data/volumes/signed-jls.dcm");
  Worker planner(memory.get());
  planner.ask(Kind::plan_it,
              pack(std::string("DICOM"), path, std::string(), std::vector<UnreadableFile>()));
  Plan plan;
  planner.answer().unpack(plan);
  ASSERT_EQ(plan.pieces.size(), 5);

  Piece piece = plan.pieces[3];
  const std::int64_t place = std::exchange(piece.offset, 0);
  const std::shared_ptr<Storage> plane = Storage::allocate_in(memory.get(), piece.size);
  Worker other(memory.get());
  other.ask(Kind::decode_it, pack(std::string("DICOM"), plan.dataset, piece));
  EXPECT_EQ(other.answer().kind, Kind::decoded);
  EXPECT_EQ(plane->text(), open({.path = path})
                               .storage->text()
                               .substr(static_cast<std::size_t>(place), plane->text().size()));
}

}  // namespace
}  // namespace voxscope::test
