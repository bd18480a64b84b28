// The programs of tests/programs/long_runs and late_nan.py: from stored captures, and on a GPU from
// new ones.
#include "capture/reading/items.hpp"
#include "tests/replay/captured.hpp"

namespace voxscope::test {
namespace {

using testing::IsEmpty;
using testing::StartsWith;

struct LongRun {
  std::string program;
  std::string argument;
  /// For each finding, how it starts and then other phrases.
  std::vector<Words> findings;
};

const Words nan_at_step_30{"warning new-nan: In its launch 30, root", "wrote 1 NaN", "index 21"};

const std::vector<LongRun> long_runs{
    {"nonfinite", "float", {nan_at_step_30}},
    {"nonfinite", "half", {nan_at_step_30}},
    {"nonfinite", "bfloat16", {nan_at_step_30}},
    {"nonfinite", "double", {nan_at_step_30}},
    {"nonfinite", "untyped", {nan_at_step_30}},
    {"nonfinite", "texture", {nan_at_step_30}},
    {"nonfinite", "over_a_fill", {nan_at_step_30}},
    {"nonfinite", "over_equal_bits", {nan_at_step_30}},
    {"nonfinite", "beside_a_mask", {nan_at_step_30}},
    {"nonfinite", "before_an_assert", {{"error kernel-fault"}, nan_at_step_30}},
    {"nonfinite",
     "overflow",
     {{"warning new-inf: In its launch 31, grow()", "index 21"},
      {"warning new-nan: In its launch 31, subtract()"}}},
    {"nonfinite", "only_a_mask"},
    {"nonfinite", "on_purpose"},
    {"nonfinite", "integers"},
    {"mapped_pieces", "", {{"warning new-nan: root()", "index 1572859"}}},
    {"graphs", "every_node"},
    {"graphs", "updated"},
    {"graphs", "lasting_memory"},
    {"graphs", "late_nan", {{"warning new-nan: In its launch 30, root()", "index 0"}}},
    {"graphs",
     "no_dependency",
     {{"warning missing-sync: shift() uses buffer 2", "Add a dependency"}}},
    {"waits",
     "copy",
     {{"warning missing-sync: cudaMemcpy uses buffer 1", "produce() at event 4", "non-blocking"}}},
    {"waits", "launch", {{"warning missing-sync: consume() uses buffer 1"}}},
    {"waits", "set", {{"warning missing-sync: cudaMemsetAsync uses buffer 1"}}},
    {"waits", "halo", {{"warning missing-sync: consume() uses buffer 1"}}},
    {"waits", "early_event", {{"warning missing-sync: consume() uses buffer 1"}}},
    {"waits", "event"},
    {"waits", "polled"},
    {"waits", "synchronized"},
    {"waits", "blocking"},
    {"waits", "per_thread"},
    {"waits", "callback"},
    {"waits", "atomics"},
    {"waits", "halves"},
    {"waits", "unused_pointer"},
    {"width_in_elements",
     "60",
     {{"error out-of-bounds: cudaMalloc3D was given the width 60", "by 4."}}},
    {"width_in_elements",
     "200",
     {{"error out-of-bounds: cudaMalloc3D was given the width 200", "by 4."}}}};

Path stored_run(const std::string& program, const std::string& argument) {
  return source_path("tests/data/captures/long_runs") / (program + "-" + argument + ".vxcap");
}

void expect_findings(const Captured& captured, const std::vector<Words>& expected) {
  const Words findings = captured.findings();
  ASSERT_EQ(findings.size(), expected.size())
      << testing::PrintToString(findings) << captured.report["notices"];
  for (std::size_t i = 0; i < findings.size(); ++i) {
    EXPECT_THAT(findings[i], StartsWith(expected[i][0]));
    for (const std::string& phrase : expected[i]) EXPECT_THAT(findings[i], HasSubstr(phrase));
  }
}

/// The launches that made a NaN or an overflow.
std::vector<Json> culprits_in(const Captured& captured) {
  std::vector<Json> events;
  for (const Json& it : captured.report["findings"])
    if (it["kind"] == "new-nan" || it["kind"] == "new-inf")
      events.push_back(captured.report["events"].at(it["event"].get<std::size_t>()));
  return events;
}

class LongRuns : public testing::TestWithParam<LongRun> {};
INSTANTIATE_TEST_SUITE_P(Of, LongRuns, testing::ValuesIn(long_runs), [](const auto& test) {
  return test.param.program + "_" + test.param.argument;
});

TEST_P(LongRuns, GetTheirFindingsAndRightOnesPrintWhatTheyAlwaysDo) {
  NEEDS_GPU();
  const auto& [program, argument, findings] = GetParam();
  const Words command{program_named(program), argument};
  const bool is_about_nan =
      program == "nonfinite" || program == "mapped_pieces" || argument == "late_nan";
  const Captured captured(command, is_about_nan ? Words{"--budget", "0"} : Words());
  expect_findings(captured, findings);
  if (is_about_nan && !findings.empty()) captured.expect_faithful(culprits_in(captured));
  if (program == "graphs" && argument != "lasting_memory" && !is_about_nan)
    captured.expect_faithful();
  if (findings.empty() || is_about_nan) EXPECT_EQ(captured.run.out, run(command).out);
}

TEST(StoredLongRuns, KeepTheirFindingsForMachinesWithNoGpu) {
  int count = 0;
  for (const auto& [program, argument, findings] : long_runs) {
    if (!exists(stored_run(program, argument))) continue;
    SCOPED_TRACE(fmt::format("{} {}", program, argument));
    expect_findings(Captured(std::in_place, stored_run(program, argument)), findings);
    ++count;
  }
  EXPECT_EQ(count, 30);
}

TEST(StoredLongRuns, AGraphsKernelsAreEventsWithTheirUpdatedArguments) {
  const Captured updated(std::in_place, stored_run("graphs", "updated"));
  Words steps;
  for (const Json& launch : updated.launches()) {
    steps.push_back(launch["arguments"][2]);
    EXPECT_EQ(launch["in_graph"], true);
    EXPECT_EQ(launch["datasets"].size(), 4);
  }
  EXPECT_THAT(steps, ElementsAre("1", "10", "2", "10", "3", "20", "3"));
  EXPECT_THAT(updated.report["notices"], IsEmpty());
  EXPECT_THAT(
      Captured(std::in_place, stored_run("graphs", "lasting_memory")).report["notices"].dump(),
      HasSubstr("not followed, since its memory is allocated or freed outside it"));
}

TEST(LongRun, ANanIsSavedAfterTheListIsFull) {
  NEEDS_GPU();
  const Captured captured({program_named("nonfinite"), "texture", "150000"});
  expect_findings(captured, {{"warning new-nan: In its launch 150,000, root_of_texels()"}});
  captured.expect_faithful(culprits_in(captured));
  EXPECT_THAT(culprits_in(captured).at(0)["source"]["file"].dump(), HasSubstr("nonfinite.cu"));
}

struct FrameworkRun {
  std::string name;
  std::string type;
  std::string operation;  ///< A part of the culprit's. A right program has none.
  std::string line;
  std::string variable;
};

const std::vector<FrameworkRun> framework_runs{
    {"torch", "float32", "log", "return values.log()"},
    {"torch", "float16", "log", "return values.log()"},
    {"torch", "bfloat16", "log", "return values.log()"},
    {"torch", "float64", "log", "return values.log()",
     "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"},
    {"torch", "float16", "log", "return values.log()",
     "PYTORCH_CUDA_ALLOC_CONF=backend:cudaMallocAsync"},
    {"torch_graph", "float32", "log", "return values.log()"},
    {"torch_compile", "float32", "log"},
    {"cupy", "float32", "logarithm", "logarithm((1,)"},
    {"cupy", "float16", "cupy_log", "cp.log(values)"},
    {"numba", "float32", "logarithm", "logarithm[1, "},
    {"triton", "bfloat16", "logarithm", "logarithm[(1,)]"},
    {"jax", "float32", "_", "values, _, weights = step("},
    {"jax", "bfloat16", "_", "values, _, weights = step("},
    {"overflow", "float16", "mul", "values * (2 if"},
    {"attention", "float32"},
    {"attention", "float16"},
    {"grad_scaler", "float16"}};

class FrameworkLoops : public testing::TestWithParam<FrameworkRun> {};
INSTANTIATE_TEST_SUITE_P(Of, FrameworkLoops, testing::ValuesIn(framework_runs),
                         [](const auto& test) {
                           return fmt::format("{}_{}_{}", test.param.name, test.param.type,
                                              test.index);
                         });

TEST_P(FrameworkLoops, NameTheOperationItsLineAndItsArray) {
  NEEDS_GPU();
  NEEDS(run({"python", "-c",
             "import importlib.util as it; [it.find_spec(n).name for n in ('cupy', 'jax', 'numba', "
             "'torch')]"})
                .status == 0,
        "a Python with CuPy, JAX, Numba and PyTorch");
  const FrameworkRun& given = GetParam();
  Words command{"env",      "XLA_PYTHON_CLIENT_MEM_FRACTION=0.1",
                "python",   source_path("tests/programs/python/late_nan.py"),
                given.name, given.type};
  if (!given.variable.empty()) command.insert(command.begin() + 1, given.variable);
  const Captured captured(command, given.operation.empty() ? Words() : Words{"--count", "3"});
  ASSERT_EQ(captured.run.status, 0) << captured.run.error;
  if (given.operation.empty()) return expect_findings(captured, {});
  const bool is_overflow = given.name == "overflow";
  expect_findings(captured,
                  {{is_overflow ? "warning new-inf" : "warning new-nan", "(3, 2, 1) of 6×5×4"}});
  // Numba has no pool.
  if (given.name != "numba")
    expect_findings(captured, {{"warning", "(" + given.type + "[4, 5, 6])", "at [1, 2, 3]"}});
  const Json culprit = culprits_in(captured).at(0);
  EXPECT_THAT(culprit["operation"].get<std::string>(), HasSubstr(given.operation));
  EXPECT_THAT(culprit["source"]["text"].get<std::string>(), StartsWith(given.line));
  EXPECT_EQ(culprit.contains("in_graph"), given.name == "jax" || given.name.starts_with("torch_"));
  captured.expect_faithful({culprit});
  int bad_values = 0;
  for (const std::string key : culprit["datasets"]) {
    if (!key.ends_with("after")) continue;
    const Volume volume = read_dataset(*capture::open_capture(captured.path), key);
    if (volume.layout.dims == Int3{6, 5, 4})
      bad_values += std::isfinite(volume.view().stored({3, 2, 1})) ? 0 : 1;
  }
  EXPECT_EQ(bad_values, 1);
}

}  // namespace
}  // namespace voxscope::test
