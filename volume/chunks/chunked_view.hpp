#pragma once

#include "volume/chunks/chunked_array.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// One frame and component of an array in chunks, as three axes. A cell is a chunk's place in the
/// grid that they make.
class ChunkedView {
 public:
  /// Of a view whose storage is in chunks: its own first, then each coarser level that fits it.
  static std::vector<ChunkedView> levels_of(const VoxelView& view);

  struct Values {
    const std::byte* first;
    Int3 stride;
  };

  [[nodiscard]] Int3 cells() const;
  [[nodiscard]] std::int64_t number_of(const Int3& cell) const;
  /// Empty for a chunk that holds other frames or components alone.
  [[nodiscard]] std::optional<Int3> cell_of(std::int64_t number) const;
  /// Those that it has of this view.
  [[nodiscard]] Values values_in(const Chunk& chunk) const;

  std::shared_ptr<ChunkedArray> array;
  int level = 0;  ///< Counted from the view's own.
  Int3 dims{1, 1, 1};
  Int3 chunk{1, 1, 1};
  Double3 scale{1, 1, 1};  ///< Its position p lies at p × scale + offset in the view's own level.
  Double3 offset{};

  bool operator==(const ChunkedView&) const = default;

 private:
  using Axes = std::array<std::optional<std::size_t>, 3>;

  ChunkedView(std::shared_ptr<ChunkedArray> source, const Axes& axes, const PerAxis& first,
              std::int64_t byte);

  Axes axes_;
  PerAxis first_;      ///< Where in the array its first voxel lies,
  std::int64_t byte_;  ///< and where in that value: a complex number has two parts.
  std::int64_t first_number_ = 0;
  Int3 number_step_{};
};

}  // namespace voxscope
