#include "cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "cpu/batch_sampler.hpp"
#include "sampling/ray.hpp"
#include "volume/stopwatch.hpp"

namespace voxscope {
namespace {

// Tiles keep an oblique slice's texels in the cache, where whole rows would not.
constexpr int tile_width = run_length;

template <class T>
using Run = std::array<T, tile_width>;

/// Calls `work(tile)` for every tile of an image, on all threads.
template <class Work>
void for_each_tile(int width, int height, int tile_height, const Work& work) {
  const auto across = static_cast<int>(divide_up(width, tile_width));
  // Isolated, so that the window's thread never takes on background work while it waits.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::int64_t{0}, across * divide_up(height, tile_height),
                      [&](std::int64_t tile) {
                        const int left = static_cast<int>(tile % across) * tile_width;
                        const int top = static_cast<int>(tile / across) * tile_height;
                        work(Tile{left, top, std::min(left + tile_width, width),
                                  std::min(top + tile_height, height)});
                      });
  });
}

/// The bits of tex3D at `coordinate(i)` for i below `count`; it is called for a few more.
template <class Coordinate>
void sample_run(const BatchSampler& sampler, int count, const Coordinate& coordinate,
                Run<std::uint32_t>& results) {
  const auto padded = static_cast<int>(divide_up(count, batch_size) * batch_size);
  Run<float> x;
  Run<float> y;
  Run<float> z;
  for (int i = 0; i < padded; ++i) {
    const Float3 at = coordinate(i);
    x[static_cast<std::size_t>(i)] = at.x;
    y[static_cast<std::size_t>(i)] = at.y;
    z[static_cast<std::size_t>(i)] = at.z;
  }
  sampler.sample(x.data(), y.data(), z.data(), static_cast<std::size_t>(padded), results.data());
}

class CpuTexture final : public Texture {
 public:
  explicit CpuTexture(VoxelView view) : view_(std::move(view)) {}

  std::vector<std::uint32_t> sample(const Descriptor& descriptor,
                                    std::span<const Float3> coordinates) override {
    const BatchSampler sampler(view_, descriptor);
    std::vector<std::uint32_t> results(coordinates.size());
    tbb::parallel_for(
        std::size_t{0}, results.size(), std::size_t{tile_width}, [&](std::size_t first) {
          const auto count =
              static_cast<int>(std::min<std::size_t>(tile_width, results.size() - first));
          Run<std::uint32_t> run;
          sample_run(
              sampler, count,
              [&](int i) {
                return coordinates[first + static_cast<std::size_t>(std::min(i, count - 1))];
              },
              run);
          std::copy_n(run.begin(), count, &results[first]);
        });
    return results;
  }

  double slice(const SliceJob& job, const ImageTarget& target) override {
    const Stopwatch stopwatch;
    const BatchSampler sampler(view_, job.sampling.descriptor);
    if (!job.covers_image()) std::ranges::fill(target.host, unwritten_pixel);
    for_each_tile(job.covered_width(), job.covered_height(), 128, [&](const Tile& tile) {
      if (job.is_plain()) return sampler.slice(job, tile, target.host.data());
      for (int row = tile.top; row < tile.bottom; ++row) {
        std::uint32_t* pixels = target.host.data() + std::int64_t{row} * job.width;
        for (int column = tile.left; column < tile.right; ++column)
          pixels[column] = pixel_of(compound_pixel(job, column, row, sampler));
      }
    });
    return stopwatch.milliseconds();
  }

  double render(const RayJob& job, const ImageTarget& target, Progress& progress) override {
    const Stopwatch stopwatch;
    const BatchSampler sampler(view_, job.rays.sampling.descriptor);
    const RayTables tables = tables_of(job);
    visit_mode(job.rays.mode, [&](auto mode) {
      for_each_tile(job.rays.width, job.rays.height, 4, [&](const Tile& tile) {
        for (int row = tile.top; row < tile.bottom; ++row) {
          progress.check();
          std::uint32_t* pixels = target.host.data() + std::int64_t{row} * job.rays.width;
          for (int column = tile.left; column < tile.right; ++column) {
            pixels[column] =
                Ray(job.rays, tables, sampler, column, row).template pixel<decltype(mode)::value>();
          }
        }
      });
    });
    return stopwatch.milliseconds();
  }

  CopyResult copy(const CopyJob& job, Progress& progress) override {
    const KernelShape& shape = job.shape;
    const auto voxels = static_cast<std::size_t>(voxel_count(shape.extent));
    CopyResult result{.marks = std::vector<std::uint64_t>(voxels),
                      .writes = std::vector<std::uint32_t>(voxels)};
    const BatchSampler sampler(view_, job.sampling.descriptor);
    const Int3 span = shape.launch.span();
    const std::int64_t threads = voxel_count(span);
    constexpr std::int64_t threads_a_task = 1 << 12;
    std::atomic<std::int64_t> done = 0;
    tbb::parallel_for(std::int64_t{0}, threads, threads_a_task, [&](std::int64_t first) {
      progress.report(done += threads_a_task, threads + threads_a_task);
      PendingWrites pending(job, sampler, result);
      Int3 thread = voxel_at(span, first);
      for (std::int64_t left = std::min(threads_a_task, threads - first); left > 0; --left) {
        run_thread(shape, thread, span, [&](const Int3& at) { pending.add(at); });
        if (++thread[0] == span[0]) thread = voxel_at(span, linear_index(span, thread));
      }
      pending.flush();
    });
    return result;
  }

 private:
  /// Gathers writes so that their fetches fill whole vectors.
  class PendingWrites {
   public:
    PendingWrites(const CopyJob& job, const BatchSampler& sampler, CopyResult& result)
        : job_(job), sampler_(sampler), result_(result) {}

    void add(const Int3& at) {
      if (std::cmp_greater_equal(linear_index(job_.shape.extent, at), result_.marks.size())) {
        ++dropped_;
        return;
      }
      waiting_[count_++] = at;
      if (count_ == tile_width) flush();
    }

    void flush() {
      Run<std::uint32_t> bits;
      sample_run(
          sampler_, static_cast<int>(count_),
          [&](int i) {
            return job_.sampling.map(centre_of(waiting_[static_cast<std::size_t>(i)]));
          },
          bits);
      const Int3& extent = job_.shape.extent;
      for (std::size_t i = 0; i < count_; ++i) {
        const auto index = static_cast<std::size_t>(linear_index(extent, waiting_[i]));
        const std::uint64_t mark =
            write_mark(sampler_.to_float(bits[i]), !contains(extent, waiting_[i]));
        ++std::atomic_ref(result_.writes[index]);
        const std::atomic_ref held(result_.marks[index]);
        for (std::uint64_t seen = held; seen < mark && !held.compare_exchange_weak(seen, mark);) {
        }
      }
      count_ = 0;
      std::atomic_ref(result_.dropped) += std::exchange(dropped_, 0);
    }

   private:
    const CopyJob& job_;
    const BatchSampler& sampler_;
    CopyResult& result_;
    Run<Int3> waiting_{};
    std::size_t count_ = 0;
    std::uint64_t dropped_ = 0;
  };

  VoxelView view_;
};

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] std::string device() const override {
    return fmt::format("{}, {} threads", simd_target(), tbb::info::default_concurrency());
  }
  std::unique_ptr<Texture> upload(const VoxelView& view, Progress& /*progress*/) override {
    return std::make_unique<CpuTexture>(view);
  }
};

}  // namespace

std::shared_ptr<Backend> make_cpu_backend() { return std::make_shared<CpuBackend>(); }

}  // namespace voxscope
