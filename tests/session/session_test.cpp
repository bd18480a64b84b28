// Modes, late results and the files of a command line, with no window.
#include "session/session.hpp"

#include <fmt/ranges.h>

#include <set>
#include <thread>

#include "tests/support/engine_rig.hpp"
#include "volume/feed.hpp"

namespace voxscope::test {
namespace {

class Sessions : public testing::Test {
 protected:
  void start(const std::vector<std::string>& paths, StartOptions options = {}) {
    for (const std::string& path : paths) options.sources.push_back({.path = path});
    session.start(options);
    settle();
  }
  void give(Command command) {
    session.commands.push_back(std::move(command));
    told.add(session.update());
  }
  void settle() {
    for (const Stopwatch waited; told.add(session.update()), session.is_busy();
         std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      ASSERT_LT(waited.milliseconds(), 30'000);
  }
  /// The first command's work cannot finish before the others have been carried out.
  void overtake(const Command& slow, const std::vector<Command>& others) {
    {
      const Blockade blockade(session.engine.scheduler(), Priority::loading);
      give(slow);
      for (const Command& command : others) give(command);
    }
    settle();
  }
  std::string volume(const std::string& name) const {
    return folder.write(name, npy_of(counting_volume({9, 9, 9})));
  }
  static command::Open opening(const std::string& path) { return {{{.path = path}}}; }

  Folder folder;
  const std::string capture = source_path("tests/data/captures/comma_operator.vxcap");
  const command::StartLesson start_lesson{&lesson_named("half-texel")};
  const command::GoTo to_maximum{Landmark::maximum};
  Session session{{.backend = BackendChoice::cpu}};
  Scene& scene = session.engine.scene();
  Diagnostics told;
};

TEST_F(Sessions, TheFirstBadStepIsReachedThoughOlderOnesGoMeanwhile) {
  constexpr std::size_t bad = 500;
  Series series{.is_live = true};
  std::vector<std::shared_ptr<const Volume>> kept;
  for (std::size_t step = 0; step < bad + 3; ++step) {
    Volume values = counting_volume({2, 2, 2}, DType::float32, step >= bad ? NAN : 0);
    values.step = static_cast<double>(step);
    kept.push_back(std::make_shared<Volume>(values));
    series.steps.push_back({.number = *values.step, .kept = kept.back()});
  }
  const auto feed = std::make_shared<Feed>();
  const auto send = [&] {
    feed->replace(kept.back(), std::make_shared<Series>(series));
    session.engine.loader().update(30'000);
  };
  send();
  StartOptions options;
  options.sources = {{.path = "u", .feed = feed}};
  start({}, options);
  series.first_bad = {series.steps[bad], series.steps[bad - 1]};
  send();
  told.add(session.update());
  // So the search for its first NaN ends just as the oldest step goes.
  for (; session.is_busy() && series.steps.size() > 4; told.add(session.update())) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    series.steps.erase(series.steps.begin());
    send();
  }
  settle();
  EXPECT_EQ(session.engine.shown().instant(scene).step, bad);
}

TEST_F(Sessions, NothingThatWasAskedForBeforeALessonLandsInIt) {
  start({volume("a1.npy")});
  volume("a2.npy");
  const Scene before = scene;
  for (const Command& slow :
       std::vector<Command>{opening(capture), opening(volume("b.npy")),
                            command::AddLayers{{{.path = volume("c.npy")}}}, to_maximum,
                            command::StepCase{1}, command::FindPitch{}}) {
    overtake(slow, {start_lesson});
    ASSERT_NE(session.lesson(), nullptr) << slow.index();
    Scene expected = start_lesson.lesson->states.at("broken").scene;
    expected.layer().id = scene.layer().id;
    EXPECT_EQ(scene, expected) << slow.index();
    // Nor in the user's scene, when that is back before the result.
    give(command::CloseLesson{});
    overtake(slow, {start_lesson, command::CloseLesson{}});
    EXPECT_EQ(scene.layers.size(), 1);
    EXPECT_EQ(scene.layer().source, before.layer().source) << slow.index();
    EXPECT_EQ(scene.view, before.view) << slow.index();
  }
  EXPECT_TRUE(session.state.log.entries().empty());
}

TEST_F(Sessions, AGoToMovesOnlyTheSceneThatItWasAskedOf) {
  start({volume("a1.npy"), volume("other.npy")});
  overtake(to_maximum, {command::SetReference{1}});
  EXPECT_NE(scene.view.crosshair, (Double3{8.5, 8.5, 8.5}));
  overtake(to_maximum, {command::RemoveLayer{scene.chosen}});
  EXPECT_NE(scene.view.crosshair, (Double3{8.5, 8.5, 8.5}));
  overtake(to_maximum, {opening(volume("b.npy"))});
  EXPECT_EQ(scene.view.crosshair, std::nullopt);
  overtake(to_maximum, {});
  EXPECT_EQ(scene.view.crosshair, (Double3{8.5, 8.5, 8.5}));
}

TEST_F(Sessions, TheLaterOfACaptureAndAFileWins) {
  start({});
  overtake(opening(capture), {opening(volume("a.npy"))});
  EXPECT_EQ(session.capture(), nullptr);
  EXPECT_EQ(scene.layer().source.path, folder / "a.npy");
  overtake(opening(volume("b.npy")), {opening(capture)});
  ASSERT_NE(session.capture(), nullptr);
  EXPECT_EQ(scene.layer().source.path, capture);
  overtake(command::Reload{}, {start_lesson});
  EXPECT_NE(session.lesson(), nullptr);
  give(command::CloseLesson{});
  EXPECT_TRUE(session.capture() != nullptr && session.has_volume());
}

TEST_F(Sessions, AWatchedFileThatComesDuringALessonWaitsForItsEnd) {
  start({folder / "late.npy"}, {{.changes = {[](Scene& it) { it.watch = true; }}}});
  give(start_lesson);
  EXPECT_TRUE(session.engine.loader().standing_problems().empty());
  volume("late.npy");
  give(command::CloseLesson{});
  for (const Stopwatch waited; scene.layer().source.path != folder / "late.npy"; settle())
    ASSERT_LT(waited.milliseconds(), 30'000);
}

TEST_F(Sessions, EveryFileOfACommandLineIsOpenedOrNamed) {
  const std::string saved = folder / "two.json";
  save_scene(
      {.layers = {{.source = {.path = volume("x.npy")}}, {.source = {.path = volume("y.npy")}}}},
      saved, {});
  const std::vector<std::string> files{capture,
                                       volume("a.npy"),
                                       folder / "absent.nii",
                                       saved,
                                       folder.write("one.txt", "1 a\n"),
                                       folder.write("two.txt", "1 b\n")};
  // Any three, of which the first is no table, and the last may be given by --compare.
  for (std::size_t pick = 0; pick < 4 * 6 * 6 * 2; ++pick) {
    const std::vector<std::string> named{files[pick % 4], files[pick / 4 % 6],
                                         files[pick / 24 % 6]};
    if (std::set(named.begin(), named.end()).size() < 3 ||
        (pick >= 144 && named[2].ends_with("txt")))
      continue;
    SCOPED_TRACE(fmt::format("{} {}", pick, fmt::join(named, " ")));
    told.clear();
    pick < 144 ? start(named) : start({named[0], named[1]}, {{.second = Source{.path = named[2]}}});
    for (; session.engine.loader().question(); settle()) {
      told.add(session.engine.loader().question()->asked);
      give(command::Answer{});
    }
    const std::vector<Path> read = session.engine.loader().input_files();
    for (const std::string& path : named) {
      const Path sign = path == saved ? folder / "x.npy" : path;
      EXPECT_TRUE(std::ranges::count(read, sign) > 0 ||
                  std::ranges::count(told, path, &Diagnostic::source) > 0)
          << path;
    }
  }
}

TEST_F(Sessions, ALayerPastTheLimitIsNamed) {
  std::vector<std::string> paths;
  for (std::size_t i = 0; i <= max_layers; ++i) paths.push_back(volume(fmt::format("{}.npy", i)));
  start(paths);
  EXPECT_THAT(texts_of(told), ElementsAre(paths.back() + ": there cannot be more than 16 layers"));
}

TEST(Logs, KeepWhatTheBannersHaveLost) {
  MessageLog log;
  const Diagnostic notice = a_warning(Code::geometry, "flat").about("a.nii");
  for (int i = 0; i < 5; ++i) {
    log.follow({{notice}}, false);
    log.dismiss(notice);
    log.tell(a_note(Code::saved, "Saved {}", i));
  }
  EXPECT_THAT(texts_of(log.messages()), ElementsAre("Saved 4"));
  EXPECT_EQ(log.entries().size(), 6);
  log.follow({}, true);
  EXPECT_TRUE(log.is_dismissed(notice));
  log.follow({}, false);
  EXPECT_FALSE(log.is_dismissed(notice));
}

}  // namespace
}  // namespace voxscope::test
