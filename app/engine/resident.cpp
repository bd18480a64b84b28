#include "app/engine/resident.hpp"

#include "volume/error.hpp"

namespace voxscope {
namespace {

std::uint64_t new_stamp() {
  static std::atomic<std::uint64_t> count = 0;
  return ++count;
}

}  // namespace

Resident::Resident(VoxelView view, Backends& backends)
    : view_(std::move(view)), backends_(&backends), stamp_(new_stamp()) {
  Progress unwatched;
  cpu_ = backends.cpu().upload(view_, unwatched);
}

void Resident::poll() {
  const std::shared_ptr<Backend> gpu = backends_->gpu();
  if (gpu && !gpu_ && gpu_failure_.empty() && !uploading_.is_pending()) {
    uploading_ = Task<std::shared_ptr<Texture>>(
        [gpu, view = view_](Progress& progress) { return gpu->upload(view, progress); });
  }
  if (!gpu && gpu_) {
    gpu_.reset();
    stamp_ = new_stamp();
  }
  if (uploading_.is_done()) take_upload();
  if (refining_.is_done()) statistics_ = refining_.take();
  if (measuring_.is_done()) bricks_ = std::make_shared<BrickRanges>(measuring_.take());
}

void Resident::take_upload() {
  try {
    gpu_ = uploading_.take();
    stamp_ = new_stamp();
  } catch (const BackendError& error) {
    give_up_gpu(error);
  }
}

void Resident::wait_for_gpu() {
  backends_->wait();
  poll();
  if (uploading_.is_pending()) take_upload();
  if (backends_->demands_gpu() && !is_on_gpu())
    refuse("CUDA cannot take this volume: {}", why_on_cpu());
}

bool Resident::is_busy() const {
  return uploading_.is_pending() || refining_.is_pending() || measuring_.is_pending();
}

std::string Resident::why_on_cpu() const {
  if (!backends_->gpu()) return backends_->why_no_gpu();
  return gpu_failure_.empty()
             ? fmt::format("uploading to the GPU, {:.0f}%", 100 * uploading_.fraction())
             : gpu_failure_;
}

void Resident::give_up_gpu(const BackendError& error) {
  backends_->report(error);
  gpu_failure_ = error.what();
  gpu_.reset();
  stamp_ = new_stamp();
}

const Statistics& Resident::statistics() {
  if (statistics_) return *statistics_;
  const Statistics& first = statistics_.emplace(Statistics::quick(view_));
  if (!first.exact()) {
    refining_ = Task<Statistics>(
        [view = view_](Progress& progress) { return Statistics::refined(view, progress); });
  }
  return first;
}

std::shared_ptr<const BrickRanges> Resident::bricks() {
  if (!bricks_ && !measuring_.is_pending()) {
    measuring_ = Task<BrickRanges>(
        [view = view_](Progress& progress) { return measure_bricks(view, progress); });
  }
  return bricks_;
}

}  // namespace voxscope
