#include "cuda/device_voxels.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "cuda/voxel_kernels.hpp"
#include "volume/analysis/remote_voxels.hpp"
#include "voxscope/show/driver.hpp"

namespace voxscope::cuda {
namespace {

std::size_t whole(std::int64_t count) { return static_cast<std::size_t>(count); }

bool suits_kernels(const Layout& layout) {
  const auto [x, y, z] = layout.stride;
  return layout.byte_order == ByteOrder::little && layout.dtype != DType::float128 &&
         (layout.offset | x | y | z) % size_of(layout.dtype) == 0;
}

/// The same voxels with the axes in the order of memory, which is the quickest to read.
Layout in_memory_order(Layout layout) {
  for (const std::size_t i : {0U, 1U, 0U}) {
    const bool is_slower =
        layout.dims[i] == 1 || (layout.dims[i + 1] > 1 && layout.stride[i] > layout.stride[i + 1]);
    if (!is_slower) continue;
    std::swap(layout.dims[i], layout.dims[i + 1]);
    std::swap(layout.stride[i], layout.stride[i + 1]);
  }
  return layout;
}

void download_directly(const void* device, std::span<std::byte> out) {
  check(cudaMemcpyAsync(out.data(), device, out.size(), cudaMemcpyDeviceToHost, stream()),
        "copying from the GPU");
  synchronize("copying from the GPU");
}

/// While the driver copies into memory that is not pinned, no other thread can call it, and so no
/// picture is drawn. Much is therefore taken through a pinned buffer.
void download(const void* device, std::span<std::byte> out) {
  constexpr std::size_t piece_bytes = 2 << 20;
  if (out.size() < piece_bytes / 4) return download_directly(device, out);
  static std::mutex mutex;
  static PinnedMemory staging;
  const std::scoped_lock lock(mutex);
  if (!staging) staging = allocate_pinned(piece_bytes);
  for (std::size_t done = 0; done < out.size(); done += piece_bytes) {
    const std::span piece(static_cast<std::byte*>(staging.get()),
                          std::min(piece_bytes, out.size() - done));
    download_directly(static_cast<const std::byte*>(device) + done, piece);
    std::ranges::copy(piece, out.subspan(done).begin());
  }
}

class HeldVoxels final : public RemoteVoxels {
 public:
  HeldVoxels(std::shared_ptr<Backend> backend, DeviceMemory memory)
      : backend_(std::move(backend)), memory_(std::move(memory)) {}

  [[nodiscard]] const std::byte* bytes() const { return static_cast<std::byte*>(memory_.get()); }

  [[nodiscard]] bool read(std::int64_t offset, std::span<std::byte> out) const override try {
    download(bytes() + offset, out);
    return true;
  } catch (const BackendError&) {
    return false;
  }

  [[nodiscard]] std::optional<Summary> summarize(const Layout& layout) const override try {
    if (!suits_kernels(layout)) return std::nullopt;
    const auto parts = backend_->room_for<Tally>(tally_count);
    check(launch_tally({bytes(), in_memory_order(layout)}, parts.get(), stream()),
          "launching the tally kernel");
    Tally all;
    for (const Tally& part : copy_from_device<Tally>(parts.get(), tally_count))
      all = all.merged(part);
    // The host's sum has a wider range.
    if (!std::isfinite(all.sum)) return std::nullopt;
    const std::int64_t finite = voxel_count(layout.dims) - all.nan_count - all.inf_count;
    if (finite == 0) return Summary{.nan_count = all.nan_count, .inf_count = all.inf_count};
    return Summary{all.min, all.max, all.sum / static_cast<double>(finite), all.nan_count,
                   all.inf_count};
  } catch (const BackendError&) {
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::vector<double>> values_at(
      const Layout& layout, std::span<const std::int64_t> byte_offsets) const override try {
    if (!suits_kernels(layout)) return std::nullopt;
    const std::size_t count = byte_offsets.size();
    const auto offsets = backend_->room_for<std::int64_t>(count);
    const auto values = backend_->room_for<double>(count);
    copy_to_device(offsets.get(), std::as_bytes(byte_offsets));
    check(launch_gather({bytes(), layout}, offsets.get(), count, values.get(), stream()),
          "launching the gather kernel");
    return copy_from_device<double>(values.get(), count);
  } catch (const BackendError&) {
    return std::nullopt;
  }

 private:
  std::shared_ptr<Backend> backend_;
  DeviceMemory memory_;
};

class MappedMemory final : public ImportedMemory {
 public:
  MappedMemory(std::shared_ptr<Backend> backend, int file, std::int64_t size)
      : backend_(std::move(backend)), memory_(0, file, size) {}

  [[nodiscard]] std::shared_ptr<const Storage> copy_on_gpu(std::int64_t bytes,
                                                           bool is_bfloat16) const override {
    const std::int64_t size = is_bfloat16 ? 2 * bytes : bytes;
    DeviceMemory copy;
    try {
      copy = allocate(whole(size));
    } catch (const BackendError& error) {
      if (error.is_sticky) throw;
      return nullptr;
    }
    constexpr std::string_view attempt = "copying the program's array";
    check(is_bfloat16 ? launch_widen_bfloat16(static_cast<const std::uint16_t*>(start()), bytes / 2,
                                              static_cast<std::uint32_t*>(copy.get()), stream())
                      : cudaMemcpyAsync(copy.get(), start(), whole(bytes), cudaMemcpyDeviceToDevice,
                                        stream()),
          attempt);
    synchronize(attempt);
    return std::make_shared<Mirror>(std::make_unique<HeldVoxels>(backend_, std::move(copy)), size);
  }

  void download(std::span<std::byte> out) const override { cuda::download(start(), out); }

 private:
  [[nodiscard]] const void* start() const { return std::bit_cast<const void*>(memory_.address()); }

  std::shared_ptr<Backend> backend_;
  live::SharedGpuMemory memory_;
};

}  // namespace

std::unique_ptr<ImportedMemory> import_memory(std::shared_ptr<Backend> backend, int file,
                                              std::int64_t size) try {
  check(cudaSetDevice(0), "starting CUDA on a thread");
  return std::make_unique<MappedMemory>(std::move(backend), file, size);
} catch (const live::DriverError& error) {
  throw BackendError(error.what(), false);
}

bool copy_within_gpu(std::span<const VoxelView> channels, int channel_count,
                     cudaMemcpy3DParms destination) {
  const auto* held = dynamic_cast<const HeldVoxels*>(remote_of(*channels[0].storage));
  if (held == nullptr || !std::ranges::all_of(channels, suits_kernels, &VoxelView::layout))
    return false;
  const Layout& layout = channels[0].layout;
  const auto [width, height, depth] = layout.dims;
  const std::int64_t value_bytes = size_of(texel_type(layout.dtype));
  const std::int64_t texel_bytes = value_bytes * channel_count;
  const auto is_packed = [&](std::size_t axis, std::int64_t stride) {
    return layout.dims[axis] == 1 || layout.stride[axis] == stride;
  };
  const bool is_as_texels = channel_count == 1 && !is_too_wide(layout.dtype) &&
                            is_packed(0, texel_bytes) && is_packed(1, width * texel_bytes) &&
                            is_packed(2, height * width * texel_bytes);
  DeviceMemory packed;
  if (!is_as_texels) {
    const std::size_t size = whole(voxel_count(layout.dims) * texel_bytes);
    packed = allocate(size);
    if (std::ssize(channels) < channel_count) fill(packed.get(), 0, size);
    auto* next = static_cast<std::byte*>(packed.get());
    for (const VoxelView& channel : channels) {
      check(launch_pack({held->bytes(), channel.layout}, channel.texel_exponent, channel_count,
                        std::exchange(next, next + value_bytes), stream()),
            "launching the pack kernel");
    }
  }
  // x counts in texels where an array takes part, and else in bytes.
  const std::int64_t unit = destination.dstArray != nullptr ? 1 : texel_bytes;
  destination.srcPtr = {
      packed ? packed.get() : const_cast<std::byte*>(held->bytes() + layout.offset),
      whole(width * texel_bytes), whole(width * unit), whole(height)};
  destination.extent = {whole(width * unit), whole(height), whole(depth)};
  destination.kind = cudaMemcpyDeviceToDevice;
  check(cudaMemcpy3DAsync(&destination, stream()), "filling the texture");
  synchronize("filling the texture");
  return true;
}

}  // namespace voxscope::cuda
