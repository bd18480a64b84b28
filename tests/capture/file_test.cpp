// The capture's file, and the commands around it. None of this needs a GPU.
#include <zlib.h>

#include <csignal>
#include <random>
#include <thread>

#include "capture/capture.hpp"
#include "capture/reading/items.hpp"
#include "capture/recorder/journal.hpp"
#include "capture/recording/recording.hpp"
#include "scene/files/json_fields.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

using namespace capture;

std::string stored(const std::string& name) {
  return source_path("tests/data/captures") / (name + ".vxcap");
}

TEST(CaptureFile, AnyCutOrChangedByteIsRefused) {
  const Folder folder;
  const std::string whole = read_file(stored("comma_operator"));
  const auto problem = [&](const std::string& bytes) {
    return refusal([&] { Capture(map_file(folder.write("a.vxcap", bytes))); });
  };
  ASSERT_EQ(problem(whole), "");
  for (std::size_t at = 1; at < whole.size(); ++at) {
    ASSERT_THAT(problem(whole.substr(0, at)), HasSubstr("cut short")) << at;
    std::string changed = whole;
    changed[at] ^= 16;
    ASSERT_THAT(problem(changed), at < 24 ? HasSubstr("it is") : HasSubstr("damaged")) << at;
  }
  EXPECT_THAT(problem(whole + "x"), HasSubstr("damaged"));
  EXPECT_THAT(problem("{}"), HasSubstr("not a capture"));
  EXPECT_THAT(problem(whole.substr(0, 8) + '\3' + whole.substr(9)), HasSubstr("version 3"));
  const Finished result = run_voxscope({"report", folder / "a.vxcap"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.error, HasSubstr("a.vxcap: it is a capture of version 3"));
}

TEST(CaptureFile, RecordsThatMakeNoSenseAreRefusedOrHarmless) {
  std::mt19937 random(15);
  int accepted = 0;
  for (const char* name :
       {"comma_operator", "struct_fields", "pitch_ignored", "new_nan", "all_ones", "indirect"}) {
    IndexWire<true> records;
    std::vector<std::array<std::uint64_t, 2>> pieces;
    const FileReader reader(map_file(stored(name)), [&](capture::Record record) {
      if (const auto* content = std::get_if<Content>(&record))
        pieces.push_back({content->pieces[0], 0});
      records.whole(record);
    });
    const std::string index = Wire<true>()(pieces).bytes() + records.bytes();
    for (int round = 0; round < 300; ++round) {
      std::string changed = index;
      changed[random() % changed.size()] = static_cast<char>(random() % (round % 2 == 0 ? 256 : 8));
      accepted += refusal([&] { fuzz_target("capture").parse(changed); }).empty() ? 1 : 0;
    }
  }
  EXPECT_GT(accepted, 300);
  EXPECT_LT(accepted, 1700);
}

std::string as_todays_version(const std::string& path) {
  FileWriter writer;
  std::vector<Hash> pieces;
  const FileReader reader(map_file(path), [&](capture::Record record) {
    if (const auto* content = std::get_if<Content>(&record))
      pieces.insert(pieces.end(), content->pieces.begin(), content->pieces.end());
    writer.add(std::move(record));
  });
  for (const Hash hash : pieces) writer.add(MemoryPiece{hash, reader.piece(hash)});
  return std::move(writer).finish();
}

/// Each event's call, and the key and checksum of each of its datasets.
std::string digest_of(const Capture& capture) {
  std::string listing;
  for (std::size_t event = 0; event < capture.events.size(); ++event) {
    const Event& it = capture.events[event];
    listing += fmt::format("{} {} {} {}", it.call, it.details.index(), it.stream,
                           capture.site(it.site).line);
    if (const auto* launch = it.as<KernelLaunch>())
      listing += capture.kernel(launch->kernel).name + dims_text(launch->grid) +
                 dims_text(launch->block) + launch->arguments;
    for (const Item& item : items_of(capture, event)) {
      for (const Moment moment : {Moment::before, Moment::after}) {
        if ((moment == Moment::before ? item.use.before : item.use.after) == 0) continue;
        const std::string key = dataset_key(event, item, moment);
        listing += key + std::string(read_dataset(capture, key).storage->text());
      }
    }
  }
  return fmt::format("{} events, {:08x}", capture.events.size(),
                     crc32_z(0, reinterpret_cast<const Bytef*>(listing.data()), listing.size()));
}

// The digests were made by the last release that wrote version 1.
TEST(CaptureFile, VersionOneOpensWithItsEventsAndDatasetsAndKeepsThemInVersionTwo) {
  const Folder folder;
  const Json digests = Json::parse(read_file(source_path("tests/data/captures/version-1.json")));
  ASSERT_EQ(digests.size(), 84);
  for (const auto& [name, digest] : digests.items()) {
    ASSERT_EQ(read_file(stored(name))[8], 1) << name;
    EXPECT_EQ(digest_of(Capture(map_file(stored(name)))), digest.get<std::string>()) << name;
    const std::string converted = as_todays_version(stored(name));
    ASSERT_EQ(converted[8], 2);
    EXPECT_EQ(digest_of(Capture(map_file(folder.write("a.vxcap", converted)))),
              digest.get<std::string>())
        << name;
  }
}

TEST(CaptureFile, VersionTwoOpensAsItWasRecorded) {
  ASSERT_EQ(read_file(stored("texture_kinds-2"))[8], 2);
  const auto calls = [](const std::string& name) {
    const Capture capture(map_file(stored(name)));
    std::vector<std::string> names(capture.events.size());
    std::ranges::transform(capture.events, names.begin(), &Event::call);
    return names;
  };
  EXPECT_EQ(calls("texture_kinds-2").size(), 38);
  EXPECT_EQ(calls("texture_kinds-2"), calls("texture_kinds"));
}

// Records as a later release might have them, and one as an earlier release might have.
struct Novelty {
  std::vector<std::string> notes{"a", "b"};
};
using LaterDetails = std::variant<OtherCall, UnfollowedCall, Allocation, Release, TextureCreation,
                                  TextureDestruction, Copy, Fill, KernelLaunch, Novelty>;
struct LaterEvent : Event {
  LaterDetails later_details;
  Novelty added;
};
struct EarlierKernel : Kernel {};
using LaterRecord =
    std::variant<ProgramRun, Memory, TextureObject, EarlierKernel, Site, MemoryPiece, Content,
                 LaterEvent, ErrorCheck, Gap, BadAccess, Ordering, NanReplay, TouchReplay, Novelty>;
void wire_fields(auto& wire, Novelty& it) { wire(it.notes); }
void wire_fields(auto& wire, EarlierKernel& it) { wire(it.id, it.name); }
void wire_fields(auto& wire, LaterEvent& it) {
  wire(it.call, it.process, it.thread, it.stream, it.site, it.later_details, it.uses, it.refusal,
       it.fault, it.was_awaited, it.has_company, it.is_in_graph, it.is_graph_node, it.queue,
       it.number, it.added);
}

TEST(CaptureFile, NewFieldsAndRecordsAreSkippedAndAbsentFieldsKeepTheirDefaults) {
  FileWriter writer;
  for (LaterRecord record : std::vector<LaterRecord>{
           EarlierKernel{{.id = 5, .name = "blur", .most_threads = 9}}, Novelty{},
           LaterEvent{{.call = "first", .was_awaited = true},
                      KernelLaunch{.kernel = 5, .grid = {1, 2, 3}}},
           LaterEvent{{.call = "second"}, Novelty{}}})
    writer.add_to_index(record);
  const Folder folder;
  const Capture capture(map_file(folder.write("a.vxcap", std::move(writer).finish())));
  ASSERT_EQ(capture.events.size(), 2);
  EXPECT_EQ(capture.events[0].as<KernelLaunch>()->grid, (Int3{1, 2, 3}));
  EXPECT_TRUE(capture.events[0].was_awaited);
  EXPECT_EQ(capture.events[1].call, "second");
  EXPECT_NE(capture.events[1].as<UnfollowedCall>(), nullptr);
  EXPECT_EQ(capture.kernel(5).name, "blur");
  EXPECT_EQ(capture.kernel(5).most_threads, 0);
  EXPECT_THAT(run_voxscope({"report", folder / "a.vxcap"}).out, HasSubstr("A later voxscope"));
}

TEST(CaptureFile, AnEventThatIsWrittenAgainTakesThePlaceOfTheFirst) {
  const Folder folder;
  Journal journal(folder.path());
  for (Event event : std::vector<Event>{{.call = "a", .number = 1},
                                        {.call = "unsaved", .number = 2},
                                        {.call = "failure", .number = 9},
                                        {.call = "saved", .number = 2},
                                        {.call = "unlisted", .number = 5}})
    journal.write(event);
  const Capture capture(
      map_file(folder.write("a.vxcap", capture_from_journals(folder.path(), {}))));
  std::vector<std::string> calls(capture.events.size());
  std::ranges::transform(capture.events, calls.begin(), &Event::call);
  EXPECT_THAT(calls, ElementsAre("a", "saved", "failure", "unlisted"));
}

TEST(CaptureFile, JournalsOfAnyLengthAreJoinedWithEachPieceOnce) {
  const Folder folder;
  std::mt19937 random(1);
  MemoryPiece noise{.hash = 7};
  std::generate_n(std::back_inserter(noise.bytes), piece_size,
                  [&] { return static_cast<char>(random()); });
  Journal first(folder.path());
  Journal second(folder.path());
  EXPECT_NE(first.new_id(), second.new_id());
  for (int i = 0; i < 40; ++i) {
    Event event{.call = std::to_string(i)};
    first.write(noise);
    (i < 39 ? first : second).write(event);
  }
  second.count_unlisted_event();
  const std::string file = capture_from_journals(folder.path(), {.command = {"a"}});
  EXPECT_LT(file.size(), 2 * piece_size);
  const Capture capture(map_file(folder.write("a.vxcap", file)));
  ASSERT_EQ(capture.events.size(), 40);
  EXPECT_EQ(capture.events[39].call, "39");
  EXPECT_EQ(capture.piece(7), noise.bytes);
  EXPECT_TRUE(capture.has_gap(Gap::Kind::too_many_events));
}

TEST(ReportCommand, GivesTextJsonAndAStrictStatus) {
  const Finished text = run_voxscope({"report", stored("comma_operator")});
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, AllOf(HasSubstr("warning: unwritten at event 3, comma_operator.cu:21"),
                              HasSubstr("voxscope --lesson comma-operator")));
  const Finished strict = run_voxscope({"report", stored("comma_operator"), "--json", "--strict"});
  EXPECT_EQ(strict.status, 3);
  const Json json = Json::parse(strict.out);
  const Json& finding = json["findings"].at(0);
  EXPECT_EQ(finding["kind"], "unwritten");
  EXPECT_EQ(finding["level"], "warning");
  const Json& launch = json["events"].at(finding["event"].get<std::size_t>());
  EXPECT_EQ(launch["block"], Json({512, 1, 1}));
  EXPECT_EQ(launch["source"]["line"], 21);
  EXPECT_EQ(run_voxscope({"sample", stored("comma_operator"), "--dataset",
                          launch["datasets"].back(), "--at", "2.5,0.5,0.5"})
                .out,
            "3\n");
  EXPECT_EQ(run_voxscope({"report", stored("output_equals_input"), "--strict"}).status, 0);
  EXPECT_THAT(run_voxscope({"info", stored("comma_operator")}).error, HasSubstr("voxscope report"));
  EXPECT_THAT(
      run_voxscope({"info", stored("comma_operator"), "--dataset", "3/buffer-2/after"}).error,
      HasSubstr("Some voxels were never written"));
  EXPECT_THAT(run_voxscope({"info", stored("comma_operator"), "--dataset", "3/x"}).error,
              HasSubstr("3/buffer-2/after"));
}

#ifdef VOXSCOPE_HAS_CUDA

std::vector<std::string> files_in(const Folder& folder) {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(folder.path()))
    names.push_back(file.path().filename());
  std::ranges::sort(names);
  return names;
}

TEST(CaptureCommand, PassesOnArgumentsStreamsAndTheExitStatus) {
  const Folder folder;
  const Finished result = run(
      {"sh", "-c",
       R"(cd "$1"; echo in | "$0" capture --no-window -- sh -c 'cat; echo "$@"; echo e >&2; exit 7' x -o --help -- '[a, b]')",
       voxscope_binary(), folder.path()});
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.out, "in\n-o --help -- [a, b]\n");
  EXPECT_THAT(result.error,
              AllOf(testing::StartsWith("e\n"), HasSubstr("No CUDA call"), HasSubstr("sh.vxcap")));
  EXPECT_EQ(open_capture(folder / "sh.vxcap")->run.status, 7);

  // With no display, and with the name taken.
  EXPECT_EQ(run({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-C", folder.path(),
                 voxscope_binary(), "capture", "--idle", "0.01", "--", "sh", "-c", "kill -SEGV $$"})
                .status,
            139);
  EXPECT_EQ(open_capture(folder / "sh-2.vxcap")->run.signal, SIGSEGV);
  EXPECT_THAT(files_in(folder), ElementsAre("sh-2.vxcap", "sh.vxcap"));
}

TEST(CaptureCommand, RefusesBeforeTheProgramRuns) {
  const Folder folder;
  const std::string kept = folder.write("kept.vxcap", "kept");
  EXPECT_EQ(run_voxscope({"capture", "true"}).status, 2);
  EXPECT_EQ(run_voxscope({"capture", "--"}).status, 2);
  EXPECT_EQ(run_voxscope({"capture", "-o", folder / "a.npy", "--", "true"}).status, 2);
  EXPECT_EQ(run_voxscope({"capture", "--budget", "-1", "--", "true"}).status, 2);
  EXPECT_THAT(run_voxscope({"capture", "-o", kept, "--", "no-such-program"}).error,
              HasSubstr("no-such-program: cannot run it"));
  const Finished nowhere =
      run_voxscope({"capture", "-o", folder / "none/a.vxcap", "--", "echo", "ran"});
  EXPECT_EQ(nowhere.status, 1);
  EXPECT_EQ(nowhere.out, "");
  EXPECT_EQ(read_file(kept), "kept");
  EXPECT_THAT(files_in(folder), ElementsAre("kept.vxcap"));
}

TEST(CaptureCommand, ASignalReachesTheProgramAndLeavesACapture) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Folder folder;
    const ChildProcess process =
        spawn({"env", "--default-signal", voxscope_binary(), "capture", "--no-window", "-o",
               folder / "a.vxcap", "--", "sh", "-c", "echo ready; exec sleep 60"},
              folder / "out", folder / "error");
    while (!exists(folder.path() / "out") || read_file(folder / "out").empty())
      std::this_thread::yield();
    kill(process.id(), signal);
    EXPECT_EQ(process.wait().signal, 0);
    EXPECT_EQ(process.wait().status, 128 + signal);
    EXPECT_EQ(open_capture(folder / "a.vxcap")->run.signal, signal);
    EXPECT_THAT(files_in(folder), ElementsAre("a.vxcap", "error", "out"));
  }
}

#endif

}  // namespace
}  // namespace voxscope::test
