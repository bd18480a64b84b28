#pragma once

#include "engine/backends.hpp"
#include "sampling/rays/bricks.hpp"

namespace voxscope {

/// One volume on the back ends that hold it. Any thread may use it.
struct Textures {
  std::shared_ptr<const Texture> cpu;
  std::shared_ptr<const Texture> gpu;  ///< May be null.
  std::shared_ptr<GpuHealth> health;
  bool is_awaited = false;  ///< It is on its way to the GPU, and is not to be used on the CPU.

  /// Calls `work(texture)`, and again on the CPU if the GPU fails.
  template <class Work>
  auto use(const Work& work) const {
    try {
      if (gpu) return work(*gpu);
    } catch (const BackendError& error) {
      health->report(error);
    }
    return work(*cpu);
  }
  bool operator==(const Textures&) const = default;
};

/// A volume that can be sampled: on the CPU at once, and on the GPU once its upload has finished.
/// The pictures are the same, so the handover does not show. For one thread.
class Resident {
 public:
  Resident(TextureData data, Backends& backends, Scheduler& scheduler);

  /// Starts the upload when CUDA is ready, and takes up whatever has finished. It waits this long
  /// for an upload that it starts.
  void poll(double milliseconds = 0);
  /// Until the volume is on the GPU or will not be. Throws InputError if CUDA was demanded.
  void wait_for_gpu();
  /// Starts measuring the bricks, unless that has been done. Only 3D textures from the host have
  /// them.
  void want_bricks();
  [[nodiscard]] bool is_uploading() const { return uploading_.is_pending(); }

  [[nodiscard]] const Textures& textures() const { return textures_; }
  /// Empty if it is on the GPU.
  [[nodiscard]] std::string why_on_cpu() const;
  /// Null until they are measured.
  [[nodiscard]] const std::shared_ptr<const BrickRanges>& bricks() const { return bricks_; }

 private:
  void take_upload();

  TextureData data_;
  Backends* backends_;
  Scheduler* scheduler_;
  Textures textures_;
  std::string upload_failure_;
  std::shared_ptr<const BrickRanges> bricks_;
  Job<std::shared_ptr<const Texture>> uploading_;
  Job<BrickRanges> measuring_;
};

}  // namespace voxscope
