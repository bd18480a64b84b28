#include "app/engine/resident.hpp"
#include "cuda/driver_check.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {

/// Leaves this process with a sticky CUDA error.
void wreck_the_gpu_context();

namespace {

std::vector<std::uint32_t> middle_slice(Resident& resident) {
  SliceJob job = storage_slice(resident.view().dims(), 2, 0.7);
  job.sampling = resolve({.filter = Filter::linear}, resident.view());
  return resident.use([&](Texture& texture) { return slice_pixels(texture, job); });
}

struct FailingGpu : Backend {
  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string device() const override { return "failing"; }
  std::unique_ptr<Texture> upload(const VoxelView& view, Progress& progress) override {
    if (voxel_count(view.dims()) > 100) throw BackendError("too little GPU memory", false);
    return cpu().upload(view, progress);
  }
};

TEST(Fallback, WithoutADriverTheCpuRunsAndSaysWhy) {
  const auto no_driver = []() -> std::shared_ptr<Backend> {
    throw BackendError("no NVIDIA driver", true);
  };
  Backends backends(BackendChoice::automatic, no_driver);
  Resident resident(counting_volume({4, 3, 2}).view(), backends);
  resident.wait_for_gpu();
  EXPECT_EQ(resident.why_on_cpu(), "no NVIDIA driver");
  EXPECT_THAT(refusal([&] { Backends(BackendChoice::cuda, no_driver).wait(); }),
              HasSubstr("no NVIDIA driver"));
}

TEST(Fallback, OneVolumeThatDoesNotFitLeavesTheGpuToOthers) {
  Backends backends(BackendChoice::automatic, [] { return std::make_shared<FailingGpu>(); });
  Resident large(counting_volume({9, 9, 9}).view(), backends);
  Resident small(counting_volume({4, 3, 2}).view(), backends);
  large.wait_for_gpu();
  small.wait_for_gpu();
  EXPECT_EQ(large.why_on_cpu(), "too little GPU memory");
  ASSERT_TRUE(small.is_on_gpu());

  int calls = 0;
  small.use([&](Texture&) {
    if (++calls == 1) throw BackendError("cudaErrorLaunchFailure", true);
  });
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(backends.gpu(), nullptr);
  EXPECT_EQ(small.why_on_cpu(), "cudaErrorLaunchFailure");
}

TEST(Fallback, AnOldDriverIsNamed) {
  EXPECT_THAT(driver_problem(12040, 13000).value(),
              AllOf(HasSubstr("too old"), HasSubstr("12.4"), HasSubstr("580")));
  EXPECT_THAT(driver_problem(11080, 12090).value(), AllOf(HasSubstr("11.8"), HasSubstr("525")));
  EXPECT_EQ(driver_problem(12000, 12090), std::nullopt);
  EXPECT_EQ(driver_problem(0, 13000), "no NVIDIA driver");
  EXPECT_EQ(driver_problem(13000, 13020), std::nullopt);
}

TEST(Fallback, AnAxisOverTheLimitAndTooManyBytesGoToTheCpu) {
  SKIP_WITHOUT_GPU();
  Backends backends(BackendChoice::automatic);
  Resident tall(counting_volume({1, 16385, 2}).view(), backends);
  tall.wait_for_gpu();
  EXPECT_THAT(tall.why_on_cpu(), HasSubstr("16384"));
  EXPECT_EQ(middle_slice(tall).size(), 16385);

  const Folder folder;
  const RawLayout raw{.dims = {8192, 8192, 8192}};
  std::filesystem::resize_file(folder.write("vast.raw", ""),
                               static_cast<std::uintmax_t>(voxel_count(raw.dims)));
  Resident vast(open({.path = folder / "vast.raw", .raw = raw}).view(), backends);
  vast.wait_for_gpu();
  EXPECT_THAT(vast.why_on_cpu(), HasSubstr("too little GPU memory"));
}

#ifdef VOXSCOPE_HAS_CUDA
bool survives_a_sticky_error() {
  Backends backends(BackendChoice::automatic);
  Resident resident(counting_volume({9, 7, 5}).view(), backends);
  resident.wait_for_gpu();
  const auto before = middle_slice(resident);
  const bool was_on_gpu = resident.is_on_gpu();
  wreck_the_gpu_context();
  return was_on_gpu && middle_slice(resident) == before && !backends.gpu() &&
         resident.why_on_cpu().starts_with("cudaError");
}

TEST(Fallback, AStickyErrorLeavesThePictureUnchanged) {
  SKIP_WITHOUT_GPU();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(survives_a_sticky_error() ? 0 : 1), testing::ExitedWithCode(0), "");
}
#endif

}  // namespace
}  // namespace voxscope::test
