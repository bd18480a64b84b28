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

TEST_P(Commands, SampleTakesEveryKindOfTexture) {
  const auto table = [&](const char* name, const std::vector<float>& values,
                         const std::vector<std::int64_t>& shape) {
    return folder.write(name, encode_npy(std::as_bytes(std::span(values)), DType::float32, shape));
  };
  const std::string pairs = table("pairs.npy", {1, 10, 2, 20, 3, 30, 4, 40}, {2, 2, 2});
  const std::string square = table("square.npy", {1, 2, 3, 4}, {2, 2});
  const std::string top = table("top.npy", {9, 90}, {1, 1, 2});
  for (const auto& [arguments, expected] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{square, "--at", "1,1", "--filter", "linear"}, "2.5"},
           {{square, "--kind", "gather", "--at", "1,1"}, "3 4 2 1"},
           {{square, "--kind", "layered-1d", "--at", "0,1"}, "3"},
           {{bytes, "--kind", "layered-2d", "--at", "1,0,-1"}, "14"},
           {{bytes, "--kind", "linear", "--at", "23"}, "24"},
           {{pairs, "--kind", "2d", "--at", "1,1"}, "4 40"},
           {{pairs, "--kind", "pitch2d", "--pitch", "32", "--at", "-1,1", "--address", "border",
             "--border", "5,6"},
            "5 6"},
           {{pairs, "--kind", "mipmapped-2d", "--at", "0,0", "--lod", "1"}, "2.5 25"},
           {{pairs, "--kind", "mipmapped-2d", "--mip", top, "--mip-filter", "linear", "--at",
             "0,0,0.5"},
            "5 50"}}) {
    std::vector<std::string> all{"sample"};
    all.insert(all.end(), arguments.begin(), arguments.end());
    EXPECT_THAT(command(all), testing::FieldsAre(0, expected + "\n", testing::_));
  }
  const VoxelView results = written(
      {"sample", pairs, "--kind", "2d", "--coords", table("at.npy", {0, 0, 1, 0, 0, 1}, {3, 2})});
  EXPECT_EQ(results.dims(), (Int3{2, 3, 1}));
  EXPECT_THAT(values_of(results), ElementsAre(1, 10, 2, 20, 3, 30));
  EXPECT_THAT(command({"sample", square, "--kind", "mipmapped-2d", "--mip", square, "--at", "0,0"}),
              testing::FieldsAre(1, "", HasSubstr("level 1 must be")));
}

TEST_P(Commands, LaunchTakesNamesAndAFlatIndex) {
  const json flat =
      json::parse(command({"launch", "--extent", "100,100,100", "--json", "--set", "T=256",
                           "--paste", "k<<<(n + T - 1) / T, T, 0, stream>>>(a);"})
                      .out);
  EXPECT_EQ(flat["unwritten"], 0);
  EXPECT_EQ(flat["names"]["n"], "1000000");
  EXPECT_THAT(flat["notes"], testing::IsEmpty());
  EXPECT_THAT(command({"launch", "--extent", "9", "--paste", "<<<1, T>>>"}),
              testing::FieldsAre(1, "", HasSubstr("a value for T")));
  EXPECT_THAT(command({"launch", "--extent", "9", "--paste", "<<<1, 9, 100000>>>"}),
              testing::FieldsAre(1, HasSubstr("refused"), HasSubstr("49152")));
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
      {{"sample", bytes, "--at", "0,0,0", "--channels", "3"},
       1,
       "cudaErrorInvalidChannelDescriptor"},
      {{"sample", tall, "--at", "0", "--kind", "1d", "--axes", "zyx"},
       1,
       "do not fit in a 1D cudaArray"},
      {{"sample", tall, "--at", "0,0", "--kind", "pitch2d", "--pitch", "36"}, 1, "multiple of 32"},
      {{"sample", bytes, "--at", "0,0,0.5", "--kind", "layered-2d"}, 1, "as an int"},
      {{"sample", bytes, "--at", "0,0,0", "--lod", "1"}, 2, "--kind"},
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

TEST(CommandLine, AScreenshotNeedsNoDisplay) {
  const Folder folder;
  EXPECT_THAT(run({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY",
                   "XDG_CONFIG_HOME=" + folder.path().string(), voxscope_binary(), "builtin:planet",
                   "--view", "four", "--screenshot", folder / "a.png"}),
              testing::FieldsAre(0, "", ""));
  EXPECT_THAT(read_file(folder / "a.png"), testing::StartsWith("\x89PNG"));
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
      {"builtin:ramp", "--at", "-1,2,3", "--address", "border", "--border", "1.1"},
      {"builtin:ramp", "--kind", "layered-2d", "--channels", "2", "--at", "0.2,1.7,3", "--filter",
       "linear", "--address", "border", "--border", "0.5,0.25"},
      {"builtin:ramp", "--kind", "linear", "--at", "100"},
      {halves, "--axes", "yxc", "--kind", "pitch2d", "--at", "1.2,1.7", "--filter", "linear"},
      {"builtin:planet", "--kind", "mipmapped-3d", "--normalized", "--mip-filter", "linear", "--at",
       "0.4,0.5,0.6,1.3"}};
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
  NEEDS_GPU();
  for_each_program([](const std::string& program, const std::string& expected) {
    const auto numbers = [](const std::string& text) {
      std::vector<float> all;
      for (const std::string_view word : words(text))
        all.push_back(parse_number<float>(word).value());
      return all;
    };
    EXPECT_EQ(numbers(run({program}).out), numbers(expected));
  });
}

}  // namespace
}  // namespace voxscope::test
