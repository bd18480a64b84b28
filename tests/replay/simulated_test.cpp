// The command, the checks and the panels of replay, with the simulated driver.
#include <numeric>

#include "capture/findings/findings.hpp"
#include "capture/reading/items.hpp"
#include "scene/files/json_fields.hpp"
#include "tests/panels/driver/viewer_driver.hpp"
#include "tests/replay/simulation.hpp"

namespace voxscope::test {
namespace {

using testing::IsEmpty;

Finished replay_with(const std::string& path, std::vector<std::string> options,
                     const std::string& event = "4") {
  options.insert(options.begin(), {"replay", path, "--event", event});
  return run_voxscope(options);
}

std::vector<double> replayed_values(const std::string& path, std::vector<std::string> options) {
  const Folder folder;
  options.insert(options.end(), {"--dataset", "4/buffer-1/after", "-o", folder / "out.npy"});
  const Finished result = replay_with(path, options);
  EXPECT_EQ(result.status, 0) << result.error;
  return values_of(open({.path = folder / "out.npy"}).view());
}

std::vector<std::string> findings_in(const std::string& path) {
  Progress progress;
  std::vector<std::string> texts;
  const capture::Report report = examine(*capture::open_capture(path), progress);
  for (const capture::Finding& it : report.findings)
    if (it.kind != capture::FindingKind::unread)
      texts.push_back(fmt::format("{} {}: {}", name_of(it.level), name_of(it.kind), it.text));
  for (const Diagnostic& notice : report.notices) texts.push_back(notice.text);
  return texts;
}

Floats counting(std::size_t count, float first = 1) {
  Floats values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST_F(SimulatedGpu, AReplayIsFaithfulAndFollowsEachEdit) {
  SimulatedProgram program;
  const std::string path = resampling(program);
  EXPECT_THAT(findings_in(path), IsEmpty());
  EXPECT_EQ(Json::parse(replay_with(path, {"--json"}).out)["faithful"], true);
  EXPECT_EQ(replayed_values(path, {})[9], 20);
  EXPECT_EQ(replayed_values(path, {"--filter", "linear"})[9], 2 * (1 + 2 + 9 + 10) / 4.0);
  EXPECT_EQ(replayed_values(path, {"--set", "4=1"})[9], 38);
  EXPECT_EQ(replayed_values(path, {"--set", "4=1", "--address", "border", "--border", "7"})[31],
            14);
  EXPECT_THAT(std::span<const double>(replayed_values(path, {"--grid", "1"})).subspan(2, 4),
              ElementsAre(6, 8, 0, 0));

  const Json edited = Json::parse(replay_with(path, {"--json", "--filter", "linear", "--block",
                                                     "2,4", "--grid", "4", "--set", "4=0.25"})
                                      .out);
  EXPECT_EQ(edited["faithful"], false);
  EXPECT_EQ(edited["fix"],
            "// Before texture 1 is made:\ndescriptor.filterMode = cudaFilterModeLinear;\n// For "
            "resample():\ndim3 grid(4, 1, 1);\ndim3 block(2, 4, 1);\n// Pass 0.25 as the 5th "
            "argument.\n");
}

TEST_F(SimulatedGpu, AStoredHandleIsReplacedAndANumberThatEqualsItIsNot) {
  SimulatedProgram program;
  program.make_texture(counting(16), {16, 1, 1});
  const auto table = program.store_handle();
  program.launch("sample_by_table", {1, 1, 1}, {1, 1, 1}, {table, program.upload(Floats(16)), 3, 0},
                 counting(3));
  const std::string path = program.finish();
  EXPECT_THAT(findings_in(path), IsEmpty());
  EXPECT_EQ(Json::parse(replay_with(path, {"--json"}, "7").out)["faithful"], true);
  const Json edited = Json::parse(replay_with(path, {"--json", "--filter", "linear"}, "7").out);
  EXPECT_EQ(edited["differences"].dump(), R"([{"memory":"buffer 2","bytes":3,"first_byte":6}])");
}

TEST_F(SimulatedGpu, MemoryThatCannotBeFollowedDoesNotSeemToChange) {
  SimulatedProgram program(120);
  const auto fresh = program.allocate(8);
  program.launch("combine", {1, 1, 1}, {8, 1, 1}, {fresh, fresh, 0, 1.0F}, {});
  const capture::Use use = capture::open_capture(program.finish())->events.at(1).uses.at(0);
  EXPECT_EQ(use.before, use.after);
}

TEST_F(SimulatedGpu, TheWritersOfAnElementAreNamed) {
  SimulatedProgram program;
  const std::string path = resampling(program);
  const auto writers = [&](const std::string& grid, const std::string& index) {
    Json all = Json::parse(replay_with(path, {"--json", "--grid", grid, "--dataset",
                                              "4/buffer-1/after", "--writers", index})
                               .out)["writers"];
    for (Json& it : all) it.erase("source");
    return all.dump();
  };
  EXPECT_EQ(writers("2", "13"), R"([{"block":[1,0,0],"thread":[1,1,0]}])");
  EXPECT_EQ(writers("1", "13"), "[]");
  EXPECT_EQ(writers("3", "9"),
            R"([{"block":[0,0,0],"thread":[1,1,0]},{"block":[2,0,0],"thread":[1,0,0]}])");
}

TEST(Ordinals, TheTeensOfEachHundredEndInTh) {
  for (const std::string word :
       {"1st", "2nd", "3rd", "4th", "10th", "11th", "12th", "13th", "21st", "102nd", "113th"})
    EXPECT_EQ(ordinal(std::stoul(word)), word);
}

TEST_F(SimulatedGpu, BadEditsAndOtherGpusAreRefusedWithTheirCause) {
  SimulatedProgram program;
  const std::string path = resampling(program);
  for (const auto& [options, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--set", "1=5"}, "the 2nd argument: it is a pointer"},
           {{"--set", "2+4=1"}, "the member at byte 4 of the 3rd argument: it has only 4 bytes"},
           {{"--set", "2+x=1"}, "there is no argument"},
           {{"--set", "5=1"}, "there is no argument"},
           {{"--set", "2=1.5"}, "not a whole number that fits int32"},
           {{"--set", "2=3000000000"}, "fits int32"},
           {{"--set", "4=x"}, "is not a number"},
           {{"--block", "2000"}, "the limit is 1024"},
           {{"--texture", "2", "--filter", "linear"}, "no such texture"},
           {{"--read-mode", "normalized-float"}, "cudaErrorInvalidNormSetting"},
           {{"--dataset", "5/buffer-1/before", "--writers", "0"}, "of event 4"},
           {{"--dataset", "4/buffer-1/after", "--writers", "32"}, "only 32 elements"},
           {{"--set", "2=100000000"}, "faulted with CUDA_ERROR_ILLEGAL_ADDRESS"}}) {
    const Finished result = replay_with(path, options);
    EXPECT_EQ(result.status, 1) << options[1];
    EXPECT_THAT(result.error, HasSubstr(cause));
  }
  EXPECT_THAT(replay_with(path, {}, "3").error, HasSubstr("not a launch"));
  EXPECT_THAT(replay_with(path, {}, "6").error, HasSubstr("only 6 events"));
  EXPECT_THAT(replay_with(source_path("tests/data/captures/blur.vxcap"), {}).error,
              HasSubstr("Capture the program again"));
  SimulatedProgram newer(120);
  const std::string other = resampling(newer);
  EXPECT_THAT(replay_with(other, {}).error,
              HasSubstr("its code is for sm_120, and this simulated GPU is sm_90"));
  EXPECT_THAT(findings_in(other),
              ElementsAre(HasSubstr("Not checked by replay: resample(). Its code is for sm_120")));
}

TEST_F(SimulatedGpu, AnUnfaithfulReplaySaysSo) {
  SimulatedProgram program;
  const auto in = program.upload(counting(4));
  program.launch("combine", {1, 1, 1}, {4, 1, 1}, {in, in, 0, 2.0F}, {2, 4, 6, 9});
  const Json json = Json::parse(replay_with(program.finish(), {"--json"}, "2").out);
  EXPECT_EQ(json["faithful"], false);
  EXPECT_THAT(json["why"].get<std::string>(), HasSubstr("1 byte of buffer 1 differ"));
  EXPECT_EQ(json["differences"][0]["first_byte"], 14);
}

TEST_F(SimulatedGpu, ASourceTakesTheKernelsPlaceAndItsErrorsHaveTheirLines) {
  SimulatedProgram program;
  const std::string path = resampling(program);
  const Folder folder;
  const std::string kernel =
      "extern \"C\" __global__ void resample(cudaTextureObject_t, float* out, int, int, float) { "
      "*out = gain[0]; }\n";
  const std::string whole =
      "\xEF\xBB\xBF#include <vector>\r\n__constant__ float gain[1] = {5};\n" + kernel +
      "static std::vector<int> all{1};\nint main() {\n#define ONE 1\n  resample<<<1, 1>>>(0, 0, "
      "'}', 0, 0);  // }\n}\n__global__ void other(int* out) { *out = ONE; }\n";
  // The program has set the gain, so that holds.
  EXPECT_EQ(replayed_values(path, {"--source", folder.write("a.cu", whole)})[9], 20);
  EXPECT_THAT(
      replay_with(path, {"--source", folder.write("a.cu", whole + "\n__device__ int x = missing;")})
          .error,
      HasSubstr("a.cu(11): error"));
  EXPECT_THAT(
      replay_with(path, {"--source",
                         folder.write("a.cu", "__global__ void a() {}\n__global__ void b() {}")})
          .error,
      HasSubstr("Exactly one must be called resample"));
  EXPECT_THAT(replay_with(path, {"--source", folder.write("a.cu", "__global__ void a() {}")}).error,
              HasSubstr("the 3rd parameter of that kernel has 12 bytes"));
  EXPECT_THAT(replay_with(path, {"--source", folder / "none.cu"}).error, HasSubstr("none.cu"));
}

TEST_F(SimulatedGpu, ChecksFindRacesStraysAndUninitializedReads) {
  SimulatedProgram racing;
  const auto values = racing.upload(counting(65));
  racing.launch("combine", {2, 1, 1}, {32, 1, 1}, {values, values, 1, 1.0F}, counting(64, 2));
  EXPECT_THAT(
      findings_in(racing.finish()),
      ElementsAre(AllOf(
          HasSubstr(
              "warning race: In combine(), thread (0, 0, 0) of block (0, 0, 0), at kernels.cuh:"),
          HasSubstr("reads element 1 of buffer 1 (argument 1), and thread (1, 0, 0)"),
          HasSubstr("63 such"))));

  // The next buffer starts where the first ends.
  SimulatedProgram straying;
  const auto in = straying.upload(counting(128));
  straying.launch("combine", {1, 1, 1}, {128, 1, 1}, {in, straying.upload(Floats(128)), 1, 0.0F},
                  {});
  EXPECT_THAT(
      findings_in(straying.finish()),
      ElementsAre(
          AllOf(HasSubstr("error out-of-bounds: In combine(), thread (127, 0, 0)"),
                HasSubstr("reads element 128 of buffer 1 (argument 1), which has 128 elements"))));

  for (const auto& [factor, level] : {std::pair(2.0F, "warning"), {1.0F, "note"}}) {
    SimulatedProgram careless;
    const auto fresh = careless.allocate(8);
    careless.launch("combine", {1, 1, 1}, {8, 1, 1}, {fresh, careless.allocate(8), 0, factor}, {});
    EXPECT_THAT(findings_in(careless.finish()),
                ElementsAre(AllOf(testing::StartsWith(std::string(level) + " uninitialized-read"),
                                  HasSubstr("element 0 of buffer 1 (argument 1)"))));
  }
}

TEST_F(SimulatedGpu, ChecksDoNotFaultAtPointersThatTheRecorderHasNotSeen) {
  const Folder folder;
  const Path log = folder / "faults";
  setenv("VOXSCOPE_FAULT_LOG", log.c_str(), 1);
  SimulatedProgram to_another;
  const auto table = to_another.store_pointer(to_another.upload(counting(9)));
  to_another.launch("shift_by_table", {1, 1, 1}, {8, 1, 1}, {table, to_another.allocate(8)}, {});
  EXPECT_THAT(findings_in(to_another.finish()), ElementsAre(HasSubstr("could not follow")));

  SimulatedProgram to_its_own;
  const auto values = to_its_own.upload(counting(9));
  to_its_own.launch("shift_by_table", {1, 1, 1}, {8, 1, 1},
                    {to_its_own.store_pointer(values), values}, counting(8, 2));
  EXPECT_THAT(findings_in(to_its_own.finish()), ElementsAre(HasSubstr("warning race")));
  EXPECT_FALSE(std::filesystem::exists(log));

  SimulatedProgram astray;
  const auto in = astray.upload(counting(8));
  astray.launch("combine", {1, 1, 1}, {8, 1, 1}, {in, in, 1 << 28, 1.0F}, {});
  astray.finish();
  EXPECT_TRUE(std::filesystem::exists(log));
  unsetenv("VOXSCOPE_FAULT_LOG");
}

TEST_F(SimulatedGpu, UnwrittenMemoryIsFoundThoughItHoldsWhatTheKernelWrites) {
  for (const int threads : {20, 24}) {
    SimulatedProgram program;
    const auto in = program.upload(Floats(24));
    const auto out = program.allocate(24);
    const auto copy = program.allocate(24);
    program.launch("combine", {1, 1, 1}, {threads, 1, 1}, {in, out, 0, 1.0F}, {});
    program.copy(out, copy);
    program.copy_back(copy);
    const std::string path = program.finish();
    const Volume result = read_dataset(*capture::open_capture(path), "6/buffer-3/before");
    EXPECT_EQ(values_of(result.view()), std::vector<double>(24));
    EXPECT_EQ(result.marked != nullptr, threads == 20);
    if (threads == 24) EXPECT_THAT(findings_in(path), IsEmpty());
    if (threads == 20)
      EXPECT_THAT(findings_in(path),
                  ElementsAre(AllOf(HasSubstr("warning unwritten: 4 of 24 values in buffer 3"),
                                    HasSubstr("combine()"))));
  }
}

TEST_F(SimulatedGpu, TheKeysAndControlsActOnACapturedKernelOnceItsCodeMayRun) {
  SimulatedProgram program;
  Viewer viewer({resampling(program), "--backend", "cpu", "--size", "1400,900"});
  viewer.key("f");
  viewer.click("capture.replay");
  EXPECT_FALSE(viewer.has("replay.state"));
  viewer.click("replay.agree");
  EXPECT_THAT(viewer.text("replay.state"), HasSubstr("bit for bit"));
  EXPECT_EQ(viewer.text("status.voxel"), "voxel (4, 2, 0) = 42");
  EXPECT_EQ(viewer.text("history.writers"), "blockIdx (1, 0, 0)  threadIdx (0, 2, 0)");
  viewer.key("f");
  EXPECT_EQ(viewer.text("status.layer.0"), "33");
  EXPECT_EQ(viewer.text("status.layer.1"), "42");
  EXPECT_THAT(viewer.text("history.fetch.0"), testing::EndsWith("= 16.5"));
  EXPECT_THAT(viewer.text("replay.fix"), HasSubstr("cudaFilterModeLinear"));
  viewer.fill("kernel.argument.4", "0.5");
  EXPECT_EQ(viewer.text("status.layer.0"), "42");
  EXPECT_EQ(viewer.text("kernel.label.4"), "5  float");

  viewer.click("kernel.writes");
  viewer.fill("launch.grid.x", "1");
  EXPECT_EQ(viewer.text("status.layer.0"), "not written");
  viewer.fill("launch.grid.x", "3");
  EXPECT_THAT(viewer.text("replay.key"), HasSubstr("4 accesses out of bounds"));
  EXPECT_EQ(viewer.text("replay.stray"), "4");

  viewer.fill("kernel.argument.2", "100000000");
  EXPECT_THAT(viewer.text("replay.problem"), HasSubstr("faulted"));
  viewer.click("replay.reset");
  EXPECT_THAT(viewer.text("replay.state"), HasSubstr("bit for bit"));
  viewer.click("capture.item.0");
  viewer.key("f");
  EXPECT_EQ(viewer.text("sampler.filter.linear"), "on");
}

TEST_F(SimulatedGpu, AnEditWaitsForConsentAndIsDroppedWithoutIt) {
  SimulatedProgram program;
  Viewer viewer({resampling(program), "--backend", "cpu", "--size", "1400,900"});
  for (const char* answer : {"replay.decline", "replay.agree"}) {
    EXPECT_FALSE(viewer.has("kernel.writes"));
    viewer.click("capture.replay");
    viewer.key("f");
    EXPECT_FALSE(viewer.has("replay.state"));
    viewer.click(answer);
  }
  EXPECT_EQ(viewer.text("status.layer.0"), "33");
  viewer.key("n");
  EXPECT_NE(viewer.text("status.layer.0"), "33");
  EXPECT_FALSE(viewer.has("sampler.same_picture"));
}

TEST_F(SimulatedGpu, ASourceStaysWithEachKernelThatItNames) {
  SimulatedProgram program;
  const auto in = program.upload(counting(9));
  program.launch("wait_for", {1, 1, 1}, {1, 1, 1}, {in, 1.0F}, {});
  for (int i = 0; i < 2; ++i)
    program.launch("combine", {2, 1, 1}, {4, 1, 1}, {in, program.allocate(8), 1, 1.0F},
                   counting(8, 2));
  const std::string path = program.finish();
  const Folder folder;
  for (const std::string other : {"wait_for", "wait_forever"}) {
    Viewer viewer({path, "--source", folder.write("my.cu", "void " + other + "(float*);"),
                   "--backend", "cpu", "--size", "1400,900"});
    const auto has_source_at = [&](int event) {
      viewer.click(fmt::format("capture.event.{}", event));
      return viewer.has("kernel.source") && viewer.text("kernel.source") == "on";
    };
    EXPECT_TRUE(has_source_at(6));
    EXPECT_FALSE(has_source_at(0));
    EXPECT_EQ(has_source_at(2), other == "wait_for");
    EXPECT_TRUE(has_source_at(4));
    viewer.click("kernel.recorded_code");
    EXPECT_FALSE(has_source_at(6));
  }
}

TEST_F(SimulatedGpu, AnEndlessLoopCostsAMessageAndTheNextEditWorks) {
  SimulatedProgram program;
  program.launch("wait_for", {1, 1, 1}, {1, 1, 1}, {program.upload({1}), 1.0F}, {});
  Viewer viewer({program.finish(), "--backend", "cpu", "--size", "1400,900"});
  viewer.click("capture.replay");
  viewer.click("replay.agree");
  EXPECT_EQ(viewer.text("history.voxel"), "(0, 0, 0), by no thread");
  viewer.fill("kernel.argument.1", "2");
  EXPECT_EQ(viewer.text("replay.problem"), "it did not end within 5 s");
  viewer.fill("kernel.argument.1", "1.0");
  EXPECT_THAT(viewer.text("replay.state"), HasSubstr("bit for bit"));
}

TEST_F(SimulatedGpu, AClickTellsWhatTheThreadRead) {
  SimulatedProgram program;
  const auto in = program.upload(counting(9));
  program.launch("combine", {2, 1, 1}, {4, 1, 1}, {in, program.allocate(8), 1, 1.0F},
                 counting(8, 2));
  Viewer viewer({program.finish(), "--backend", "cpu", "--size", "1400,900"});
  viewer.click("capture.replay");
  viewer.click("replay.agree");
  viewer.click(viewer.in("view.z", 0.2, 0.5));
  EXPECT_EQ(viewer.text("history.writers"), "blockIdx (0, 0, 0)  threadIdx (1, 0, 0)");
  EXPECT_EQ(viewer.text("history.reads"), "buffer 1 (2, 0, 0) = 3");
}

TEST_F(SimulatedGpu, AKernelOfOnesOwnRunsOnAVolumeAtEachSave) {
  const Folder folder;
  const std::string source = folder / "my.cu";
  Viewer viewer({folder.write("a.npy", npy_of(counting_volume({4, 4, 4}))), "--kernel", source,
                 "--backend", "cpu", "--size", "1400,900"});
  EXPECT_EQ(viewer.text("status.layer.1"), "42");
  const std::string made = read_file(source);
  folder.write("my.cu", made + "oops");
  viewer.wait_until([&] { return viewer.has("replay.problem"); });
  EXPECT_THAT(viewer.text("replay.problem"), HasSubstr("my.cu(11): error"));
  folder.write("my.cu", "__constant__ float gain[1] = {3};\n" + made);
  viewer.wait_until([&] { return viewer.text("status.layer.1") == "126"; });
  viewer.fill("launch.block.z", "1");
  viewer.fill("launch.grid.z", "1");
  EXPECT_EQ(viewer.text("status.layer.1"), "0");
}

TEST_F(SimulatedGpu, DoctorSaysWhatAReplayHas) {
  EXPECT_THAT(run({"env", "-u", "DISPLAY", voxscope_binary(), "doctor"}).out,
              AllOf(HasSubstr("Replay   on simulated GPU"), HasSubstr("Tracing  with"),
                    HasSubstr("Compiler NVRTC")));
}

}  // namespace
}  // namespace voxscope::test
