#include "volume/chunks/samples.hpp"

#include <algorithm>
#include <cmath>

#include "volume/chunks/gathering.hpp"

namespace voxscope {
namespace {

using Wanted = std::vector<std::pair<VoxelView, RegionPlan>>;

/// A box around a voxel that is at most `longest`, and reaches into at most `cells` chunks.
RegionPlan around(const ChunkedView& level, const Int3& voxel, const Int3& longest,
                  const Int3& cells) {
  RegionPlan plan{.level = level};
  for (std::size_t i = 0; i < 3; ++i) {
    const std::int64_t chunk = level.chunk[i];
    const std::int64_t low = std::max<std::int64_t>(voxel[i] / chunk - cells[i] / 2, 0) * chunk;
    const std::int64_t high = std::min(low + cells[i] * chunk, level.dims[i]);
    plan.dims[i] = std::min(longest[i], high - low);
    plan.first[i] = std::clamp(voxel[i] - plan.dims[i] / 2, low, high - plan.dims[i]);
  }
  return plan;
}

/// Chunks along each side, so that a sample takes at most about this many bytes to decode.
std::int64_t cells_within(const ChunkedView& level, std::int64_t bytes, std::int64_t most,
                          int sides) {
  const std::int64_t chunks = bytes / level.array->grid().chunk_bytes();
  const double side = std::pow(static_cast<double>(chunks) + 0.5, 1.0 / sides);
  return std::clamp(static_cast<std::int64_t>(side), std::int64_t{1}, most);
}

/// Those that can be read.
std::vector<VoxelView> read_each(const Wanted& wanted, Urgency urgency, const Progress& progress) {
  try {
    return read_regions(wanted, urgency, progress);
  } catch (const InputError&) {
    // The array keeps the cause, for a notice.
    return {};
  }
}

}  // namespace

Volume middle_of(const Volume& volume, std::int64_t first_component, const Progress& progress) {
  const std::int64_t end =
      std::min(volume.layout.components, first_component + most_sampled_components);
  Wanted wanted;
  for (std::int64_t i = first_component; i < end; ++i) {
    const VoxelView view = volume.view(0, i);
    const ChunkedView level = ChunkedView::levels_of(view).back();
    const std::int64_t cells = cells_within(level, 32 << 20, 4, 2);
    wanted.emplace_back(view,
                        around(level, {level.dims[0] / 2, level.dims[1] / 2, level.dims[2] / 2},
                               {512, 512, 4}, {cells, cells, 1}));
  }
  Volume middle = volume;
  middle.layout = planar_layout(wanted[0].second.dims, volume.layout.dtype, 1, std::ssize(wanted));
  middle.layout.byte_order = volume.layout.byte_order;
  const auto storage = allocate(span_bytes(middle.layout));
  for (std::byte* next = storage->data();
       const VoxelView& part : read_each(wanted, Urgency::view, progress))
    next = std::ranges::copy(part.storage->bytes(), next).out;
  middle.storage = storage;
  return middle;
}

Statistics survey(const VoxelView& view, const Int3& voxel, const Progress& progress) {
  constexpr Int3 longest{128, 128, 32};
  const std::vector<ChunkedView> levels = ChunkedView::levels_of(view);
  const ChunkedView& coarsest = levels.back();
  const std::int64_t count = cells_within(coarsest, 128 << 20, 3, 3);
  Wanted wanted{{view, around(levels[0], voxel, longest, {1, 1, 1})}};
  for (std::int64_t k = 0; k < count * count * count; ++k) {
    Int3 place = voxel_at({count, count, count}, k);
    for (std::size_t i = 0; i < 3; ++i)
      place[i] = (2 * place[i] + 1) * coarsest.dims[i] / (2 * count);
    const std::pair part(view, around(coarsest, place, longest, {1, 1, 1}));
    if (std::ranges::count(wanted, part) == 0) wanted.push_back(part);
  }
  return Statistics::of_parts(read_each(wanted, Urgency::background, progress));
}

}  // namespace voxscope
