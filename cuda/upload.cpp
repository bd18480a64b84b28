#include "cuda/upload.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace voxscope::cuda {
namespace {

constexpr std::int64_t piece_bytes = 4 << 20;
constexpr std::int64_t most_threads = 12;

/// Cuts a volume into boxes of whole rows that fit a staging buffer.
class Pieces {
 public:
  explicit Pieces(const VoxelView& view)
      : view_(view),
        row_bytes_(view.dims()[0] * size_of(texel_type(view))),
        rows_(std::min(view.dims()[1], piece_bytes / row_bytes_)),
        slices_(piece_bytes / (rows_ * row_bytes_)),
        per_layer_(divide_up(view.dims()[1], rows_)) {}

  [[nodiscard]] std::int64_t count() const {
    return per_layer_ * divide_up(view_.dims()[2], slices_);
  }

  void send(std::int64_t piece, std::byte* staging, cudaArray_t array) const {
    const auto [width, height, depth] = view_.dims();
    const std::int64_t top = piece % per_layer_ * rows_;
    const std::int64_t front = piece / per_layer_ * slices_;
    const std::int64_t rows = std::min(rows_, height - top);
    const std::int64_t slices = std::min(slices_, depth - front);
    const std::int64_t begin = view_.byte_offset({0, top, front});
    const std::int64_t end = view_.byte_offset({width - 1, top + rows - 1, front + slices - 1});
    if (end - begin < 8 * piece_bytes) view_.storage->prefetch(begin, end);
    for (std::int64_t row = 0; row < rows * slices; ++row) {
      pack_texels(view_, {0, top + row % rows, front + row / rows}, width,
                  staging + row * row_bytes_);
    }
    const auto size = [](std::int64_t n) { return static_cast<std::size_t>(n); };
    cudaMemcpy3DParms copy{};
    copy.srcPtr = {staging, size(row_bytes_), size(width), size(rows)};
    copy.dstArray = array;
    copy.dstPos = {0, size(top), size(front)};
    copy.extent = {size(width), size(rows), size(slices)};
    copy.kind = cudaMemcpyHostToDevice;
    check(cudaMemcpy3DAsync(&copy, stream()), "uploading the volume");
    synchronize("uploading the volume");
  }

 private:
  const VoxelView& view_;
  std::int64_t row_bytes_;
  std::int64_t rows_;
  std::int64_t slices_;
  std::int64_t per_layer_;
};

}  // namespace

void Uploader::upload(const VoxelView& view, cudaArray_t array, Progress& progress) {
  const Pieces pieces(view);
  const std::int64_t threads = std::min({most_threads, pieces.count(), std::int64_t{core_count()}});
  const std::scoped_lock lock(mutex_);
  staging_.resize(std::max(staging_.size(), static_cast<std::size_t>(threads)));
  std::atomic<std::int64_t> next = 0;
  parallel_for(threads, [&](std::int64_t thread) {
    PinnedMemory& staging = staging_[static_cast<std::size_t>(thread)];
    if (!staging) {
      void* memory = nullptr;
      check(cudaMallocHost(&memory, piece_bytes), "pinning memory for the upload");
      staging.reset(memory);
    }
    for (std::int64_t piece = next++; piece < pieces.count(); piece = next++) {
      progress.report(piece, pieces.count());
      pieces.send(piece, static_cast<std::byte*>(staging.get()), array);
    }
  });
}

}  // namespace voxscope::cuda
