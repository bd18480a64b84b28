#include "volume/chunks/region.hpp"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

/// `source_of` rises with its index.
std::vector<Run> runs_of(std::int64_t begin, std::int64_t end, std::int64_t chunk,
                         const auto& source_of) {
  std::vector<Run> runs;
  for (std::int64_t index = begin; index < end; ++index) {
    const std::int64_t cell = source_of(index) / chunk;
    if (runs.empty() || runs.back().cell != cell) runs.push_back({cell, index, index});
    ++runs.back().end;
  }
  return runs;
}

bool crosses(const Block& block, const Band& band) {
  double middle = -band.distance;
  double reach = band.reach;
  for (std::size_t i = 0; i < 3; ++i) {
    middle += band.normal[i] * static_cast<double>(block[i].begin + block[i].end) / 2;
    reach += std::abs(band.normal[i]) * static_cast<double>(block[i].end - block[i].begin) / 2;
  }
  return std::abs(middle) <= reach;
}

template <std::size_t Size>
void pick_values(const std::byte* from, std::span<const std::int64_t> offsets, std::byte* to) {
  for (const std::int64_t offset : offsets) to = std::copy_n(from + offset, Size, to);
}

void pick_row(const std::byte* from, std::span<const std::int64_t> offsets, std::int64_t size,
              std::byte* to) {
  switch (size) {
    case 1: return pick_values<1>(from, offsets, to);
    case 2: return pick_values<2>(from, offsets, to);
    case 4: return pick_values<4>(from, offsets, to);
    case 8: return pick_values<8>(from, offsets, to);
    default: return pick_values<16>(from, offsets, to);
  }
}

}  // namespace

std::int64_t RegionPlan::source_of(std::size_t axis, std::int64_t index) const {
  return std::min((first[axis] + index) * step[axis] + step[axis] / 2, level.dims[axis] - 1);
}

Double3 RegionPlan::scale() const {
  Double3 scale = level.scale;
  for (std::size_t i = 0; i < 3; ++i) scale[i] *= static_cast<double>(step[i]);
  return scale;
}

Double3 RegionPlan::offset() const {
  Double3 offset = level.offset;
  for (std::size_t i = 0; i < 3; ++i) offset[i] += static_cast<double>(first[i]) * scale()[i];
  return offset;
}

std::vector<Block> blocks_of(const RegionPlan& plan, std::int64_t most) {
  std::array<std::vector<Run>, 3> runs;
  for (std::size_t i = 0; i < 3; ++i) {
    runs[i] = runs_of(0, plan.dims[i], plan.level.chunk[i],
                      [&](std::int64_t index) { return plan.source_of(i, index); });
  }
  // A band holds at least about one in this many.
  constexpr std::int64_t sparsest = 64;
  const Int3 counts{std::ssize(runs[0]), std::ssize(runs[1]), std::ssize(runs[2])};
  if (voxel_count(counts) / (plan.band ? sparsest : 1) > most) return {};
  std::vector<Block> blocks;
  for (const Run& z : runs[2]) {
    for (const Run& y : runs[1]) {
      for (const Run& x : runs[0]) {
        if (!plan.band || crosses({x, y, z}, *plan.band)) blocks.push_back({x, y, z});
      }
    }
  }
  if (std::ssize(blocks) > most) return {};
  if (blocks.empty()) blocks.push_back({runs[0][0], runs[1][0], runs[2][0]});
  std::ranges::stable_sort(blocks, {}, [&](const Block& block) {
    std::int64_t square = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const std::int64_t twice_off_centre = block[i].begin + block[i].end - plan.dims[i];
      square += twice_off_centre * twice_off_centre;
    }
    return square;
  });
  return blocks;
}

Picks::Picks(const RegionPlan& plan, ChunkedView level) : level_(std::move(level)) {
  for (std::size_t i = 0; i < 3; ++i) {
    const auto last = static_cast<double>(level_.dims[i] - 1);
    for (std::int64_t index = 0; index < plan.dims[i]; ++index) {
      const double in_volume =
          (static_cast<double>(plan.source_of(i, index)) + 0.5) * plan.level.scale[i] +
          plan.level.offset[i];
      picks_[i].push_back(static_cast<std::int64_t>(
          std::clamp((in_volume - level_.offset[i]) / level_.scale[i], 0.0, last)));
    }
  }
}

std::vector<Block> Picks::divide(const Block& block) const {
  const auto runs = [&](std::size_t i) {
    return runs_of(block[i].begin, block[i].end, level_.chunk[i],
                   [&](std::int64_t index) { return picks_[i][static_cast<std::size_t>(index)]; });
  };
  std::vector<Block> parts;
  for (const Run& z : runs(2)) {
    for (const Run& y : runs(1)) {
      for (const Run& x : runs(0)) parts.push_back({x, y, z});
    }
  }
  return parts;
}

void Picks::copy(const Block& block, const Chunk& chunk, const Layout& layout,
                 std::byte* region) const {
  const ChunkedView::Values values = level_.values_in(chunk);
  const auto offset_of = [&](std::size_t i, std::int64_t index) {
    return (picks_[i][static_cast<std::size_t>(index)] - block[i].cell * level_.chunk[i]) *
           values.stride[i];
  };
  const std::int64_t size = size_of(layout.dtype);
  std::vector<std::int64_t> columns;
  bool is_packed = true;
  for (std::int64_t x = block[0].begin; x < block[0].end; ++x) {
    is_packed &= columns.empty() || offset_of(0, x) == columns.back() + size;
    columns.push_back(offset_of(0, x));
  }
  for (std::int64_t z = block[2].begin; z < block[2].end; ++z) {
    for (std::int64_t y = block[1].begin; y < block[1].end; ++y) {
      const std::byte* from = values.first + offset_of(2, z) + offset_of(1, y);
      std::byte* to = region + linear_index(layout.dims, {block[0].begin, y, z}) * size;
      if (is_packed && columns.size() > 1) {
        std::copy_n(from + columns[0], std::ssize(columns) * size, to);
      } else {
        pick_row(from, columns, size, to);
      }
    }
  }
}

}  // namespace voxscope
