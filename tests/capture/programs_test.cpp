// The programs of tests/programs: from captures with the marker ("stored"), from ones that replays
// have checked, and on a GPU from new ones.

#include <set>

#include "capture/findings/findings.hpp"
#include "capture/reading/describe.hpp"
#include "capture/reading/items.hpp"
#include "sampling/explain/explain.hpp"
#include "scene/files/documents.hpp"
#include "session/capture_browser.hpp"
#include "tests/support/engine_rig.hpp"

namespace voxscope::test {
namespace {

using namespace capture;
using testing::Contains;
using testing::IsEmpty;

struct Expected {
  std::string headline;  ///< Level, kind, and the kernel or call that it points at.
  std::vector<std::string> phrases;
  std::string lesson;
};

const std::map<std::string, std::vector<Expected>>& mistakes() {
  const Expected wrap{"note ignored-setting cudaCreateTextureObject",
                      {"addressMode[0], addressMode[1]", "acts as clamp"},
                      "wrap-needs-normalized"};
  static const std::map<std::string, std::vector<Expected>> all{
      {"all_ones", {{"warning half-texel fetch", {"x and y", "add 0.5"}, "half-texel"}, wrap}},
      {"output_equals_input", {wrap}},
      {"index_as_coordinate", {{"warning half-texel fetch", {"every traced x "}, "half-texel"}}},
      {"exact_weights", {}},
      {"sixteen_bit_results", {}},
      {"filtering_integers",
       {{"error refused-call cudaCreateTextureObject",
         {"cudaErrorInvalidFilterSetting", "normalized float", "program checked"},
         "filtering-integers"}}},
      {"two_address_modes", {}},
      {"texels_for_normalized",
       {{"warning coordinate-units copy",
         {"normalizedCoords is 1", "0.5 to 15.5"},
         "coordinate-units"}}},
      {"normalized_for_texels",
       {{"warning coordinate-units copy",
         {"normalizedCoords is 0", "corner"},
         "coordinate-units"}}},
      {"mirror_ignored",
       {{"warning ignored-setting cudaCreateTextureObject", {"Mirror"}, "wrap-needs-normalized"}}},
      {"blur",
       {{"warning half-texel resample", {"x, y and z"}, "half-texel"},
        {"warning unwritten resample",
         {"768 of 3,840 values", "grid.x is 2", "= 3"},
         "truncating-division"}}},
      {"comma_operator",
       {{"warning unwritten copy",
         {"20 of 24 values", "first row of 4×3×2", "comma operator"},
         "comma-operator"}}},
      {"block_too_large",
       {{"error refused-launch copy",
         {"Block z is 512; the limit is 64", "the limit is 1024", "did not check"},
         "block-too-large"},
        {"warning unwritten copy", {"24 of 24 values", "refused"}}}},
      {"huge_grid", {}},
      {"loop_and_block", {}},
      {"truncating_division",
       {{"error refused-launch fill", {"Grid y is 0", "rounds down"}, "truncating-division"},
        {"warning unwritten fill", {"3,200 of 3,200 values"}}}},
      {"no_guard", {}},
      {"launch_limits",
       {{"error refused-launch copy",
         {"65536; the limit is 65535", "program checked"},
         "block-too-large"},
        {"error refused-launch copy",
         {"85; the limit is 64", "program checked"},
         "block-too-large"},
        {"warning unwritten copy", {"24 of 24"}}}},
      {"new_nan", {{"warning new-nan step", {"1 NaN", "(5, 2, 0) of ", "argument 2"}}}},
      {"axis_order", {{"error refused-call cudaMemcpy3D", {"pitch is 12", "16 bytes"}, "pitch"}}},
      {"struct_fields",
       {{"error refused-call cudaMemcpy",
         {"256 bytes", "has 32 bytes", "did not check"},
         "struct-fields"},
        {"warning unread copy_fields",
         {"copies back buffer 1", "Copy from buffer 2"},
         "struct-fields"}}},
      {"extent_in_bytes",
       {{"error refused-call cudaMemcpy3D", {"extent.width is 16", "pass 4"}, "pitch"}}},
      {"count_in_elements",
       {{"warning unwritten cudaMemcpy2DToArray",
         {"48 of 64 values", "bound to texture 1", "multiply it by 4"},
         "pitch"}}},
      {"pitch_ignored",
       {{"warning unwritten fill", {"1,152 of 3,200", "640 bytes", "1024 bytes apart"}, "pitch"}}},
      {"pitch_in_elements", {{"warning unwritten fill", {"4 of 20", "512 bytes apart"}, "pitch"}}},
      {"axis_too_long",
       {{"error refused-call cudaMalloc3DArray", {"y is 16385", "16384", "program checked"}}}},
      {"input_copied_back", {{"warning unread twice", {"Copy from buffer 2"}, "struct-fields"}}},
      {"freed_texture",
       {{"error kernel-fault fetch", {"texture 1 had been freed"}},
        {"error freed fetch", {"argument 1", "freed at event 4"}}}},
      {"destroyed_texture", {{"error freed fetch", {"argument 1", "destroyed at event"}}}},
      {"copied_on",
       {{"warning unwritten fill",
         {"36 of 100 values in buffer 2", "grid.x is 1"},
         "truncating-division"}}},
      {"null_pointer",
       {{"error kernel-fault clear", {"cudaErrorIllegalAddress", "Argument 1 is a null pointer"}}}},
      {"cupy_pool", {{"warning new-nan root", {"1 NaN", "(1, 2, 3) of 6×5×4"}}}},
      {"cupy_row",
       {{"warning unwritten fill", {"20 of 24 values", "first row of 4×3×2"}, "comma-operator"}}},
      {"numba_row",
       {{"warning unwritten fill", {"20 of 24 values", "first row of 4×3×2"}, "comma-operator"}}},
      {"torch_row",
       {{"warning unwritten mul", {"20 of 24 values", "only the first 4"}},
        {"warning new-nan log", {"2 NaNs", "index 0"}}}}};
  return all;
}

/// The stored capture is from before PyTorch told of its tensors.
const std::vector<Expected> torch_row_with_shapes{
    {"warning unwritten mul", {"20 of 24 values", "first row of 4×3×2"}, "comma-operator"},
    {"warning new-nan log", {"2 NaNs", "(float32[2, 3, 4])", "at [0, 0, 0]"}}};

/// These come before a program's other findings.
const std::map<std::string, std::vector<Expected>> found_by_replay{
    {"struct_fields",
     {{"error out-of-bounds copy_fields",
       {"thread (3, 0, 0)", "reads element 8 of buffer 1"},
       "out-of-bounds"},
      {"error out-of-bounds copy_fields",
       {"struct_fields.cu:11", "writes element 8 of buffer 2"},
       "out-of-bounds"}}}};

const std::set<std::string> concurrent{"threads", "streams", "handshake", "children",
                                       "graph",   "reset",   "printing"};

Path script_of(const std::string& name) {
  return source_path("tests/programs/python") / (name + ".py");
}

Report report_on(const Capture& capture) {
  Progress progress;
  return examine(capture, progress);
}

class Programs : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (is_live()) NEEDS_GPU();
  }
  static bool is_live() { return GetParam() == "live"; }
  static bool is_checked() { return GetParam() != "stored"; }

  static std::vector<std::string> command_of(const std::string& name) {
    const Path programs = Path(voxscope_binary()).parent_path() / "programs";
    const std::string program = name.substr(0, name.find('-'));
    std::vector<std::string> command{programs / program};
    if (exists(script_of(program))) command = {"python", script_of(program)};
    if (concurrent.contains(name)) command = {programs / "concurrency", name};
    if (name.ends_with("-mended")) command.emplace_back("mended");
    return command;
  }

  std::string path_of(const std::string& name) {
    if (!is_live())
      return source_path(is_checked() ? "tests/data/captures/checked" : "tests/data/captures") /
             (name + ".vxcap");
    std::string path = folder_ / (name + ".vxcap");
    std::vector<std::string> arguments{"capture", "--no-window", "-o", path, "--"};
    std::ranges::copy(command_of(name), std::back_inserter(arguments));
    if (!runs_.contains(name)) runs_.emplace(name, run_voxscope(arguments));
    return path;
  }
  std::shared_ptr<const Capture> opened(const std::string& name) {
    return open_capture(path_of(name));
  }

  /// What a program copied back last.
  std::vector<double> result_of(const std::string& name) {
    const auto capture = opened(name);
    const std::size_t last = capture->events.size() - 1;
    return values_of(
        read_dataset(*capture, dataset_key(last, items_of(*capture, last).at(0), Moment::before))
            .view());
  }

  void expect_findings(const std::string& name, std::vector<Expected> expected) {
    SCOPED_TRACE(name);
    if (is_checked() && found_by_replay.contains(name))
      std::ranges::copy(found_by_replay.at(name), std::inserter(expected, expected.begin()));
    const auto capture = opened(name);
    const std::vector<Finding> findings = report_on(*capture).findings;
    ASSERT_EQ(findings.size(), expected.size()) << (findings.empty() ? "" : findings.back().text);
    EXPECT_FALSE(capture->events.empty());
    for (std::size_t i = 0; i < findings.size(); ++i) {
      const Finding& found = findings[i];
      EXPECT_EQ(fmt::format("{} {} {}", name_of(found.level), name_of(found.kind),
                            title_of(*capture, capture->events.at(found.event))),
                expected[i].headline);
      for (const std::string& phrase : expected[i].phrases)
        EXPECT_THAT(found.text, HasSubstr(phrase));
      EXPECT_EQ(found.lesson.empty() ? "" : lesson_named(found.lesson).name, expected[i].lesson);
    }
  }

  std::map<std::string, Finished> runs_;

 private:
  Folder folder_;
};

INSTANTIATE_TEST_SUITE_P(From, Programs, testing::Values("stored", "checked", "live"),
                         [](const auto& test) { return test.param; });

TEST_P(Programs, EachMistakeIsFoundAndItsMendedTwinIsClean) {
  for (const auto& [name, expected] : mistakes()) {
    if (exists(script_of(name))) continue;
    expect_findings(name, expected);
    expect_findings(name + "-mended", {});
  }
}

TEST_P(Programs, TheSameHoldsInPythonWithItsLines) {
  if (GetParam() == "checked") GTEST_SKIP() << "such captures would hold other people's code";
  NEEDS(!is_live() || run({"sh", "-c", "python -c 'import cupy, numba, torch'"}).status == 0,
        "a Python with CuPy, Numba and PyTorch");
  for (const auto& [name, text] : {std::pair("cupy_row", "cp.RawKernel("),
                                   {"cupy_pool", "cp.RawKernel("},
                                   {"numba_row", "fill[6, "},
                                   {"torch_row", "torch.mul("}}) {
    expect_findings(name, is_live() && std::string(name) == "torch_row" ? torch_row_with_shapes
                                                                        : mistakes().at(name));
    expect_findings(std::string(name) + "-mended", {});
    const auto capture = opened(name);
    const Event& launch = capture->events.at(report_on(*capture).findings.at(0).event);
    EXPECT_THAT(capture->site(launch.site).text, testing::StartsWith(text));
  }
}

TEST_P(Programs, RightOnesGetNoWarningAndPrintWhatTheyAlwaysDo) {
  std::set<std::string> names = concurrent;
  names.insert({"indirect", "texture_kinds"});
  for (const std::string& name : names) {
    SCOPED_TRACE(name);
    const Report report = report_on(*opened(name));
    EXPECT_TRUE(report.findings.empty()) << report.findings[0].text;
    if (!is_live()) continue;
    const Finished alone = run(command_of(name));
    EXPECT_EQ(runs_.at(name).out, alone.out);
    EXPECT_EQ(runs_.at(name).error, alone.error);
    EXPECT_EQ(runs_.at(name).status, 0);
  }
}

TEST_P(Programs, WhatIsNotFollowedIsStated) {
  // The stored ones are from before graphs were followed.
  if (is_live()) {
    EXPECT_THAT(texts_of(report_on(*opened("graph")).notices), IsEmpty());
  } else {
    EXPECT_THAT(texts_of(report_on(*opened("graph")).notices),
                ElementsAre(HasSubstr("cudaGraphLaunch")));
  }
  EXPECT_THAT(texts_of(report_on(*opened("handshake")).notices), ElementsAre(HasSubstr("2 s")));
  EXPECT_THAT(texts_of(report_on(*opened("streams")).notices), IsEmpty());
  std::set<std::int64_t> processes;
  const auto children = opened("children");
  for (const Event& event : children->events) processes.insert(event.process);
  EXPECT_EQ(processes.size(), 4);
}

TEST_P(Programs, MistakesThatAreNoFindingShowTheirRightAnswers) {
  EXPECT_THAT(result_of("all_ones"), ElementsAre(1));
  EXPECT_THAT(result_of("index_as_coordinate"), ElementsAre(0.85F));
  EXPECT_THAT(result_of("exact_weights"), ElementsAre(1.1015625));
  EXPECT_THAT(result_of("sixteen_bit_results"), ElementsAre(12.0F / 65535));
  EXPECT_THAT(result_of("sixteen_bit_results-mended"), ElementsAre(11.5));
  EXPECT_EQ(result_of("output_equals_input"), values_of(counting_volume({8, 8, 8}).view()));
  EXPECT_EQ(result_of("huge_grid"),
            values_of(counting_volume({4, 3, 2}, DType::float32, 1).view()));
  EXPECT_EQ(result_of("loop_and_block"), std::vector<double>(512, 8));
  EXPECT_EQ(result_of("loop_and_block-mended"), std::vector<double>(512, 1));
  const auto remarks = [&](const std::string& name) {
    return fmt::format("{}", report_on(*opened(name)).remarks);
  };
  EXPECT_THAT(remarks("two_address_modes"), HasSubstr("addressMode[2] is wrap"));
  EXPECT_THAT(remarks("no_guard"), HasSubstr("padding of buffer 1"));
  EXPECT_EQ(remarks("two_address_modes-mended") + remarks("no_guard-mended"), "{}{}");
}

TEST_P(Programs, EventsHaveTheirArgumentsPitchesAndLines) {
  const auto texts = [&](const std::string& name) {
    const auto capture = opened(name);
    std::vector<std::string> all;
    for (const Event& event : capture->events)
      all.push_back(title_of(*capture, event) + " " + summary_of(*capture, event));
    return all;
  };
  EXPECT_THAT(
      texts("comma_operator"),
      ElementsAre("cudaMalloc buffer 1: 96 bytes", "cudaMemcpy host to buffer 1, 96 bytes",
                  "cudaMalloc buffer 2: 96 bytes", "copy <<<6, 512>>>(buffer 1, buffer 2, 4, 3, 2)",
                  "cudaMemcpy buffer 2 to host, 96 bytes"));
  EXPECT_THAT(texts("no_guard"),
              Contains("cudaMemcpy2D buffer 1 (pitch 512) to host (pitch 400), 400×4×1 bytes"));
  EXPECT_THAT(texts("indirect"),
              Contains("by_struct <<<1, dim3(6, 4, 1)>>>({6, 4, buffer 1, 1 or texture 1})"));
  EXPECT_THAT(texts("indirect"), Contains("fill_padded <<<1, 1>>>(buffer 4, 1)"));
  EXPECT_THAT(texts("texture_kinds"), Contains("paint <<<1, dim3(5, 4, 2)>>>(surface 1)"));
  const auto capture = opened("comma_operator");
  EXPECT_EQ(place_of(*capture, capture->events[3]), "comma_operator.cu:21");
  EXPECT_EQ(capture->kernel(capture->events[3].as<KernelLaunch>()->kernel).name,
            "copy(float const*, float*, int, int, int)");
  // A live one has the text only if it is run from the top of the checkout.
  if (!is_live())
    EXPECT_THAT(capture->site(capture->events[3].site).text, HasSubstr("<<<(6, 6, 6), "));
}

TEST_P(Programs, ShapesComeFromArgumentsPitchesTexturesAndLaunches) {
  const auto shape = [&](const std::string& name, const std::string& key) {
    const Volume volume = read_dataset(*opened(name), key);
    return describe(volume.layout) + volume.layout_origin;
  };
  EXPECT_EQ(shape("comma_operator", "3/buffer-2/after"),
            "4×3×2 float32, from the kernel's arguments");
  EXPECT_EQ(shape("comma_operator", "1/buffer-1/after"),
            "4×3×2 float32, from the kernel's arguments");
  EXPECT_EQ(shape("loop_and_block-mended", "2/buffer-1/after"),
            "8×8×8 int32, from the kernel's arguments");
  EXPECT_EQ(shape("pitch_in_elements", "1/buffer-1/after"),
            "5×4×1 float32, 3 components, from its pitch");
  EXPECT_EQ(shape("output_equals_input", "4/buffer-1/after"),
            "8×8×8 float32, like the kernel's texture");
  EXPECT_EQ(shape("input_copied_back", "3/buffer-2/after"), "32×1×1 float32, from its size alone");
  if (!is_checked())
    EXPECT_EQ(shape("numba_row", "1/buffer-1/after"), "4×3×2 float32, from the array's strides");
  // Reached only through a table of pointers.
  EXPECT_EQ(values_of(read_dataset(*opened("indirect"), "8/buffer-2/after").view()),
            values_of(counting_volume({24, 1, 1}, DType::float32, 2).view()));
}

TEST_P(Programs, TheProbeGivesWhatEachTracedFetchGave) {
  std::set<TextureKind> kinds;
  std::size_t checked = 0;
  for (const std::string name : {"texture_kinds", "blur", "all_ones", "exact_weights",
                                 "sixteen_bit_results", "two_address_modes", "mirror_ignored"}) {
    Progress progress;
    CaptureBrowser browser(path_of(name), progress);
    browser.choose_entry(browser.report().findings.size() + browser.capture().events.size() - 2);
    for (std::size_t item = 0; item < browser.items().size(); ++item) {
      browser.choose_item(item);
      EngineRig rig;
      rig.engine.loader().open(browser.take_opening(rig.scene).value());
      rig.engine.settle();
      for (std::size_t i = 0; i < browser.fetches().size(); ++i, ++checked) {
        browser.choose_fetch(i, rig.scene, rig.shown.layers[0]);
        rig.engine.settle();
        const ShownLayer& layer = rig.shown.layers[0];
        const Sampling sampling = resolve(rig.scene.layer().sampler, layer.view);
        const TextureObject& texture = browser.capture().texture(browser.item()->use.texture);
        kinds.insert(sampling.call.kind);
        ASSERT_EQ(explain(layer.texture, sampling.descriptor,
                          sampling.call(rig.scene.probe.coordinate.value()))
                      .results,
                  results_of(browser.fetches()[i], texture))
            << name << ": " << fetch_text(browser.fetches()[i], texture);
      }
    }
  }
  EXPECT_EQ(kinds.size(), names_of<TextureKind>.size());
  EXPECT_GT(checked, 1000);
}

TEST(LiveCapture, ALongRunIsCutShortAndSurvivesBeingKilled) {
  NEEDS_GPU();
  const Folder folder;
  const std::string program = Path(voxscope_binary()).parent_path() / "programs/long_run";
  EXPECT_EQ(run_voxscope(
                {"capture", "--no-window", "-o", folder / "a.vxcap", "--", program, "150000", "9"})
                .status,
            137);
  const auto capture = open_capture(folder / "a.vxcap");
  EXPECT_EQ(capture->events.size(), 100'000);
  EXPECT_EQ(std::ranges::count_if(capture->events, &Event::was_awaited), 1001);
  EXPECT_THAT(
      texts_of(report_on(*capture).notices),
      ElementsAre(HasSubstr("signal 9"), HasSubstr("1,000 launches"), HasSubstr("50,002 more")));
}

TEST(StoredCaptures, LimitsAndEndingsAreStated) {
  const auto stored = [](const std::string& name) {
    return open_capture(source_path("tests/data/captures") / (name + ".vxcap"));
  };
  EXPECT_THAT(texts_of(report_on(*stored("crash")).notices), ElementsAre(HasSubstr("signal 11")));
  EXPECT_EQ(stored("crash")->events.size(), 6);

  std::string awaited;
  const auto counted = stored("over_count");
  for (const Event& event : counted->events) {
    if (event.as<KernelLaunch>() != nullptr) awaited += event.was_awaited ? '1' : '0';
  }
  EXPECT_EQ(awaited, "00111000");

  const Report over_budget = report_on(*stored("over_budget"));
  EXPECT_THAT(texts_of(over_budget.notices), ElementsAre(HasSubstr("budget of 0 MiB")));
  EXPECT_THAT(over_budget.findings.at(0).text, HasSubstr("20 of 24"));
  EXPECT_THAT(refusal([&] { read_dataset(*stored("over_budget"), "3/buffer-2/after"); }),
              HasSubstr("was not saved"));

  EXPECT_THAT(report_on(*stored("no_marker")).findings, IsEmpty());
  EXPECT_THAT(texts_of(report_on(*stored("no_marker")).notices),
              ElementsAre(HasSubstr("not marked")));
  EXPECT_THAT(report_on(*stored("fault_not_awaited")).findings.at(0).text,
              HasSubstr("it cannot tell which"));
  EXPECT_EQ(report_on(*stored("null_pointer")).findings.at(0).event, 2);
  EXPECT_EQ(report_on(*stored("new_nan")).findings.at(0).event, 7);
}

}  // namespace
}  // namespace voxscope::test
