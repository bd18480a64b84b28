#include "cpu/cpu_backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "cpu/cpu_rays.hpp"
#include "cpu/simd_blend.hpp"
#include "cpu/tiles.hpp"
#include "sampling/explain/explain.hpp"

namespace voxscope {
namespace {

template <class T>
using Run = std::array<T, tile_width>;

struct CpuTexture final : Texture {
  CpuTexture(std::shared_ptr<Backend> backend, TextureData texels)
      : Texture(std::move(backend)), data(std::move(texels)) {}

  TextureData data;
};

const TextureData& data_of(const Texture& texture) {
  return dynamic_cast<const CpuTexture&>(texture).data;
}

/// On whole cache lines, so that two tiles share few.
std::shared_ptr<void> allocate(std::size_t bytes) {
  static constexpr std::align_val_t line{64};
  return {operator new(bytes, line), [](void* memory) { operator delete(memory, line); }};
}

class CpuBackend final : public Backend {
 public:
  CpuBackend() : Backend(allocate) {}

  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] std::string device() const override {
    return fmt::format("{}, {} threads", simd_target(), core_count());
  }
  std::unique_ptr<Texture> upload(const TextureData& data, Progress& /*progress*/) override {
    return std::make_unique<CpuTexture>(shared_from_this(), data);
  }
  std::vector<std::uint32_t> download(const Image& image) override {
    return {image.pixels.get(), image.pixels.get() + image.size()};
  }

  std::vector<Results> sample(const Texture& texture, const Descriptor& descriptor,
                              std::span<const Arguments> calls) override {
    const TextureData& data = data_of(texture);
    std::vector<Results> results(calls.size());
    parallel_for(divide_up(std::ssize(calls), tile_width), [&](std::int64_t index) {
      const auto first = static_cast<std::size_t>(index * tile_width);
      const auto some =
          calls.subspan(first, std::min<std::size_t>(tile_width, calls.size() - first));
      if (data.kind == TextureKind::gather) {
        for (std::size_t i = 0; i < some.size(); ++i)
          results[first + i] = model_results(data, descriptor, some[i]);
        return;
      }
      for (int channel = 0; channel < data.channels; ++channel) {
        Run<std::uint32_t> run;
        TextureSampler(data, descriptor, {.kind = data.kind}, channel).sample(some, run.data());
        for (std::size_t i = 0; i < some.size(); ++i)
          results[first + i][static_cast<std::size_t>(channel)] = run[i];
      }
    });
    return results;
  }

  KernelRun slice(const Texture& texture, const SliceJob& job, const Image& values,
                  Progress& progress) override {
    const Stopwatch stopwatch;
    const TextureSampler sampler(data_of(texture), job.sampling);
    if (!job.covers_image()) std::fill_n(values.pixels.get(), values.size(), unwritten_pixel);
    // A small image may be a coarse one of a file that is slow to read, so it gets small tiles.
    const int tile_height = job.is_plain() ? std::clamp(job.height / 8, 4, 128) : 1;
    for_each_tile(job.covered_width(), job.covered_height(), tile_height, [&](const Tile& tile) {
      progress.check();
      if (job.is_plain()) return sampler.slice(job, tile, values.pixels.get());
      std::uint32_t* pixels = values.pixels.get() + std::int64_t{tile.top} * job.width;
      for (int column = tile.left; column < tile.right; ++column)
        pixels[column] = pixel_of(compound_pixel(job, column, tile.top, sampler));
    });
    return KernelRun(stopwatch.milliseconds());
  }

  KernelRun render(std::span<const Texture* const> textures, const RayJob& job, const Image& pixels,
                   const Image& depths, Progress& progress) override {
    const Stopwatch stopwatch;
    std::vector<FetchedLayer<TextureSampler>> layers;
    layers.reserve(job.layers.size());
    for (const RayLayer& layer : job.layers) {
      layers.push_back(
          {bind_ray_layer(layer), {data_of(*textures[layers.size()]), layer.look.sampling}});
    }
    cast_rays(job.rays, layers, pixels, depths, progress);
    return KernelRun(stopwatch.milliseconds());
  }

  KernelRun blend(const BlendJob& job, std::span<const LayerImages> layers,
                  const Image& colours) override {
    const Stopwatch stopwatch;
    const std::vector<BoundLayer> bound = bind_layers(job, layers);
    constexpr int rows = 16;
    parallel_for(divide_up(colours.height, rows), [&](std::int64_t band) {
      const int top = static_cast<int>(band) * rows;
      for (int row = top; row < std::min(top + rows, colours.height); ++row)
        blend_row(job.settings, bound, row, colours.pixels.get());
    });
    return KernelRun(stopwatch.milliseconds());
  }

  CopyResult copy(const Texture& texture, const CopyJob& job, Progress& progress) override {
    const KernelShape& shape = job.shape;
    const auto voxels = static_cast<std::size_t>(voxel_count(shape.extent));
    CopyResult result{.marks = std::vector<std::uint64_t>(voxels),
                      .writes = std::vector<std::uint32_t>(voxels)};
    const TextureSampler sampler(data_of(texture), job.sampling);
    const Int3 span = shape.launch.span();
    const std::int64_t threads = voxel_count(span);
    constexpr std::int64_t threads_a_task = 1 << 12;
    parallel_for(divide_up(threads, threads_a_task), [&](std::int64_t task) {
      const std::int64_t first = task * threads_a_task;
      progress.check();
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
    PendingWrites(const CopyJob& job, const TextureSampler& sampler, CopyResult& result)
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
      Run<Arguments> calls;
      for (std::size_t i = 0; i < count_; ++i)
        calls[i] = job_.sampling.call(job_.coordinate_of(waiting_[i]));
      Run<std::uint32_t> bits;
      if (count_ > 0) sampler_.sample(std::span(calls).first(count_), bits.data());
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
    const TextureSampler& sampler_;
    CopyResult& result_;
    Run<Int3> waiting_{};
    std::size_t count_ = 0;
    std::uint64_t dropped_ = 0;
  };
};

}  // namespace

std::shared_ptr<Backend> make_cpu_backend() { return std::make_shared<CpuBackend>(); }

}  // namespace voxscope
