#include "engine/launch_run.hpp"

#include <algorithm>

namespace voxscope {
namespace {

LaunchOutcome run(const Texture& texture, CopyJob job, bool is_valid, const ValueScale& scale,
                  Progress& progress) {
  const Int3& extent = job.shape.extent;
  if (!is_valid) {
    const auto voxels = static_cast<std::size_t>(voxel_count(extent));
    return {.volumes = to_volumes({.marks = std::vector<std::uint64_t>(voxels),
                                   .writes = std::vector<std::uint32_t>(voxels)},
                                  extent, scale)};
  }
  job.shape.launch = launch_to_run(job.shape);
  return {.volumes = to_volumes(texture.backend().copy(texture, job, progress), extent, scale),
          .really_run = job.shape.launch,
          .timing = texture.backend().time_copy(texture, job)};
}

}  // namespace

void LaunchRun::update(const CopyJob& job, const ShownLayer& source, const DeviceLimits& limits,
                       Scheduler& scheduler) {
  if (running_.is_done())
    outcome_ =
        scheduler.freed_in_background(std::make_shared<const LaunchOutcome>(running_.take()));
  // A kernel cannot be cancelled, so a run ends before the next starts.
  if (running_.is_pending() || source.textures.is_awaited ||
      (job == job_ && source.textures == textures_))
    return;
  job_ = job;
  textures_ = source.textures;
  const bool is_valid = analyse(job.shape, limits).valid();
  const ValueScale scale = result_scale(source.view, job.sampling.descriptor.read_mode);
  running_ = scheduler.start(Priority::refining, [=, textures = textures_](Progress& progress) {
    return textures.use(
        [&](const Texture& texture) { return run(texture, job, is_valid, scale, progress); });
  });
}

std::vector<BlockTiming> time_blocks(const Texture& texture, CopyJob job, Progress& progress) {
  const DeviceLimits limits = texture.backend().limits();
  const Loop loop = job.shape.loop;
  constexpr std::int64_t powers = 11;
  const Int3 choices{powers, is_flat(loop) ? 1 : powers,
                     is_flat(loop) || loop == Loop::z_loop ? 1 : powers};
  std::vector<BlockTiming> timings;
  for (std::int64_t i = 0; i < voxel_count(choices); ++i) {
    progress.report(i, voxel_count(choices));
    const auto [x, y, z] = voxel_at(choices, i);
    const Int3 block{std::int64_t{1} << x, std::int64_t{1} << y, std::int64_t{1} << z};
    job.shape.launch =
        LaunchSettings{.block = block}.over(extent_to_cover(job.shape.extent, loop, block));
    if (voxel_count(block) < warp_size || !analyse(job.shape, limits).valid()) continue;
    if (const auto timing = texture.backend().time_copy(texture, job))
      timings.push_back({.block = block, .timing = *timing});
  }
  std::ranges::sort(timings, {},
                    [](const BlockTiming& entry) { return entry.timing.milliseconds; });
  return timings;
}

}  // namespace voxscope
