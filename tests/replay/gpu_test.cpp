// Replays of the programs of tests/programs, which need a GPU, and what has been recorded of them.
#include "capture/reading/describe.hpp"
#include "replay/checks/access_rules.hpp"
#include "tests/panels/driver/viewer_driver.hpp"
#include "tests/replay/captured.hpp"
#include "volume/analysis/remote_voxels.hpp"
#include "volume/readers/decompress.hpp"

namespace voxscope::test {
namespace {

struct AccessCase {
  std::string name;
  Words phrases;  ///< Of its first finding. A right program has none.
};

const std::vector<AccessCase> access_cases{
    {"in_place", {"warning race", "(argument 1)", "accesses.cu:"}},
    {"shared_element", {"warning race", "element 0 ", "writes another value"}},
    {"plain_sum", {"warning race", "(argument 2)"}},
    {"late_clearing", {"warning race", "atomically"}},
    {"past_the_end",
     {"error out-of-bounds", "thread (232, 0, 0) of block (3, 0, 0)", "writes element 1000 ",
      "24 such"}},
    {"into_the_next", {"error out-of-bounds", "reads element 1024 of buffer 1"}},
    {"far_out", {"error "}},
    {"never_cleared", {"warning uninitialized-read", "element 0 "}},
    {"bins_never_cleared", {"warning uninitialized-read", "(argument 2)"}},
    {"second_buffer"},
    {"own_element"},
    {"atomics"},
    {"equal_values"},
    {"barriers"},
    {"warp_barrier"},
    {"fence"},
    {"exchange"},
    {"bytes"},
    {"end_pointer"},
    {"heap"},
    {"hidden_pointer"},
    {"grid_barrier"}};

class Accesses : public testing::TestWithParam<AccessCase> {};
INSTANTIATE_TEST_SUITE_P(Of, Accesses, testing::ValuesIn(access_cases),
                         [](const auto& test) { return test.param.name; });

/// With VOXSCOPE_SAVE_TRACES, the trace of its last launch is saved in that folder.
void save_trace(const Captured& captured, const std::string& name) {
  const Path folder = environment_variable("VOXSCOPE_SAVE_TRACES");
  if (folder.empty()) return;
  const auto launch = std::make_shared<replay::SavedLaunch>(replay::saved_launch(
      capture::open_capture(captured.path), captured.launches().back()["index"]));
  replay::Replayer replayer;
  replay::Trace trace =
      replayer.run(launch, launch->call, {.tracing = replay::Tracing()}, Progress()).trace;
  replay::Ordering ordering{launch->code->has_fences, launch->code->syncs_warps};
  Words contents;
  for (const replay::SavedMemory& saved : launch->memories)
    saved.read(reinterpret_cast<std::byte*>(
        contents.emplace_back(static_cast<std::size_t>(saved.memory.size), 0).data()));
  write_file(folder / (name + ".trace"), Wire<true>()(trace, ordering, contents).bytes());
}

TEST_P(Accesses, AreFoundWrongOnlyIfTheyAre) {
  NEEDS_GPU();
  const auto& [name, phrases] = GetParam();
  const Captured captured({program_named("accesses"), name});
  save_trace(captured, name);
  if (name != "hidden_pointer") EXPECT_EQ(captured.report["notices"].dump(), "[]");
  if (name == "far_out")
    EXPECT_THAT(captured.findings(), testing::Contains(HasSubstr("writes element 536870912 ")));
  if (phrases.empty()) EXPECT_THAT(captured.findings(), testing::IsEmpty());
  for (const std::string& phrase : phrases)
    EXPECT_THAT(captured.findings().at(0), HasSubstr(phrase));
  if (phrases.empty() || name.ends_with("cleared"))
    EXPECT_EQ(captured.run.out, run({program_named("accesses"), name}).out);
}

TEST_P(Accesses, RaceInTheirRecordedTracesOnlyIfTheyAreWrong) {
  const auto& [name, phrases] = GetParam();
  std::string bytes(2 << 20, 0);
  bytes.resize(decompress_into(
      Codec::lzma, MappedFile(source_path("tests/data/traces") / (name + ".trace.xz")).bytes(),
      std::as_writable_bytes(std::span(bytes))));
  replay::Trace trace;
  replay::Ordering ordering;
  Words contents;
  Wire<false>{bytes}(trace, ordering, contents);
  ASSERT_FALSE(trace.accesses.empty() && trace.strays.empty());
  std::vector<replay::StartingState> states(contents.size());
  for (std::size_t i = 0; i < states.size(); ++i) states[i].read = [&, i] { return contents[i]; };
  // At the program's own addresses, the last thread of into_the_next reads the first one's result.
  EXPECT_EQ(!find_mishaps(trace, ordering, states).empty(),
            name == "into_the_next" || (!phrases.empty() && phrases[0] == "warning race"));
}

TEST(CheckedCaptures, KeepTheirFindingsForMachinesWithNoGpu) {
  for (const std::string name : {"in_place", "into_the_next", "never_cleared"}) {
    const std::string report =
        run_voxscope({"report", source_path("tests/data/captures/checked") / (name + ".vxcap")})
            .out;
    const Words& phrases = std::ranges::find(access_cases, name, &AccessCase::name)->phrases;
    EXPECT_THAT(report, HasSubstr(phrases[0].substr(phrases[0].find(' ')) + " at event"));
    for (const std::string& phrase : std::span(phrases).subspan(1))
      EXPECT_THAT(report, HasSubstr(phrase));
  }
}

class Edits : public testing::TestWithParam<std::pair<Words, Words>> {};
INSTANTIATE_TEST_SUITE_P(
    Each, Edits,
    testing::Values(
        std::pair<Words, Words>({}, {}),
        std::pair<Words, Words>({"--filter", "linear", "--address", "border", "--border", "9"},
                                {"filter", "1", "address", "3", "border", "9"}),
        std::pair<Words, Words>({"--address", "mirror", "--normalized"},
                                {"address", "2", "normalized", "1"}),
        std::pair<Words, Words>({"--grid", "2,2,2", "--block", "5,8,4", "--set", "4=2.5"},
                                {"grid", "2", "block", "5", "gain", "2.5"}),
        std::pair<Words, Words>({"--source"}, {"gain", "3"})));

TEST_P(Edits, GiveWhatTheProgramGetsWithThem) {
  NEEDS_GPU();
  auto [options, arguments] = GetParam();
  const Captured captured({program_named("edited"), "/dev/null"});
  const Folder& folder = captured.folder;
  if (options == Words{"--source"}) {
    std::string source = read_file(source_path("tests/programs/replay/edited.cu"));
    source.replace(source.find("gain * tex3D"), 4, "3");
    source.replace(source.find("#include \"tests"),
                   source.find(".cuh\"") + 5 - source.find("#include \"tests"),
                   "__device__ int3 thread_position() { return make_int3(blockIdx.x * blockDim.x + "
                   "threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + "
                   "threadIdx.z); }");
    options.push_back(folder.write("edited.cu", source));
  }
  arguments.insert(arguments.begin(), {program_named("edited"), folder / "out.raw"});
  ASSERT_EQ(run(arguments).status, 0);
  const Json launch = captured.launches().at(0);
  for (const std::string name : {"buffer-1", "surface-1"}) {
    Words all = options;
    all.insert(all.end(),
               {"--json", "--dataset", fmt::format("{}/{}/after", launch["index"].dump(), name),
                "-o", folder / "out.npy"});
    const Finished result = captured.replay(launch, all);
    ASSERT_EQ(result.status, 0) << result.error << launch.dump();
    EXPECT_EQ(Json::parse(result.out)["faithful"], options.empty()) << result.out;
    EXPECT_TRUE(read_file(folder / "out.npy").ends_with(read_file(folder / "out.raw"))) << name;
  }
}

TEST(GpuReplay, EveryKindOfTextureAndRouteIsFaithful) {
  NEEDS_GPU();
  for (const char* name : {"texture_kinds", "indirect"})
    Captured({program_named(name)}).expect_faithful();
}

TEST(GpuReplay, AnEndlessLoopIsStopped) {
  NEEDS_GPU();
  const Captured captured({program_named("edited"), "/dev/null"});
  EXPECT_THAT(captured.replay(captured.launches().at(0), {"--set", "5=1"}).error,
              HasSubstr("did not end within 5 s"));
}

TEST(GpuReplay, TheWindowFollowsEditsAndExplainsAThreadsFetch) {
  NEEDS_GPU();
  const Captured captured({program_named("edited"), "/dev/null"});
  Viewer viewer({captured.path, "--size", "1400,900"});
  viewer.click("capture.replay");
  viewer.click("replay.agree");
  EXPECT_THAT(viewer.text("replay.state"), HasSubstr("bit for bit"));
  EXPECT_EQ(viewer.text("history.writers"), "blockIdx (1, 1, 1)  threadIdx (4, 0, 0)");
  viewer.key("f");
  EXPECT_NE(viewer.text("status.layer.0"), viewer.text("status.layer.1"));
  const std::string value = viewer.text("status.layer.0");
  EXPECT_THAT(viewer.text("history.fetch.0"), testing::EndsWith("= " + value));
  viewer.click("kernel.writes");
  viewer.fill("launch.grid.x", "1");
  EXPECT_EQ(viewer.text("status.layer.0"), "not written");
  viewer.fill("launch.grid.x", "3");
  viewer.click("history.fetch.0");
  EXPECT_THAT(viewer.text("probe.value"), HasSubstr(value));
}

TEST(GpuReplay, TheFirstEditOfAStoredCaptureAsksWhetherItsCodeMayRun) {
  NEEDS_GPU();
  const Captured captured({program_named("edited"), "/dev/null"});
  Viewer viewer({captured.path, "--size", "1400,900"});
  EXPECT_TRUE(viewer.has("kernel.writes"));
  EXPECT_FALSE(viewer.has("replay.agree"));
  viewer.key("f");
  EXPECT_FALSE(viewer.has("replay.state"));
  viewer.click("replay.agree");
  EXPECT_NE(viewer.text("status.layer.0"), viewer.text("status.layer.1"));
}

TEST(GpuReplay, ALargeResultReachesTheViewsWithoutLeavingTheGpu) {
  NEEDS_GPU();
  const Captured captured({program_named("stencil")});
  replay::Replayer replayer(false);
  const auto launch = std::make_shared<replay::SavedLaunch>(
      prepared_launch(capture::open_capture(captured.path), captured.launches().at(0)["index"],
                      replayer, Progress()));
  for (const std::size_t index : {0U, 1U, 0U}) {
    const auto result = [&](Backend* backend) {
      return replayer.run(launch, launch->call, {.results = {index}, .gpu = backend}, Progress())
          .results[index];
    };
    const auto handed_over = result(gpu().get());
    EXPECT_NE(remote_of(*handed_over), nullptr);
    EXPECT_TRUE(handed_over->text() == result(nullptr)->text());
  }
}

TEST(GpuReplay, TheTemplateCopiesAVolumeOfEachSortOfTexel) {
  NEEDS_GPU();
  for (const auto& [dtype, value] :
       {std::pair(DType::float32, "42"), {DType::int32, "42"}, {DType::uint8, "0.16470589"}}) {
    const Folder folder;
    Viewer viewer({folder.write("a.npy", npy_of(counting_volume({4, 4, 4}, dtype))), "--kernel",
                   folder / "my.cu"});
    ASSERT_FALSE(viewer.has("replay.problem")) << viewer.text("replay.problem");
    viewer.key("n");
    EXPECT_EQ(viewer.text("status.layer.1"), value);
  }
}

TEST(GpuReplay, TextureReferencesWorkAsTheyDidAndReplay) {
  NEEDS_GPU();
  const Captured captured({program_named("references")});
  const std::string rest = "0 0 0 0 0.500008 1 1 1 9 8 7 6 5 4 3 2 5 5 5 5 6 6 7 7 cudaSuccess\n";
  EXPECT_EQ(captured.run.out, "5 5 5 5 6 6 6 6 " + rest + "0 0 2.5 5 5.5 6 3 0 " + rest + "2.5\n");
  EXPECT_EQ(captured.run.status, 0);
  EXPECT_THAT(captured.findings(), testing::Each(testing::StartsWith("note")));
  captured.expect_faithful();
  EXPECT_EQ(Json::parse(captured
                            .replay(captured.launches().at(0),
                                    {"--json", "--texture", "1", "--filter", "linear"})
                            .out)["faithful"],
            false);
}

class Frameworks : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, Frameworks, testing::Values("cupy", "numba", "torch", "triton"),
                         [](const auto& test) { return test.param; });

TEST_P(Frameworks, GetNoWarningAndReplay) {
  NEEDS_GPU();
  NEEDS(
      run({"python", "-c",
           "import importlib.util as it, sys; sys.exit(not it.find_spec(sys.argv[1]))", GetParam()})
              .status == 0,
      GetParam());
  const Captured captured(
      {"python", source_path("tests/programs/python/frameworks.py"), GetParam()});
  ASSERT_EQ(captured.run.status, 0) << captured.run.error;
  EXPECT_THAT(captured.findings(), testing::Each(testing::StartsWith("note")));
  EXPECT_THAT(captured.report["notices"].dump(), testing::Not(HasSubstr("Not checked by replay")));
  captured.expect_faithful();
  if (GetParam() == "torch") return;
  const Json launch = captured.launches("scale").at(0);
  const std::string out = captured.folder / "out.npy";
  const Finished result =
      captured.replay(launch, {"--set", "2=3", "--json", "--dataset", launch["datasets"].back(),
                               "-o", out, "--writers", "5"});
  ASSERT_EQ(result.status, 0) << result.error;
  EXPECT_EQ(values_of(open({.path = out}).view()).at(5), 15);
  EXPECT_EQ(Json::parse(result.out)["writers"].at(0)["thread"].dump(), "[5,0,0]");
}

}  // namespace
}  // namespace voxscope::test
