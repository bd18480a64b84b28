// The edges of the findings' rules, on captures that are made up for them.

#include "capture/reading/items.hpp"
#include "capture/reading/operation.hpp"
#include "tests/capture/story.hpp"

namespace voxscope::test {
namespace {

using namespace story;
using testing::IsEmpty;

auto is_only(const std::string& start, const std::string& phrase = "") {
  return ElementsAre(AllOf(testing::StartsWith(start), HasSubstr(phrase)));
}

/// After one launch on a fresh buffer, which is then copied back.
std::vector<std::string> after_writing(const std::string& name, const Words& result,
                                       const Int3& grid = {1, 1, 1},
                                       const Int3& block = {256, 1, 1},
                                       const std::vector<std::int32_t>& numbers = {}) {
  Story story;
  const Id out = story.allocate(Words(result.size(), marker));
  story.launch(name, grid, block, {out}, result, numbers);
  story.copy_back(out);
  return story.findings();
}

Words written_where(std::size_t count, const std::function<bool(std::size_t)>& is_written) {
  Words words(count);
  for (std::size_t i = 0; i < count; ++i) words[i] = is_written(i) ? one : marker;
  return words;
}

TEST(FindingRules, AShortLaunchIsExplainedByWhereItStopped) {
  const auto first = [](std::size_t written, std::size_t count) {
    return written_where(count, [=](std::size_t i) { return i < written; });
  };
  EXPECT_THAT(after_writing("k(float*, int)", first(768, 1000), {3, 1, 1}, {256, 1, 1}, {1000}),
              is_only("warning unwritten: 232 of 1,000", "(1000 + 256 - 1) / 256 = 4"));
  EXPECT_THAT(after_writing("k(float*, int)", first(25, 100), {1, 1, 1}, {256, 1, 1}, {25}),
              is_only("warning unwritten", "its argument 2"));
  EXPECT_THAT(after_writing("k(float*)", first(4, 24), {6, 1, 1}, {512, 1, 1}),
              is_only("warning unwritten: 20 of 24", "may be one row"));
  EXPECT_THAT(after_writing("k", first(999, 1000)),
              is_only("warning unwritten: 1 of 1,000", "was never"));
  EXPECT_THAT(after_writing("k(float*)", first(0, 8)),
              is_only("warning unwritten", "wrote none of it"));
  // The arguments are rows and then columns.
  EXPECT_THAT(after_writing("k(float*, int, int)",
                            written_where(640, [](std::size_t i) { return i % 32 != 0; }),
                            {2, 2, 1}, {16, 16, 1}, {20, 32}),
              is_only("warning unwritten: 20 of 640", "left out (0, 0, 0)"));
}

TEST(FindingRules, PaddingAndChanceAreOnlyNotes) {
  const Words gaps = written_where(400, [](std::size_t i) { return i % 4 != 1; });
  EXPECT_THAT(after_writing("k(Record*)", gaps), is_only("note unwritten", "padding"));
  EXPECT_THAT(after_writing("k(float*)", gaps), is_only("warning unwritten"));
  const auto all_but = [](std::size_t gap) {
    return written_where(1 << 21, [=](std::size_t i) { return i != gap; });
  };
  EXPECT_THAT(after_writing("k(int*)", all_but(12345)), is_only("note unwritten", "chance"));
  EXPECT_THAT(after_writing("k(int*)", all_but((1 << 21) - 1)), is_only("warning unwritten"));
  // Bytes are counted one by one, at the edge of a word too.
  EXPECT_THAT(
      after_writing("k(unsigned char*)", {(marker & 0xFF000000) | 0x010101, marker, marker}),
      is_only("warning unwritten: 9 of 12"));
}

TEST(FindingRules, OnlyAFloatIsANan) {
  EXPECT_THAT(after_writing("k(int*)", {gpu_nan, gpu_nan}), IsEmpty());
  EXPECT_THAT(after_writing("k", {gpu_nan, 1, 2, 3}), IsEmpty());
  EXPECT_THAT(after_writing("k(float*)", {0xFFFFFFFF, one}), IsEmpty());
  EXPECT_THAT(after_writing("k", {gpu_nan, gpu_nan}), is_only("note new-nan", "INT_MAX"));
  EXPECT_THAT(after_writing("k", {one, gpu_nan}), is_only("warning new-nan", "index 1"));
  EXPECT_THAT(after_writing("k(float*)", {0x7FC00000, one}), IsEmpty());
  EXPECT_THAT(after_writing("k(float*)", {0xFFC00000, one}), is_only("warning new-nan", "1 NaN"));
  EXPECT_THAT(after_writing("k(__nv_bfloat16*)", {0x7FFF3F80}),
              is_only("warning new-nan", "index 1"));
  EXPECT_THAT(after_writing("k(double*)", {0, 0x3FF00000, 0, 0xFFF80000}),
              is_only("warning new-nan", "index 1"));
  EXPECT_THAT(after_writing("k(__half*)", {0x7FFF3C00}), is_only("warning new-nan", "index 1"));

  Story story;
  const Id in = story.allocate({0x7FC00000, one});
  const Id out = story.allocate({0, 0});
  story.launch("k(float const*, float*)", {1, 1, 1}, {2, 1, 1}, {in, out}, {gpu_nan, gpu_nan});
  story.copy_back(out);
  EXPECT_THAT(story.findings(), is_only("note new-nan", "argument 1, buffer 1, already held"));
}

TEST(FindingRules, ANanIsPlacedInItsOwnPartOfABlock) {
  for (const std::size_t half : {0U, 1U}) {
    Story story;
    Words words(48, one);
    const Id block = story.allocate(words);
    words[24 * half + 17] = gpu_nan;
    story.launch("k(float*, float*, int, int, int)", {1, 1, 1}, {24, 1, 1}, {block, block}, words,
                 {4, 3, 2});
    story.copy_back(block);
    EXPECT_THAT(story.findings(), is_only("warning new-nan", "(1, 1, 1) of 4×3×2"));
  }
}

TEST(FindingRules, OutputIsUnreadOnlyIfNothingCouldHaveReadIt) {
  const auto after = [](const std::function<void(Story&, Id, Id)>& rest,
                        std::size_t input_size = 8) {
    Story story;
    const Id in = story.allocate(Words(input_size, one));
    const Id out = story.allocate(Words(8, 0));
    story.launch("k(float*, float*)", {1, 1, 1}, {8, 1, 1}, {in, out}, Words(8, one));
    rest(story, in, out);
    return story.findings();
  };
  const auto input_back = [](Story& story, Id in, Id /*out*/) { story.copy_back(in); };
  EXPECT_THAT(after(input_back), is_only("warning unread"));
  EXPECT_THAT(after([](Story&, Id, Id) {}), is_only("warning unread", "copy it to the host"));
  // An error flag that stayed clear.
  EXPECT_THAT(after(input_back, 1), is_only("note unread"));
  EXPECT_THAT(after([](Story& story, Id in, Id out) {
                story.copy_back(in);
                story.copy_back(out);
              }),
              IsEmpty());
  EXPECT_THAT(after([](Story& story, Id in, Id) {
                story.copy_back(in);
                story.add({.details = UnfollowedCall{}});
              }),
              IsEmpty());
  EXPECT_THAT(after([](Story& story, Id in, Id) {
                story.copy_back(in);
                story.add_record(Gap{Gap::Kind::reached_otherwise});
              }),
              IsEmpty());
}

TEST(FindingRules, APointerInManagedMemoryMayLeadToAnOutput) {
  for (const bool holds_pointer : {true, false}) {
    Story story;
    const Id out = story.allocate({0, 0});
    story.launch("make(float*)", {1, 1, 1}, {2, 1, 1}, {out}, {one, one});
    const auto high = static_cast<std::uint32_t>(story.address_of(out) >> 32);
    const Id job = story.allocate({0, holds_pointer ? high : one, 0}, MemoryKind::managed);
    story.launch("sum(Job*)", {1, 1, 1}, {1, 1, 1}, {job}, {0, holds_pointer ? high : one, one});
    EXPECT_EQ(story.findings().size(), holds_pointer ? 0 : 1);
  }
}

TEST(FindingRules, ARaceInOneOfCupysOwnKernelsIsOnlyANote) {
  for (const auto& [name, level] :
       {std::pair("cupyx_scipy_ndimage_label_count", "note race"), {"count", "warning race"}}) {
    Story story;
    const Id labels = story.allocate({0, 0});
    story.launch(name, {1, 1, 1}, {2, 1, 1}, {labels}, {1, 1});
    story.copy_back(labels);
    story.add_record(BadAccess{.event = 1, .memory = labels, .threads = {{}, {}}});
    EXPECT_THAT(story.findings(), is_only(level));
  }
}

TEST(FindingRules, FailuresThatRightProgramsMeetAreNoErrors) {
  Story story;
  story.add({.call = "cudaPointerGetAttributes", .refusal = Failure{1, "cudaErrorInvalidValue"}});
  story.add({.call = "cuCtxGetDevice", .refusal = Failure{201, "CUDA_ERROR_INVALID_CONTEXT"}});
  story.add_record(Memory{.id = 99, .size = 1LL << 40});
  story.add({.call = "cudaMalloc",
             .details = Allocation{99},
             .refusal = Failure{2, "cudaErrorMemoryAllocation"}});
  story.allocate({0});
  for (int i = 0; i < 3; ++i)
    story.add({.call = "cudaFree", .refusal = Failure{1, "cudaErrorInvalidValue"}});
  EXPECT_THAT(story.findings(),
              ElementsAre(AllOf(HasSubstr("error refused-call"), HasSubstr("freed before")),
                          AllOf(HasSubstr("note refused-call"), HasSubstr("no room"))));
}

TEST(FindingRules, CoordinatesThatAreMeantAreLeftAlone) {
  const auto steps = [](int count, float first, float step) {
    std::vector<float> values(static_cast<std::size_t>(count));
    std::ranges::generate(values, [&, i = 0.0F]() mutable { return first + step * i++; });
    return values;
  };
  const auto with = [](bool is_normalized, const std::vector<float>& xs,
                       const std::vector<float>& ys) {
    Story story;
    story.sample({20, 20, 1}, is_normalized, xs, ys);
    return story.findings();
  };
  const std::vector<float> centres = steps(20, 0.5F, 1);
  EXPECT_THAT(with(false, centres, centres), IsEmpty());
  EXPECT_THAT(with(false, steps(10, 1, 2), steps(10, 1, 2)), IsEmpty());
  EXPECT_THAT(with(true, steps(40, 0.013F, 0.1F), steps(40, -1.01F, 0.07F)), IsEmpty());
  EXPECT_THAT(with(false, steps(21, 0, 1), centres), is_only("note half-texel"));
  EXPECT_THAT(with(false, centres, steps(20, 0, 1)),
              is_only("warning half-texel", "every traced y "));
  EXPECT_THAT(with(true, steps(20, 0, 0.05F), steps(20, 0, 0.05F)),
              is_only("warning half-texel", "before dividing"));
  EXPECT_THAT(with(true, steps(20, 0.3F, 0.97F), centres), is_only("warning coordinate-units"));
}

TEST(KernelNames, OfPyTorchGiveTheirOperation) {
  const auto of = [](std::string_view kernel, std::string_view argument) {
    return operation_of(fmt::format("void at::native::{0}<4, {1}>(int, {1})", kernel, argument));
  };
  const char* const generic = "vectorized_elementwise_kernel";
  EXPECT_EQ(of(generic, "at::native::log_kernel_cuda(at::TensorIteratorBase&)::{lambda()#2}"),
            "log");
  EXPECT_EQ(of(generic, "at::native::AUnaryFunctor<float, at::native::MulFunctor<float> >"), "mul");
  EXPECT_EQ(of(generic, "at::native::CUDAFunctorOnSelf_add<float>"), "add");
  EXPECT_EQ(of("elementwise_kernel", "at::native::gpu_kernel_impl<GeluBackwardCUDAKernelImpl>"),
            "gelu_backward");
  EXPECT_EQ(of("reduce_kernel", "at::native::ReduceOp<float, at::native::MeanOps<float> >"),
            "mean");
  EXPECT_EQ(of(generic, "Unknown"), generic);
  EXPECT_EQ(operation_of("void reduce_kernel<MulFunctor>(float*)"), "reduce_kernel");
}

TEST(KernelNames, GiveTheirParametersAndAShortName) {
  const std::string name =
      "void (anonymous namespace)::fill<std::pair<int, float>, 3>(float4 const*, Box<int, 2>, "
      "unsigned long long, short (*) [4], char**)";
  EXPECT_EQ(short_name(name), "fill");
  EXPECT_EQ(short_name("__main__::step[abi:v1][abi:cw51](Array<float, 3, C>)"), "step");
  EXPECT_EQ(short_name("plain"), "plain");
  const std::vector<ParameterType> types = parameter_types(name);
  ASSERT_EQ(types.size(), 5);
  EXPECT_TRUE(types[0].is_pointer && types[0].is_const);
  EXPECT_EQ(types[0].value, (ElementType{DType::float32, 4}));
  EXPECT_FALSE(types[1].value || types[4].value);
  EXPECT_EQ(types[2].value, ElementType{DType::uint64});
  EXPECT_EQ(types[3].value, ElementType{DType::int16});
  EXPECT_THAT(parameter_types("k()"), IsEmpty());
}

}  // namespace
}  // namespace voxscope::test
