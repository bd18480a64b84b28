#include "app/engine/launch_run.hpp"

#include <algorithm>

namespace voxscope {
namespace {

LaunchRun::Outcome run(Texture& texture, CopyJob job, bool is_valid, const ValueScale& scale,
                       Progress& progress) {
  const Int3& extent = job.shape.extent;
  if (!is_valid) {
    const auto voxels = static_cast<std::size_t>(voxel_count(extent));
    return {.volumes = to_volumes({.marks = std::vector<std::uint64_t>(voxels),
                                   .writes = std::vector<std::uint32_t>(voxels)},
                                  extent, scale)};
  }
  job.shape.launch = launch_to_run(job.shape);
  return {.volumes = to_volumes(texture.copy(job, progress), extent, scale),
          .really_run = job.shape.launch,
          .timing = texture.time_copy(job)};
}

}  // namespace

void LaunchRun::update(const CopyJob& job, Resident& source, Backends& backends) {
  if (running_.is_done()) {
    try {
      outcome_ = running_.take();
      buffer_ = std::make_unique<Resident>(outcome_.volumes.buffer.view(), backends);
      coverage_ = std::make_unique<Resident>(outcome_.volumes.coverage.view(), backends);
    } catch (const BackendError& error) {
      source.give_up_gpu(error);
    }
  }
  if (buffer_ && buffer_->view().dims() != job.shape.extent) {
    buffer_.reset();
    coverage_.reset();
  }
  // A kernel cannot be cancelled, so a run ends before the next starts.
  if (!running_.is_pending() && (job != job_ || source.stamp() != source_stamp_)) {
    job_ = job;
    source_stamp_ = source.stamp();
    const bool is_valid = launch_problems(job.shape.launch, backends.best().limits()).empty();
    const ValueScale scale = result_scale(source.view(), job.sampling.descriptor.read_mode);
    running_ = Task<Outcome>([=, texture = source.texture()](Progress& progress) {
      return run(*texture, job, is_valid, scale, progress);
    });
  }
  if (buffer_) {
    buffer_->poll();
    coverage_->poll();
  }
}

bool LaunchRun::is_busy() const {
  return running_.is_pending() || (buffer_ && (buffer_->is_busy() || coverage_->is_busy()));
}

std::vector<BlockTiming> time_blocks(Texture& texture, CopyJob job, const DeviceLimits& limits,
                                     Progress& progress) {
  const Int3 extent = extent_to_cover(job.shape.extent, job.shape.loop);
  constexpr std::int64_t powers = 11;
  const Int3 choices{powers, powers, job.shape.loop == Loop::z_loop ? 1 : powers};
  std::vector<BlockTiming> timings;
  for (std::int64_t i = 0; i < voxel_count(choices); ++i) {
    progress.report(i, voxel_count(choices));
    const auto [x, y, z] = voxel_at(choices, i);
    const Int3 block{std::int64_t{1} << x, std::int64_t{1} << y, std::int64_t{1} << z};
    job.shape.launch = LaunchSettings{.block = block}.over(extent);
    if (voxel_count(block) < warp_size || !launch_problems(job.shape.launch, limits).empty())
      continue;
    if (const auto timing = texture.time_copy(job))
      timings.push_back({.block = block, .timing = *timing});
  }
  std::ranges::sort(timings, {},
                    [](const BlockTiming& entry) { return entry.timing.milliseconds; });
  return timings;
}

}  // namespace voxscope
