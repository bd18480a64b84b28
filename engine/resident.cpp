#include "engine/resident.hpp"

#include "base/error.hpp"
#include "base/os/mirror.hpp"

namespace voxscope {

Resident::Resident(TextureData data, Backends& backends, Scheduler& scheduler)
    : data_(std::move(data)), backends_(&backends), scheduler_(&scheduler) {
  Progress unwatched;
  textures_ = {.cpu = backends.cpu().upload(data_, unwatched), .health = backends.health()};
}

void Resident::poll(double milliseconds) {
  const std::shared_ptr<Backend> gpu = backends_->gpu();
  if (gpu && !textures_.gpu && upload_failure_.empty() && !is_uploading()) {
    uploading_ = scheduler_->start(Priority::loading, [gpu, data = data_](Progress& progress) {
      return std::shared_ptr<const Texture>(gpu->upload(data, progress));
    });
    if (uploading_.is_done(milliseconds)) take_upload();
  }
  if (uploading_.is_done()) take_upload();
  if (!gpu) textures_.gpu.reset();
  if (measuring_.is_done()) bricks_ = std::make_shared<BrickRanges>(measuring_.take());
}

void Resident::take_upload() {
  try {
    textures_.gpu = scheduler_->freed_in_background(uploading_.take());
  } catch (const BackendError& error) {
    textures_.health->report(error);
    upload_failure_ = error.what();
  }
}

void Resident::wait_for_gpu() {
  backends_->wait();
  poll();
  if (is_uploading()) take_upload();
  if (backends_->demands_gpu() && !textures_.gpu)
    refuse("CUDA cannot take this volume: {}", why_on_cpu());
}

void Resident::want_bricks() {
  if (bricks_ || measuring_.is_pending() || data_.kind != TextureKind::array_3d) return;
  // Measuring them would fetch it from the GPU.
  if (remote_of(*data_.shown().storage) != nullptr) return;
  measuring_ = scheduler_->start(Priority::background, [view = data_.shown()](Progress& progress) {
    return measure_bricks(view, progress);
  });
}

std::string Resident::why_on_cpu() const {
  if (!backends_->gpu()) return backends_->why_no_gpu();
  if (textures_.gpu || !upload_failure_.empty()) return upload_failure_;
  return fmt::format("uploading to the GPU, {:.0f}%", 100 * uploading_.fraction());
}

}  // namespace voxscope
