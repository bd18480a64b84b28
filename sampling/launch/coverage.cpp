#include "sampling/launch/coverage.hpp"

#include <algorithm>

namespace voxscope {
namespace {

Int3 least(const Int3& a, const Int3& b) {
  return {std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])};
}

/// The x, y and z for which writes are made, and how many threads make each.
struct Reach {
  Int3 box;
  std::int64_t repeats = 1;
};

Reach reach_of(const KernelShape& shape) {
  if (shape.loop == Loop::grid_stride) return {.box = shape.extent};
  Reach reach{.box = shape.launch.span()};
  if (shape.loop == Loop::z_loop) reach.repeats = std::exchange(reach.box[2], shape.extent[2]);
  if (shape.guarded) reach.box = least(reach.box, shape.extent);
  return reach;
}

// Writes for a box of x, y, z go to (z * height + y) * width + x, so rows that are too long run
// into the next row, and too many rows into the next slice.
Count voxels_written(const Int3& extent, const Int3& box) {
  const auto wide = [](std::int64_t n) { return static_cast<Count>(n); };
  const auto runs = [](Count run, Count count, Count period, Count periods) {
    return run >= period ? std::min(period * periods, (count - 1) * period + run)
                         : std::min(count, periods) * run;
  };
  const auto [width, height, depth] = extent;
  if (box[0] < width)
    return wide(box[0]) * runs(wide(box[1]), wide(box[2]), wide(height), wide(depth));
  return runs(wide(box[1] - 1) * wide(width) + wide(box[0]), wide(box[2]),
              wide(width) * wide(height), wide(depth));
}

Coverage analyse_flat(const KernelShape& shape) {
  const Count threads = product(shape.launch.span());
  const Count voxels = product(shape.extent);
  const Count inside = std::min(threads, voxels);
  const Count strays = shape.guarded || strides(shape.loop) ? 0 : threads - inside;
  const Count written = strides(shape.loop) ? voxels : inside;
  return {.threads = threads,
          .idle_threads = threads - inside - strays,
          .written = written,
          .unwritten = voxels - written,
          .writes = written + strays,
          .stray_writes = strays};
}

Writers flat_writers(const KernelShape& shape, const Int3& voxel) {
  const Int3 span = shape.launch.span();
  const auto index = static_cast<Count>(linear_index(shape.extent, voxel));
  if (index >= product(span) && !strides(shape.loop)) return {};
  const Int3 thread = voxel_at(span, static_cast<std::int64_t>(index % product(span)));
  Writer writer{.is_stray = false};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    writer.block[axis] = thread[axis] / shape.launch.block[axis];
    writer.thread[axis] = thread[axis] % shape.launch.block[axis];
  }
  return {.count = 1, .first = {writer}};
}

// Few threads of a grid-stride loop would each run for seconds; any number of them writes the same.
constexpr std::int64_t most_turns = 1 << 16;

Launch flat_launch_to_run(const KernelShape& shape) {
  const Launch& launch = shape.launch;
  const Count threads = product(launch.span());
  const Count voxels = product(shape.extent);
  const bool too_few = strides(shape.loop) && voxels / threads > most_turns;
  if (!too_few && !is_absurd(launch)) return launch;
  const Count needed = too_few ? voxels : std::min(threads, voxels);
  return {.grid = {divide_up(static_cast<std::int64_t>(needed), voxel_count(launch.block)), 1, 1},
          .block = launch.block};
}

}  // namespace

Int3 extent_to_cover(const Int3& extent, Loop loop, const Int3& block) {
  if (!is_flat(loop)) return {extent[0], extent[1], loop == Loop::z_loop ? 1 : extent[2]};
  const Count rows = std::max<Count>(product({1, block[1], block[2]}), 1);
  const Count length = (product(extent) + rows - 1) / rows;
  return {static_cast<std::int64_t>(std::min(length, Count{1} << 62)), 1, 1};
}

Coverage analyse(const KernelShape& shape, const DeviceLimits& limits) {
  Coverage coverage{.problems = launch_problems(shape.launch, limits),
                    .unwritten = product(shape.extent)};
  if (const auto problem = shared_memory_problem(shape.shared_bytes))
    coverage.problems.push_back(*problem);
  if (!coverage.valid()) return coverage;
  if (is_flat(shape.loop)) return analyse_flat(shape);
  const Int3 span = shape.launch.span();
  const auto [box, repeats] = reach_of(shape);
  coverage.threads = product(span);
  const Int3 busy = least(span, box);
  coverage.idle_threads =
      coverage.threads -
      product({busy[0], busy[1], shape.loop == Loop::z_loop ? repeats : busy[2]});
  coverage.written = voxels_written(shape.extent, box);
  coverage.unwritten -= coverage.written;
  coverage.writes = product(box) * static_cast<Count>(repeats);
  coverage.stray_writes =
      coverage.writes - product(least(box, shape.extent)) * static_cast<Count>(repeats);
  return coverage;
}

Writers writers_of(const KernelShape& shape, const Int3& voxel) {
  if (is_flat(shape.loop)) return flat_writers(shape, voxel);
  constexpr std::size_t most_listed = 4;
  const auto [box, repeats] = reach_of(shape);
  const auto [width, height, depth] = shape.extent;
  const Int3 span = shape.launch.span();
  Writers writers;
  const auto list = [&](const Int3& source) {
    for (std::int64_t repeat = 0; repeat < repeats && writers.first.size() < most_listed;
         ++repeat) {
      Writer writer{.is_stray = source != voxel};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t thread =
            axis == 2 && shape.loop == Loop::z_loop ? repeat : source[axis] % span[axis];
        writer.block[axis] = thread / shape.launch.block[axis];
        writer.thread[axis] = thread % shape.launch.block[axis];
      }
      writers.first.push_back(writer);
    }
  };
  for (std::int64_t z = std::min(voxel[2], box[2] - 1); z >= 0; --z) {
    const std::int64_t rest = linear_index(shape.extent, voxel) - z * width * height;
    const std::int64_t last_y = std::min(rest / width, box[1] - 1);
    const std::int64_t first_y = rest < box[0] ? 0 : (rest - box[0]) / width + 1;
    if (first_y > last_y) continue;
    writers.count += product({last_y - first_y + 1, repeats, 1});
    for (std::int64_t y = last_y; y >= first_y && writers.first.size() < most_listed; --y) {
      list({rest - y * width, y, z});
    }
  }
  return writers;
}

Launch launch_to_run(const KernelShape& shape) {
  if (is_flat(shape.loop)) return flat_launch_to_run(shape);
  const Int3& extent = shape.extent;
  const Launch covering = LaunchSettings{.block = shape.launch.block}.over(extent);
  if (shape.loop == Loop::grid_stride) {
    const bool too_few =
        voxel_count(extent) / voxel_count(least(shape.launch.span(), extent)) > most_turns;
    return too_few ? nearest_valid(covering, {}) : without_absurd_excess(shape.launch, extent);
  }
  Int3 reach = shape.guarded ? extent : Int3{voxel_count(extent), extent[1] * extent[2], extent[2]};
  // Two layers of threads are enough to write every voxel several times.
  if (shape.loop == Loop::z_loop) reach[2] = 2;
  KernelShape run = shape;
  run.launch = without_absurd_excess(shape.launch, reach);

  const Count most_writes = std::max(Count{1} << 28, 4 * product(extent));
  const Int3 floor = least(
      run.launch.grid, LaunchSettings{.block = shape.launch.block}.over(least(reach, extent)).grid);
  while (analyse(run, {}).writes > most_writes && run.launch.grid != floor) {
    std::size_t axis = 0;
    for (std::size_t other = 1; other < 3; ++other) {
      if (run.launch.grid[other] * floor[axis] > run.launch.grid[axis] * floor[other]) axis = other;
    }
    run.launch.grid[axis] = std::max(floor[axis], run.launch.grid[axis] / 2);
  }
  return run.launch;
}

CopyVolumes to_volumes(const CopyResult& result, const Int3& dims, const ValueScale& scale) {
  std::vector<std::uint32_t> values(result.marks.size());
  std::vector<Written> states(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<std::uint32_t>(result.marks[i]);
    states[i] = result.marks[i] >> 32 != 0 ? Written::by_a_stray
                                           : static_cast<Written>(std::min(result.writes[i], 2U));
  }
  CopyVolumes volumes{
      .buffer = volume_of_bytes(dims, DType::float32, std::as_bytes(std::span(values))),
      .coverage = volume_of_bytes(dims, DType::uint8, std::as_bytes(std::span(states))),
      .dropped = result.dropped};
  volumes.buffer.scale = scale;
  return volumes;
}

}  // namespace voxscope
