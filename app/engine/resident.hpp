#pragma once

#include "app/engine/backends.hpp"
#include "sampling/bricks.hpp"
#include "volume/statistics.hpp"

namespace voxscope {

/// A volume that can be sampled: on the CPU at once, and on the GPU once its upload has finished.
/// The pictures are the same, so the handover does not show.
class Resident {
 public:
  Resident(VoxelView view, Backends& backends);

  /// Starts the upload when CUDA is ready, and takes up whatever has finished.
  void poll();
  /// Until the volume is on the GPU or will not be. Throws InputError if CUDA was demanded.
  void wait_for_gpu();
  [[nodiscard]] bool is_busy() const;

  [[nodiscard]] const VoxelView& view() const { return view_; }
  /// Never the same for two residents, and changes when the back end does.
  [[nodiscard]] std::uint64_t stamp() const { return stamp_; }
  [[nodiscard]] bool is_on_gpu() const { return gpu_ != nullptr && backends_->gpu() != nullptr; }
  [[nodiscard]] std::string why_on_cpu() const;
  [[nodiscard]] std::shared_ptr<Texture> texture() const { return is_on_gpu() ? gpu_ : cpu_; }

  /// Calls `work(texture)`, and again on the CPU if the GPU fails.
  template <class Work>
  auto use(const Work& work) {
    try {
      return work(*texture());
    } catch (const BackendError& error) {
      give_up_gpu(error);
      return work(*cpu_);
    }
  }
  void give_up_gpu(const BackendError& error);

  /// From a sample at first, and refined in the background.
  const Statistics& statistics();
  /// Measured in the background; null until then.
  std::shared_ptr<const BrickRanges> bricks();

 private:
  void take_upload();

  VoxelView view_;
  Backends* backends_;
  std::uint64_t stamp_;
  std::shared_ptr<Texture> cpu_;
  std::shared_ptr<Texture> gpu_;
  std::string gpu_failure_;
  std::optional<Statistics> statistics_;
  std::shared_ptr<const BrickRanges> bricks_;
  Task<std::shared_ptr<Texture>> uploading_;
  Task<Statistics> refining_;
  Task<BrickRanges> measuring_;
};

}  // namespace voxscope
