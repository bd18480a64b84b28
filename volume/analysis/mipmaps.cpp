#include "volume/analysis/mipmaps.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "volume/axes.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/open.hpp"

namespace voxscope {
namespace {

Int3 halved(Int3 dims, unsigned axes) {
  for (unsigned axis = 0; axis < axes; ++axis)
    dims[axis] = std::max<std::int64_t>(dims[axis] / 2, 1);
  return dims;
}

/// Writes one packed row of the smaller level. The last voxel of an odd axis covers three.
void average_row(const VoxelView& from, const Int3& dims, std::int64_t y, std::int64_t z,
                 std::byte* out) {
  const auto start = [&](std::size_t axis, std::int64_t index) {
    return index == dims[axis] ? from.dims()[axis]
                               : index * (from.dims()[axis] > dims[axis] ? 2 : 1);
  };
  std::vector<double> row(static_cast<std::size_t>(from.dims()[0]));
  std::vector<double> sums(row.size());
  std::int64_t rows = 0;
  for (std::int64_t k = start(2, z); k < start(2, z + 1); ++k) {
    for (std::int64_t j = start(1, y); j < start(1, y + 1); ++j, ++rows) {
      from.read_real({0, j, k}, row);
      std::ranges::transform(sums, row, sums.begin(), std::plus());
    }
  }
  const DType dtype = from.layout.dtype;
  for (std::int64_t x = 0; x < dims[0]; ++x) {
    const std::int64_t end = start(0, x + 1);
    const double mean = std::accumulate(sums.begin() + 2 * x, sums.begin() + end, 0.0) /
                        static_cast<double>(rows * (end - 2 * x));
    store(out + x * size_of(dtype), dtype, kind_of(dtype) == 'f' ? mean : std::round(mean));
  }
}

Volume next_level(const Volume& volume, const Int3& dims, Progress& progress) {
  const Layout& larger = volume.layout;
  const Layout layout = planar_layout(dims, larger.dtype, larger.frames, larger.components);
  const auto storage = allocate(span_bytes(layout));
  const Volume level{.storage = storage, .layout = layout, .scale = volume.scale};
  for (std::int64_t i = 0; i < layout.frames * layout.components; ++i) {
    VoxelView from = volume.view(i % layout.frames, i / layout.frames);
    from.scale = {};
    const VoxelView to = level.view(i % layout.frames, i / layout.frames);
    parallel_for(dims[1] * dims[2], [&](std::int64_t row) {
      progress.check();
      const Int3 first{0, row % dims[1], row / dims[1]};
      average_row(from, dims, first[1], first[2], storage->data() + to.byte_offset(first));
    });
  }
  return level;
}

}  // namespace

std::vector<Volume> build_mipmaps(const Volume& volume, unsigned axes, Progress& progress) {
  const Layout& layout = volume.layout;
  if (checked_product({voxel_count(layout.dims), layout.frames, layout.components}) >
      max_mipmapped_values)
    refuse("mipmaps are built for up to {} values", max_mipmapped_values);
  std::vector<Volume> levels;
  for (Int3 dims = layout.dims; dims != halved(dims, axes);) {
    dims = halved(dims, axes);
    levels.push_back(next_level(levels.empty() ? volume : levels.back(), dims, progress));
  }
  return levels;
}

std::vector<Volume> read_mipmaps(const Volume& volume, unsigned axes,
                                 std::span<const std::string> paths, Progress& progress) {
  std::vector<Volume> levels;
  Layout wanted = volume.layout;
  for (const std::string& path : paths) {
    if (wanted.dims == halved(wanted.dims, axes))
      refuse_file(path, "it is one level too many, since the one before is a single texel");
    wanted.dims = halved(wanted.dims, axes);
    Source source{.path = path};
    const Volume stored = read_stored(source, progress);
    if (stored.axes.size() == volume.axes.size()) source.axes = roles_of(volume.axes);
    const Volume& level =
        levels.emplace_back(snapshot(read_whole(arrange(stored, source, progress), progress)));
    if (describe(level.layout) != describe(wanted)) {
      refuse_file(path, "level {} must be {}, and this is {}", levels.size(), describe(wanted),
                  describe(level.layout));
    }
    if (level.scale != volume.scale)
      refuse_file(path, "its values are scaled unlike those of level 0");
  }
  return levels;
}

}  // namespace voxscope
