#include "cuda/cuda_texture.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "cuda/interop.hpp"
#include "cuda/kernels.hpp"
#include "volume/stopwatch.hpp"

namespace voxscope::cuda {
namespace {

/// By their bits, since a border of NaN equals itself, and one of -0 is not one of 0.
bool same_descriptor(Descriptor a, Descriptor b) {
  return bits_of(std::exchange(a.border, 0)) == bits_of(std::exchange(b.border, 0)) && a == b;
}

struct AnnouncedSample {
  Descriptor descriptor;
  Float3 coordinate;
  std::optional<std::uint32_t> result;

  [[nodiscard]] bool is(const Descriptor& other, Float3 at) const {
    return same_descriptor(descriptor, other) && coordinate == at;
  }
};

class CudaTexture final : public Texture {
 public:
  CudaTexture(Array array, TexelType type, int threads_per_multiprocessor)
      : array_(std::move(array)),
        type_(type),
        threads_per_multiprocessor_(threads_per_multiprocessor) {}

  std::vector<std::uint32_t> sample(const Descriptor& descriptor,
                                    std::span<const Float3> coordinates) override {
    if (coordinates.empty()) return {};
    const std::scoped_lock lock(mutex_);
    if (coordinates.size() == 1 && announced_ && announced_->is(descriptor, coordinates[0]))
      return {answer(*announced_)};
    return fetch(descriptor, coordinates);
  }

  void announce(const Descriptor& descriptor, Float3 coordinate) override {
    const std::scoped_lock lock(mutex_);
    if (!announced_ || !announced_->is(descriptor, coordinate))
      announced_ = {.descriptor = descriptor, .coordinate = coordinate};
  }

  double slice(const SliceJob& job, const ImageTarget& target) override {
    const std::scoped_lock lock(mutex_);
    const BoundTexture texture = cached(job.sampling.descriptor);
    return draw(target, [&](Output output) {
      if (!job.covers_image())
        check(launch_clear(output, job.width, job.height, stream()), "clearing the image");
      timer_.start();
      check(launch_slice(texture, job, output, stream()), "launching the slice kernel");
    });
  }

  double render(const RayJob& job, const ImageTarget& target, Progress& /*progress*/) override {
    const std::scoped_lock lock(mutex_);
    const BoundTexture texture = cached(job.rays.sampling.descriptor);
    const RayTables tables = device_tables(job);
    return draw(target, [&](Output output) {
      timer_.start();
      check(launch_rays(texture, job.rays, tables, output, stream()), "launching the ray kernel");
    });
  }

  // These two share nothing with the calls above, so that the window can draw meanwhile.
  CopyResult copy(const CopyJob& job, Progress& /*progress*/) override {
    const TextureObject object = make_texture_object(array_.get(), job.sampling.descriptor);
    const auto voxels = static_cast<std::size_t>(voxel_count(job.shape.extent));
    Buffer marks;
    Buffer writes;
    Buffer dropped;
    const CopyCounters counters{.marks = marks.zeroed<std::uint64_t>(voxels),
                                .writes = writes.zeroed<std::uint32_t>(voxels),
                                .dropped = dropped.zeroed<std::uint64_t>(1)};
    check(launch_counted_copy(bound(object, job.sampling.descriptor), job, counters, stream()),
          "launching the copy kernel");
    CopyResult result{.marks = std::vector<std::uint64_t>(voxels),
                      .writes = std::vector<std::uint32_t>(voxels)};
    marks.download(std::span(result.marks));
    writes.download(std::span(result.writes));
    dropped.download(std::span(&result.dropped, 1));
    return result;
  }

  std::optional<KernelTiming> time_copy(const CopyJob& job) override {
    const TextureObject object = make_texture_object(array_.get(), job.sampling.descriptor);
    const BoundTexture texture = bound(object, job.sampling.descriptor);
    Buffer buffer;
    auto* values = buffer.room_for<float>(static_cast<std::size_t>(voxel_count(job.shape.extent)));
    const KernelTimer timer;
    std::vector<double> times;
    for (const Stopwatch spent;
         times.size() < 2 || (times.size() < 7 && spent.milliseconds() < 20);) {
      timer.start();
      check(launch_plain_copy(texture, job, values, stream()), "launching the copy kernel");
      timer.stop();
      times.push_back(timer.milliseconds());
    }
    times.erase(times.begin());  // The first run loads the kernel and fills the caches.

    const std::int64_t threads = voxel_count(job.shape.launch.block);
    int blocks = 0;
    check(plain_copy_occupancy(texture.result_type, static_cast<int>(threads), &blocks),
          "asking for the occupancy");
    const std::int64_t resident = blocks * divide_up(threads, warp_size) * warp_size;
    return KernelTiming{.milliseconds = percentile(times),
                        .occupancy = static_cast<double>(resident) / threads_per_multiprocessor_};
  }

 private:
  [[nodiscard]] BoundTexture bound(const TextureObject& object,
                                   const Descriptor& descriptor) const {
    return {.object = object.get(), .result_type = result_type(type_, descriptor.read_mode)};
  }

  BoundTexture cached(const Descriptor& descriptor) {
    constexpr std::size_t most_kept = 16;  // The gallery alone uses eight.
    auto found = std::ranges::find_if(
        objects_, [&](const auto& entry) { return same_descriptor(entry.first, descriptor); });
    if (found == objects_.end()) {
      found = objects_.emplace(objects_.end(), descriptor,
                               make_texture_object(array_.get(), descriptor));
      if (objects_.size() > most_kept) objects_.pop_front();
    }
    return bound(found->second, descriptor);
  }

  std::vector<std::uint32_t> fetch(const Descriptor& descriptor,
                                   std::span<const Float3> coordinates) {
    std::vector<std::uint32_t> results(coordinates.size());
    check(launch_sample(cached(descriptor), coordinates_.copy_of(coordinates), results.size(),
                        pixels_.room_for<std::uint32_t>(results.size()), stream()),
          "launching the sample kernel");
    pixels_.download(std::span(results));
    return results;
  }

  std::uint32_t answer(AnnouncedSample& sample) {
    if (!sample.result) sample.result = fetch(sample.descriptor, {&sample.coordinate, 1})[0];
    return *sample.result;
  }

  RayTables device_tables(const RayJob& job) {
    if (job.transfer && job.transfer != uploaded_.transfer) {
      transfer_.copy_of<Rgba>(*job.transfer);
      uploaded_.transfer = job.transfer;
    }
    if (job.skip && job.skip != uploaded_.skip) {
      distance_.copy_of<std::uint8_t>(job.skip->distance);
      highest_.copy_of<float>(job.skip->highest);
      uploaded_.skip = job.skip;
    }
    RayTables tables = tables_of(job);
    tables.transfer = transfer_.room_for<Rgba>(0);
    tables.distance = job.skip ? distance_.room_for<std::uint8_t>(0) : nullptr;
    tables.highest = highest_.room_for<float>(0);
    return tables;
  }

  /// `launch` starts the timer and queues the kernel.
  template <class Launch>
  double draw(const ImageTarget& target, const Launch& launch) {
    std::optional<GlImage::Mapping> mapping;
    if (target.shared != nullptr) {
      launch(Output{.surface = mapping.emplace(dynamic_cast<GlImage&>(*target.shared)).surface()});
    } else {
      launch(Output{.pixels = pixels_.room_for<std::uint32_t>(target.host.size())});
    }
    timer_.stop();
    if (!mapping) pixels_.download(target.host);
    const double milliseconds = timer_.milliseconds();
    if (announced_) answer(*announced_);
    return milliseconds;
  }

  Array array_;
  TexelType type_;
  int threads_per_multiprocessor_;

  std::mutex mutex_;
  std::list<std::pair<Descriptor, TextureObject>> objects_;
  std::optional<AnnouncedSample> announced_;
  KernelTimer timer_;
  Buffer coordinates_;
  Buffer pixels_;
  RayJob uploaded_;
  Buffer transfer_;
  Buffer distance_;
  Buffer highest_;
};

}  // namespace

std::unique_ptr<Texture> make_texture(Array array, TexelType type, int threads_per_multiprocessor) {
  return std::make_unique<CudaTexture>(std::move(array), type, threads_per_multiprocessor);
}

}  // namespace voxscope::cuda
