#include "cuda/driver_check.hpp"
#include "engine/resident.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {

/// Leaves this process with a sticky CUDA error.
void wreck_the_gpu_context();

namespace {

std::vector<std::uint32_t> middle_slice(const Resident& resident, const VoxelView& view) {
  SliceJob job = storage_slice(view.dims(), 2, 0.7);
  job.sampling = resolve({.filter = Filter::linear}, view);
  return resident.textures().use(
      [&](const Texture& texture) { return slice_pixels(texture, job); });
}

TEST(Fallback, WithoutADriverTheCpuRunsAndSaysWhy) {
  const auto no_driver = []() -> std::shared_ptr<Backend> {
    throw BackendError("no NVIDIA driver", true);
  };
  Scheduler scheduler;
  Backends backends(BackendChoice::automatic, scheduler, no_driver);
  Resident resident(counting_volume({4, 3, 2}).view(), backends, scheduler);
  resident.wait_for_gpu();
  EXPECT_EQ(resident.why_on_cpu(), "no NVIDIA driver");
  EXPECT_THAT(refusal([&] { Backends(BackendChoice::cuda, scheduler, no_driver).wait(); }),
              HasSubstr("no NVIDIA driver"));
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
  NEEDS_GPU();
  Scheduler scheduler;
  Backends backends(BackendChoice::automatic, scheduler);
  const VoxelView view = counting_volume({1, 16385, 2}).view();
  Resident tall(view, backends, scheduler);
  tall.wait_for_gpu();
  EXPECT_THAT(tall.why_on_cpu(), HasSubstr("16384"));
  EXPECT_EQ(middle_slice(tall, view).size(), 16385);

  const Folder folder;
  const RawLayout raw{.dims = {8192, 8192, 8192}};
  std::filesystem::resize_file(folder.write("vast.raw", ""),
                               static_cast<std::uintmax_t>(voxel_count(raw.dims)));
  Resident vast(open({.path = folder / "vast.raw", .raw = raw}).view(), backends, scheduler);
  vast.wait_for_gpu();
  EXPECT_THAT(vast.why_on_cpu(), HasSubstr("too little GPU memory"));
}

#ifdef VOXSCOPE_HAS_CUDA
bool survives_a_sticky_error() {
  Scheduler scheduler;
  Backends backends(BackendChoice::automatic, scheduler);
  const VoxelView view = counting_volume({9, 7, 5}).view();
  Resident resident(view, backends, scheduler);
  resident.wait_for_gpu();
  const auto before = middle_slice(resident, view);
  const bool was_on_gpu = resident.textures().gpu != nullptr;
  wreck_the_gpu_context();
  return was_on_gpu && middle_slice(resident, view) == before && !backends.gpu() &&
         resident.why_on_cpu().starts_with("cudaError");
}

TEST(Fallback, AStickyErrorLeavesThePictureUnchanged) {
  NEEDS_GPU();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(survives_a_sticky_error() ? 0 : 1), testing::ExitedWithCode(0), "");
}
#endif

}  // namespace
}  // namespace voxscope::test
