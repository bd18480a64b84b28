#pragma once

#include <atomic>

#include "tests/support/support.hpp"

namespace voxscope::test {

/// The CPU under a GPU's name, which can be made to fail.
class StandInGpu : public Backend {
 public:
  StandInGpu() : Backend(nullptr) {}
  std::atomic<std::int64_t> most_voxels = INT64_MAX;
  std::atomic<bool> is_wrecked = false;
  std::atomic<double> kernel_milliseconds = 0.01;

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string device() const override { return "stand-in"; }
  std::unique_ptr<Texture> upload(const TextureData& data, Progress& progress) override {
    if (voxel_count(data.shown().dims()) > most_voxels)
      throw BackendError("too little GPU memory", false);
    return std::make_unique<Held>(shared_from_this(), cpu().upload(data, progress));
  }
  Image make_image(int width, int height) override { return cpu().make_image(width, height); }
  std::vector<std::uint32_t> download(const Image& image) override { return cpu().download(image); }
  std::vector<Results> sample(const Texture& texture, const Descriptor& descriptor,
                              std::span<const Arguments> calls) override {
    return cpu().sample(inner(texture), descriptor, calls);
  }
  KernelRun slice(const Texture& texture, const SliceJob& job, const Image& values,
                  Progress& progress) override {
    return timed(cpu().slice(inner(texture), job, values, progress));
  }
  KernelRun render(std::span<const Texture* const> textures, const RayJob& job, const Image& pixels,
                   const Image& depths, Progress& progress) override {
    std::vector<const Texture*> on_cpu;
    for (const Texture* texture : textures) on_cpu.push_back(&inner(*texture));
    return timed(cpu().render(on_cpu, job, pixels, depths, progress));
  }
  KernelRun blend(const BlendJob& job, std::span<const LayerImages> layers,
                  const Image& colours) override {
    return timed(cpu().blend(job, layers, colours));
  }
  CopyResult copy(const Texture& texture, const CopyJob& job, Progress& progress) override {
    return cpu().copy(inner(texture), job, progress);
  }
  /// A made-up time, which is least for a block of 16×4×2.
  std::optional<KernelTiming> time_copy(const Texture& /*texture*/, const CopyJob& job) override {
    const auto [x, y, z] = job.shape.launch.block;
    return KernelTiming{.milliseconds = static_cast<double>(1 + std::abs(x - 16) + std::abs(y - 4) +
                                                            std::abs(z - 2))};
  }

 private:
  struct Held : Texture {
    Held(std::shared_ptr<Backend> backend, std::unique_ptr<Texture> on_cpu)
        : Texture(std::move(backend)), texture(std::move(on_cpu)) {}
    std::unique_ptr<Texture> texture;
  };

  KernelRun timed(KernelRun run) const {
    run.wait();
    return KernelRun(kernel_milliseconds.load());
  }

  [[nodiscard]] const Texture& inner(const Texture& texture) const {
    if (is_wrecked) throw BackendError("cudaErrorLaunchFailure", true);
    return *dynamic_cast<const Held&>(texture).texture;
  }
};

}  // namespace voxscope::test
