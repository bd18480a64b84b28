// Files that voxscope writes, and the state that its process may be started in.
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "scene/files/documents.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

using testing::FieldsAre;
namespace fs = std::filesystem;

/// In the script, "$@" is voxscope with these arguments.
Finished in_shell(const std::string& script, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"bash", "-c", script, "bash", voxscope_binary()});
  return run(arguments);
}

std::ptrdiff_t entries_in(const Folder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST(Outputs, NeverReplaceAFileOfTheScene) {
  const Folder folder;
  const std::string content = npy_of(counting_volume({4, 3, 2}));
  folder.write("detached.nhdr",
               "NRRD0004\ntype: uchar\ndimension: 1\nsizes: 4\nencoding: raw\ndata file: c.npy\n");
  for (const auto& [second, output] : {std::pair("b.npy", "b.npy"), {"detached.nhdr", "c.npy"}}) {
    Scene scene = scene_for({.path = folder.write("a.npy", content)});
    scene.layers.push_back({.source = {.path = folder / second}});
    save_scene(scene, folder / "s.json", {});
    for (const char* command : {"slice", "render"}) {
      EXPECT_THAT(run_voxscope({command, folder / "s.json", "-o", folder.write(output, content)}),
                  FieldsAre(1, "", HasSubstr("input file")));
      EXPECT_EQ(read_file(folder / output), content);
    }
  }
}

TEST(Outputs, AReportDoesNotReplaceAVolume) {
  const Folder folder;
  const std::string content = npy_of(counting_volume({4, 3, 2}));
  EXPECT_THAT(run_voxscope({"--report", folder.write("a.npy", content)}),
              FieldsAre(1, "", HasSubstr("not an earlier report")));
  EXPECT_EQ(read_file(folder / "a.npy"), content);
}

TEST(Outputs, KeepTheirModeAndTheirLinks) {
  const Folder folder;
  for (const auto mode : {fs::perms(0600), fs::perms(0664)}) {
    fs::permissions(folder.write("a", "old"), mode);
    write_file(folder / "a", "new");
    EXPECT_EQ(fs::status(folder / "a").permissions(), mode);
    EXPECT_EQ(read_file(folder / "a"), "new");
  }
  fs::create_symlink("not yet", folder / "link");
  write_file(folder / "link", "through");
  EXPECT_EQ(read_file(folder / "not yet"), "through");
}

TEST(Outputs, AFailedWriteSaysSoAndLeavesWhatWasThere) {
  const Folder folder;
  EXPECT_THAT(in_shell(R"(ulimit -f 1 && "$@")",
                       {"slice", "builtin:planet", "-o", folder.write("a.npy", "old")}),
              FieldsAre(1, "", HasSubstr("a.npy: cannot write it")));
  EXPECT_EQ(read_file(folder / "a.npy"), "old");
  EXPECT_EQ(entries_in(folder), 1);
}

bool has_open_file_in(int process, const Folder& folder) {
  std::error_code gone;
  for (fs::directory_iterator entry(fmt::format("/proc/{}/fd", process), gone), end; entry != end;
       entry.increment(gone)) {
    if (read_symlink(entry->path(), gone).parent_path() == folder.path()) return true;
  }
  return false;
}

TEST(Outputs, AnInterruptedWriteLeavesNoDraft) {
  const Folder folder;
  const Folder logs;
  for (const int signal : {SIGTERM, SIGKILL}) {
    const ChildProcess process = spawn({voxscope_binary(), "slice", "builtin:planet", "--zoom",
                                        "64", "-o", folder.write("a.npy", "old")},
                                       logs / "out", logs / "error");
    while (!has_open_file_in(process.id(), folder)) ASSERT_FALSE(process.has_ended());
    kill(process.id(), signal);
    process.wait();
    EXPECT_EQ(entries_in(folder), 1);
    EXPECT_THAT(fs::file_size(folder / "a.npy"), testing::AnyOf(3, 128 + 4 * 72 * 56 * 64 * 64));
  }
}

TEST(Streams, AFullOrClosedOneIsAnErrorOnlyIfItIsNeeded) {
  const Folder folder;
  const std::string hdf5 = source_path("tests/data/volumes/one.h5");
  EXPECT_EQ(in_shell(R"("$@" 2>/dev/full)", {"info", "nope"}).status, 1);
  EXPECT_EQ(
      in_shell(R"("$@" 2>/dev/full)", {"info", source_path("tests/data/volumes/five.npy")}).status,
      0);
  EXPECT_THAT(in_shell(R"("$@" >&-)", {"info", hdf5}),
              FieldsAre(1, "", HasSubstr("standard output")));
  EXPECT_EQ(
      in_shell(R"("$@" <&- >&- 2>&-)", {"slice", hdf5, "--index", "0", "-o", folder / "a.npy"})
          .status,
      0);
  EXPECT_EQ(open({.path = folder / "a.npy"}).view().real({1, 0, 0}), 48);
}

TEST(Streams, WorkersRunWhenChildrenAreIgnored) {
  const std::string nrrd = source_path("tests/data/volumes/gzip.nrrd");
  EXPECT_THAT(in_shell(R"(trap '' CHLD && exec "$@")", {"info", nrrd}),
              FieldsAre(0, HasSubstr("0 to 112"), ""));
  // Also in a program that has not prepared itself.
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(open({.path = nrrd}).view().real({1, 0, 0}), 48);
  static_cast<void>(std::signal(SIGCHLD, before));
}

class StoredSettings : public testing::Test {
 protected:
  void SetUp() override { setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1); }
  void TearDown() override { unsetenv("XDG_CONFIG_HOME"); }
  void store(std::string_view text) const { folder.write("voxscope/preferences.json", text); }
  static Preferences with_recent(const std::string& path) { return {.recent = {{.path = path}}}; }
  static std::vector<Source> recent() { return update_preferences({}, {}).values.recent; }

  Folder folder;
};

TEST_F(StoredSettings, Version1OpensWhole) {
  store(read_file(source_path("tests/data/preferences-1.json")));
  EXPECT_EQ(update_preferences({}, {}).values,
            (Preferences{.recent = {{.path = "/scans/head.nii.gz"},
                                    {.path = "/runs/out.h5", .dataset = "/u"}},
                         .orientation = Orientation::neurological,
                         .scale = 1.5,
                         .lessons_offered = true}));
}

TEST_F(StoredSettings, DamagedOnesAreKeptAsideAndRepaired) {
  for (const std::string text : {"", "{\"recent\": [", "[]", "{\"scale\": \"big\"}"}) {
    store(text);
    EXPECT_EQ(update_preferences({}, {}).notice.has_value(), !text.empty());
    EXPECT_EQ(preferences_from_json(read_file(preferences_path())), Preferences{});
  }
  EXPECT_EQ(read_file(folder / "voxscope/preferences.json.damaged"), "{\"recent\": [");
  EXPECT_EQ(read_file(folder / "voxscope/preferences.json.damaged-2"), "[]");
}

TEST_F(StoredSettings, ThoseOfALaterVersionAreLeftAlone) {
  store(R"({"version": 2})");
  EXPECT_THAT(refusal([] { update_preferences({}, with_recent("/a")); }), HasSubstr("later"));
  EXPECT_EQ(read_file(preferences_path()), R"({"version": 2})");
}

TEST_F(StoredSettings, AnyFileNameIsRemembered) {
  const Source latin{.path = "/Gr\xF6\xDF.npy", .axes = "zyxc", .derived = Derived::phase};
  update_preferences({}, {.recent = {latin}});
  EXPECT_THAT(recent(), ElementsAre(latin));
  EXPECT_EQ(scene_from_json(scene_to_json(scene_for(latin))).layer().source, latin);
}

TEST_F(StoredSettings, WindowsKeepEachOthersChanges) {
  update_preferences({}, {.scale = 2});
  {
    std::vector<std::jthread> windows;
    windows.reserve(2);
    for (const char* name : {"/a", "/b"}) {
      windows.emplace_back([name] {
        for (int i = 0; i < 5; ++i) update_preferences({}, with_recent(name + std::to_string(i)));
      });
    }
  }
  EXPECT_EQ(recent().size(), 10);
  EXPECT_EQ(update_preferences({}, {}).values.scale, 2);
}

}  // namespace
}  // namespace voxscope::test
