#pragma once

#include "capture/file/capture_file.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {

inline Path simulated_folder() { return own_folder() / "simulated"; }

/// While it lives, replaying processes get the simulated driver.
class SimulatedGpu : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  std::string library_path_ = environment_variable("LD_LIBRARY_PATH");
  std::string own_libraries_ = environment_variable("VOXSCOPE_NVIDIA_LIBRARIES");
};

using Floats = std::vector<float>;

/// Plays the recorder, for a program with the kernels of simulated/kernels.cuh. Its buffers lie
/// side by side.
class SimulatedProgram {
 public:
  explicit SimulatedProgram(int architecture = 90);

  /// Fresh memory is zeros.
  capture::Id allocate(std::size_t count);
  capture::Id upload(const Floats& values);
  /// A program has one, with point sampling and the handle 3.
  capture::Id make_texture(const Floats& texels, const Int3& extent);
  /// A buffer that holds its handle.
  capture::Id store_handle();
  /// A buffer far from that one, with a pointer to it that the recorder has not seen.
  capture::Id store_pointer(capture::Id buffer);
  void copy(capture::Id from, capture::Id to);
  void copy_back(capture::Id buffer);

  using Argument = std::variant<capture::Id, int, float>;
  /// `result` is what it leaves in its last buffer.
  void launch(const std::string& kernel, const Int3& grid, const Int3& block,
              const std::vector<Argument>& arguments, const Floats& result);
  /// Writes the capture, and checks it as `voxscope capture` would.
  std::string finish();

  float gain = 1;

 private:
  struct Buffer {
    capture::Memory memory;
    Floats values;
  };

  capture::Hash save(std::string_view bytes);
  capture::Hash save(capture::Id buffer) { return save(bytes_of(buffers_.at(buffer).values)); }
  capture::Id add_memory(capture::Memory memory);
  [[nodiscard]] capture::Side side_of(capture::Id buffer) const;
  void transfer(capture::Id from, capture::Id to, const Floats& values);

  Folder folder_;
  capture::FileWriter file_;
  capture::Hash code_;
  capture::Id ids_ = 0;
  std::uint64_t next_address_ = std::uint64_t{0x7100} << 32;
  std::map<capture::Id, Buffer> buffers_;
  std::map<capture::Id, capture::Id> arrays_;  ///< By their textures.
  std::vector<std::uint64_t> stored_handles_;
  std::map<std::string, capture::Id> kernels_;
};

/// Event 4 is `resample` with a gain of 2, on an 8×4 texture that counts from 1.
std::string resampling(SimulatedProgram& program);

}  // namespace voxscope::test
