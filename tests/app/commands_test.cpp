#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "tests/support/support.hpp"
#include "volume/writers.hpp"

namespace voxscope::test {
namespace {

using nlohmann::json;

class Commands : public OnBackend {
 protected:
  static Finished command(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--backend", GetParam()});
    return run_voxscope(arguments);
  }
  VoxelView written(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"-o", folder / "out.npy"});
    EXPECT_EQ(command(arguments).status, 0);
    return snapshot(open({.path = folder / "out.npy"})).view();
  }

  Folder folder;
  std::string bytes =
      folder.write("bytes.npy", npy_of(counting_volume({4, 3, 2}, DType::uint8, 1)));
};
ON_BOTH_BACKENDS(Commands);

TEST_P(Commands, SliceGivesRealValuesInStorageOrder) {
  EXPECT_THAT(values_of(written({"slice", bytes, "--axis", "x", "--index", "1"})),
              ElementsAre(2, 6, 10, 14, 18, 22));
  EXPECT_THAT(
      values_of(written({"slice", bytes, "--axis", "y", "--index", "2", "--filter", "linear"})),
      ElementsAre(9, 10, 11, 12, 21, 22, 23, 24));
  EXPECT_EQ(written({"slice", bytes, "--index", "2", "--address", "wrap", "--normalized"}).real({}),
            1);
  const std::string large =
      folder.write("large.npy", npy_of(counting_volume({2, 1, 1}, DType::int32, 2000000001)));
  EXPECT_THAT(values_of(written({"slice", large})), ElementsAre(2000000001, 2000000002));
}

TEST_P(Commands, SampleGivesWhatTex3DReturns) {
  EXPECT_EQ(command({"sample", bytes, "--at", "-5,1.5,1.5"}).out, "17\n");
  const json found = json::parse(
      command({"sample", bytes, "--at", "1,0.5,0.5", "--filter", "linear", "--json", "--explain"})
          .out);
  EXPECT_EQ(found["value"], 386.0F / 65535);
  EXPECT_EQ(found["texels"].size(), 2);
  EXPECT_EQ(found["backend"], GetParam());
  const std::vector<float> points{0, 0, 0, 3.5F, 2.5F, NAN};
  const VoxelView results =
      written({"sample", bytes, "--coords",
               folder.write("at.npy",
                            encode_npy(std::as_bytes(std::span(points)), DType::float32, {2, 3}))});
  EXPECT_EQ(results.layout.dtype, DType::uint32);
  EXPECT_THAT(values_of(results), ElementsAre(1, 12));
}

TEST_P(Commands, RenderGivesTheMaximum) {
  EXPECT_THAT(values_of(written({"render", bytes, "--mode", "mip", "--axis", "y"})),
              ElementsAre(9, 10, 11, 12, 21, 22, 23, 24));
  EXPECT_EQ(command({"render", "builtin:planet", "--size", "64,48", "-o", folder / "a.png"}).status,
            0);
  EXPECT_THAT(read_file(folder / "a.png"), testing::StartsWith("\x89PNG"));
}

TEST_P(Commands, LaunchPrintsItsFiguresEvenWhenRefused) {
  const json comma = json::parse(
      command({"launch", "--extent", "4,3,2", "--paste", "<<<(6,6,6), (512,512,512)>>>", "--json"})
          .out);
  EXPECT_EQ(comma["written"], 4);
  EXPECT_EQ(comma["unwritten"], 20);
  const Finished refused = command(
      {"launch", "--extent", "4,3,2", "--grid", "6,6,6", "--block", "512,512,512", "--json"});
  const json figures = json::parse(refused.out);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.error, AllOf(HasSubstr("cudaErrorInvalidConfiguration"),
                                   HasSubstr("invalid configuration argument"),
                                   HasSubstr("cudaErrorInvalidValue")));
  EXPECT_EQ(figures["valid"], false);
  EXPECT_EQ(figures["problems"].size(), 2);
  EXPECT_EQ(figures["threads"], 28991029248);
}

TEST_P(Commands, BadInputIs1AndWrongUsageIs2) {
  const std::string tall = folder.write("tall.npy", npy_of(counting_volume({1, 16385, 1})));
  const std::vector<std::tuple<std::vector<std::string>, int, std::string>> cases{
      {{"sample", bytes, "--at", "0,0,0", "--filter", "linear", "--read-mode", "element"},
       1,
       "cudaErrorInvalidFilterSetting"},
      {{"sample", tall, "--at", "0,0,0"}, 1, "16384"},
      {{"info", folder / "absent.nii"}, 1, "absent.nii: cannot open it"},
      {{"info", bytes, "--voxel", "4,0,0"}, 1, "outside"},
      {{"info", bytes, "--frame", "1"}, 1, "no frame 1"},
      {{"slice", bytes, "--index", "2", "-o", folder / "a.png"}, 1, "no slice 2"},
      {{"slice", bytes, "--block", "64,64,1", "-o", folder / "a.png"}, 1, "1024"},
      {{"slice", bytes, "-o", bytes}, 1, "input file"},
      {{"--lesson", "nothing"}, 1, "no lesson"},
      {{"sample", bytes, "--at", "1,2"}, 2, "--at"},
      {{"info", bytes, "--dims", "1,2,3"}, 2, "--dtype"},
      {{"slice", bytes, "-o", "a.jpg"}, 2, ".png"}};
  for (const auto& [arguments, status, cause] : cases) {
    EXPECT_THAT(command(arguments), testing::FieldsAre(status, "", HasSubstr(cause)));
  }
}

TEST_P(Commands, DoctorSaysWhichPathRuns) {
  EXPECT_THAT(command({"doctor"}).out,
              HasSubstr(GetParam() == "cuda" ? "CUDA back end" : "CPU back end: --backend cpu"));
}

TEST(CommandLine, WithoutADisplayTheWindowNamesTheOthers) {
  EXPECT_THAT(run({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "XDG_RUNTIME_DIR",
                   voxscope_binary()}),
              testing::FieldsAre(1, "", AllOf(HasSubstr("no display"), HasSubstr("slice"))));
}

/// Calls `check` with each of some generated programs, compiled, and the text that it should print.
void for_each_program(const std::function<void(const std::string&, const std::string&)>& check) {
  if (run({"sh", "-c", "command -v nvcc"}).status != 0) GTEST_SKIP() << "needs nvcc";
  const Folder folder;
  const std::string halves =
      folder.write("*/ #error \"{}\n.npy", npy_of(counting_volume({3, 2, 2}, DType::float16, 0.3)));
  const std::vector<std::vector<std::string>> settings{
      {"builtin:planet", "--at", "1.337,-0.21,0.4", "--filter", "linear", "--address",
       "wrap,mirror,clamp", "--normalized"},
      {halves, "--at", "0.2,1.1,0.7", "--filter", "linear", "--address", "border", "--border",
       "0.7"},
      {"builtin:ramp", "--at", "-1,2,3", "--address", "border", "--border", "1.1"}};
  for (const auto& arguments : settings) {
    const auto command = [&](const char* name) {
      std::vector<std::string> full{name};
      full.insert(full.end(), arguments.begin(), arguments.end());
      return run_voxscope(full).out;
    };
    const std::string expected = command("sample");
    const std::string program = command("code");
    EXPECT_THAT(program, HasSubstr("// It prints " + expected));
    const Finished compiled = run({"nvcc", "-Werror", "all-warnings", "-Wno-deprecated-gpu-targets",
                                   folder.write("program.cu", program), "-o", folder / "program"});
    ASSERT_EQ(compiled.status, 0) << compiled.error;
    check(folder / "program", expected);
  }
}

TEST(CommandLine, TheProgramCompiles) {
  for_each_program([](const std::string& program, const std::string& /*expected*/) {
    EXPECT_THAT(read_file(program), testing::StartsWith("\177ELF"));
  });
}

TEST(CommandLine, TheProgramPrintsWhatTheProbeShows) {
  SKIP_WITHOUT_GPU();
  for_each_program([](const std::string& program, const std::string& expected) {
    EXPECT_EQ(parse_number<float>(run({program}).out).value(),
              parse_number<float>(expected).value());
  });
}

}  // namespace
}  // namespace voxscope::test
