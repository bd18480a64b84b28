#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "base/os/child_process.hpp"
#include "base/os/system.hpp"
#include "sampling/backend.hpp"
#include "volume/readers/open.hpp"

namespace voxscope::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Folder : public TemporaryFolder {
 public:
  [[nodiscard]] std::string operator/(const std::string& name) const { return path() / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;
};

std::string read_file(const Path& path);
std::string gzipped(std::string_view content);
/// Within the source tree.
Path source_path(const std::string& relative);

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

constexpr auto all_axes(Address mode) { return std::array{mode, mode, mode}; }

/// Counts up from `first`, x fastest.
Volume counting_volume(const Int3& dims, DType dtype = DType::float32, double first = 0);
Volume volume_of(const Int3& dims, DType dtype, const std::function<double(const Int3&)>& value_at);
std::string npy_of(const Volume& volume);
/// A NIfTI-1 file with this sform.
std::string nifti_of(const Volume& volume, const Affine& affine);
Volume open(const Source& source);
std::vector<double> values_of(const VoxelView& view);
/// The message of the InputError that `action` throws; empty if it throws none.
std::string refusal(const std::function<void()>& action);

std::vector<std::string> texts_of(const Diagnostics& diagnostics);

struct Finished {
  int status;
  std::string out;
  std::string error;
};

/// Runs a program with these arguments; no shell is involved.
Finished run(const std::vector<std::string>& command);
inline std::string voxscope_binary() { return own_folder() / "voxscope"; }
Finished run_voxscope(std::vector<std::string> arguments);
/// Output goes to the files given.
ChildProcess spawn(const std::vector<std::string>& command, const std::string& out,
                   const std::string& error);

/// Null without a GPU.
std::shared_ptr<Backend> gpu();
std::string& why_no_gpu();
Backend& cpu();
std::unique_ptr<Texture> upload(Backend& backend, const VoxelView& view);
std::vector<std::uint32_t> sample_bits(const Texture& texture, const Descriptor& descriptor,
                                       std::span<const Float3> coordinates);
std::vector<std::uint32_t> slice_pixels(const Texture& texture, const SliceJob& job);

struct RayImages {
  std::vector<std::uint32_t> pixels;
  std::vector<std::uint32_t> depths;
};
RayImages ray_images(std::span<const Texture* const> textures, const RayJob& job);
inline RayImages ray_images(const Texture& texture, const RayJob& job) {
  return ray_images(std::array{&texture}, job);
}

/// For what only a machine with a GPU has. With VOXSCOPE_REQUIRE_GPU=1 its lack is a failure.
#define NEEDS(condition, what)                                               \
  if (!(condition)) {                                                        \
    ASSERT_NE(::voxscope::environment_variable("VOXSCOPE_REQUIRE_GPU"), "1") \
        << "needs " << (what);                                               \
    GTEST_SKIP() << "needs " << (what);                                      \
  }
#define NEEDS_GPU() \
  NEEDS(::voxscope::test::gpu(), "an NVIDIA GPU: " + ::voxscope::test::why_no_gpu())

/// Tests of this fixture run on each back end.
class OnBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda") NEEDS_GPU();
  }
  [[nodiscard]] static Backend& backend() { return GetParam() == "cuda" ? *gpu() : cpu(); }
  /// Once on a GPU, and with each instruction set on the CPU.
  static void on_each_path(const std::function<void()>& check);
};

#define ON_BOTH_BACKENDS(suite)                                       \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values("cpu", "cuda"), \
                           [](const auto& test) { return test.param; })

}  // namespace voxscope::test
