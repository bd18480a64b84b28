#include "cuda/upload.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "cuda/device_voxels.hpp"

namespace voxscope::cuda {
namespace {

constexpr std::int64_t piece_bytes = 4 << 20;
constexpr std::int64_t most_threads = 12;

}  // namespace

/// Cuts a level into boxes that fit a staging buffer. They have whole rows if those fit.
class Pieces {
 public:
  Pieces(std::span<const VoxelView> channels, int channel_count,
         const cudaMemcpy3DParms& destination)
      : channels_(channels),
        dims_(channels[0].dims()),
        value_bytes_(size_of(texel_type(channels[0]))),
        texel_bytes_(value_bytes_ * channel_count),
        destination_(destination) {
    std::int64_t room = piece_bytes / texel_bytes_;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      box_[axis] = std::min(dims_[axis], room);
      room /= box_[axis];
      counts_[axis] = divide_up(dims_[axis], box_[axis]);
    }
  }

  [[nodiscard]] std::int64_t count() const { return voxel_count(counts_); }

  void send(std::int64_t piece, std::byte* staging) const {
    Int3 first = voxel_at(counts_, piece);
    Int3 size{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      first[axis] *= box_[axis];
      size[axis] = std::min(box_[axis], dims_[axis] - first[axis]);
    }
    const auto [width, rows, slices] = size;
    const VoxelView& view = channels_[0];
    const std::int64_t begin = view.byte_offset(first);
    const std::int64_t end =
        view.byte_offset({first[0] + width - 1, first[1] + rows - 1, first[2] + slices - 1});
    if (end - begin < 8 * piece_bytes) view.storage->prefetch(begin, end);
    for (std::int64_t row = 0; row < rows * slices; ++row)
      pack_row({first[0], first[1] + row % rows, first[2] + row / rows}, width,
               staging + row * width * texel_bytes_);

    const auto whole = [](std::int64_t n) { return static_cast<std::size_t>(n); };
    // x counts in texels where an array takes part, and else in bytes.
    const std::int64_t unit = destination_.dstArray != nullptr ? 1 : texel_bytes_;
    cudaMemcpy3DParms copy = destination_;
    copy.srcPtr = {staging, whole(width * texel_bytes_), whole(width * unit), whole(rows)};
    copy.dstPos = {whole(first[0] * unit), whole(first[1]), whole(first[2])};
    copy.extent = {whole(width * unit), whole(rows), whole(slices)};
    copy.kind = cudaMemcpyHostToDevice;
    check(cudaMemcpy3DAsync(&copy, stream()), "uploading the volume");
    synchronize("uploading the volume");
  }

 private:
  void pack_row(const Int3& first, std::int64_t width, std::byte* out) const {
    if (texel_bytes_ == value_bytes_) return pack_texels(channels_[0], first, width, out);
    std::fill_n(out, width * texel_bytes_, std::byte{0});
    std::vector<std::byte> values(static_cast<std::size_t>(width * value_bytes_));
    for (const VoxelView& channel : channels_) {
      pack_texels(channel, first, width, values.data());
      for (std::int64_t x = 0; x < width; ++x)
        std::copy_n(values.data() + x * value_bytes_, value_bytes_, out + x * texel_bytes_);
      out += value_bytes_;
    }
  }

  std::span<const VoxelView> channels_;
  Int3 dims_;
  std::int64_t value_bytes_;
  std::int64_t texel_bytes_;
  cudaMemcpy3DParms destination_;
  Int3 box_{};
  Int3 counts_{};
};

void Uploader::upload(const TextureData& data, const TextureMemory& memory, Progress& progress) {
  for (int level = 0; const std::vector<VoxelView>& channels : data.levels) {
    const cudaMemcpy3DParms destination = memory.copy_into(level++, channels[0].dims());
    if (!copy_within_gpu(channels, data.channels, destination))
      send({channels, data.channels, destination}, progress);
  }
}

void Uploader::send(const Pieces& pieces, Progress& progress) {
  const std::int64_t threads = std::min({most_threads, pieces.count(), std::int64_t{core_count()}});
  const std::scoped_lock lock(mutex_);
  staging_.resize(std::max(staging_.size(), static_cast<std::size_t>(threads)));
  std::atomic<std::int64_t> next = 0;
  parallel_for(threads, [&](std::int64_t thread) {
    PinnedMemory& staging = staging_[static_cast<std::size_t>(thread)];
    if (!staging) staging = allocate_pinned(piece_bytes);
    for (std::int64_t piece = next++; piece < pieces.count(); piece = next++) {
      progress.report(piece, pieces.count());
      pieces.send(piece, static_cast<std::byte*>(staging.get()));
    }
  });
}

}  // namespace voxscope::cuda
