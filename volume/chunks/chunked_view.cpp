#include "volume/chunks/chunked_view.hpp"

#include <algorithm>

namespace voxscope {

ChunkedView::ChunkedView(std::shared_ptr<ChunkedArray> source, const Axes& axes,
                         const PerAxis& first, std::int64_t byte)
    : array(std::move(source)), axes_(axes), first_(first), byte_(byte) {
  const ChunkGrid& grid = array->grid();
  const PerAxis steps = packed_strides(grid.counts(), 1);
  for (std::size_t i = 0; i < first.size(); ++i)
    first_number_ += first[i] / grid.chunk[i] * steps[i];
  for (std::size_t i = 0; i < 3; ++i) {
    if (!axes[i]) continue;
    dims[i] = grid.lengths[*axes[i]];
    chunk[i] = grid.chunk[*axes[i]];
    number_step_[i] = steps[*axes[i]];
  }
}

std::vector<ChunkedView> ChunkedView::levels_of(const VoxelView& view) {
  const std::shared_ptr<ChunkedArray> array = chunks_of(*view.storage);
  const ChunkGrid& grid = array->grid();
  const PerAxis strides = packed_strides(grid.lengths, grid.value_size);
  Axes axes;
  PerAxis first(strides.size());
  std::int64_t rest = view.layout.offset;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    first[axis] = rest / strides[axis];
    rest %= strides[axis];
    for (std::size_t i = 0; i < 3; ++i) {
      if (view.dims()[i] > 1 && grid.lengths[axis] > 1 && view.layout.stride[i] == strides[axis])
        axes[i] = axis;
    }
  }
  std::vector<ChunkedView> levels{{array, axes, first, rest}};
  if (levels[0].dims != view.dims()) throw std::logic_error("a view cuts across an array's axes");
  for (int number = 1; const auto& [smaller, scale, offset] : array->coarser) {
    // The user may have made frames of an axis that the pyramid shrinks.
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      if (std::ranges::count(axes, axis) == 0 &&
          smaller->grid().lengths[axis] != grid.lengths[axis])
        return levels;
    }
    ChunkedView& level = levels.emplace_back(ChunkedView(smaller, axes, first, rest));
    level.level = number++;
    for (std::size_t i = 0; i < 3; ++i) {
      if (axes[i])
        std::tie(level.scale[i], level.offset[i]) = std::pair(scale[*axes[i]], offset[*axes[i]]);
    }
  }
  return levels;
}

Int3 ChunkedView::cells() const {
  return {divide_up(dims[0], chunk[0]), divide_up(dims[1], chunk[1]), divide_up(dims[2], chunk[2])};
}

std::int64_t ChunkedView::number_of(const Int3& cell) const {
  return first_number_ + cell[0] * number_step_[0] + cell[1] * number_step_[1] +
         cell[2] * number_step_[2];
}

std::optional<Int3> ChunkedView::cell_of(std::int64_t number) const {
  Int3 cell = cells();
  for (std::size_t i = 0; i < 3; ++i) cell[i] = axes_[i] ? number / number_step_[i] % cell[i] : 0;
  return number_of(cell) == number ? std::optional(cell) : std::nullopt;
}

ChunkedView::Values ChunkedView::values_in(const Chunk& read) const {
  Values values{.first = read.first.get() + byte_, .stride = {}};
  for (std::size_t axis = 0; axis < first_.size(); ++axis)
    values.first += first_[axis] % array->grid().chunk[axis] * read.strides[axis];
  for (std::size_t i = 0; i < 3; ++i) values.stride[i] = axes_[i] ? read.strides[*axes_[i]] : 0;
  return values;
}

}  // namespace voxscope
