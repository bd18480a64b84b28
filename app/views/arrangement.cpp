#include "app/views/arrangement.hpp"

#include <algorithm>

namespace voxscope {
namespace {

Area tile(const Area& whole, float gap, int columns, int rows, int index) {
  const auto edge = [gap](float size, int count, int at) {
    return std::floor((size + gap) * static_cast<float>(at) / static_cast<float>(count));
  };
  const int column = index % columns;
  const int row = index / columns;
  const ImVec2 low(edge(whole.size.x, columns, column), edge(whole.size.y, rows, row));
  const ImVec2 high(edge(whole.size.x, columns, column + 1) - gap,
                    edge(whole.size.y, rows, row + 1) - gap);
  return {.low = whole.low + low,
          .size = {std::max(high.x - low.x, 1.0F), std::max(high.y - low.y, 1.0F)}};
}

/// The number of columns that makes `count` tiles of the slice's shape largest.
int best_columns(const Area& area, const Space& space, std::size_t axis, int count) {
  const Stack& stack = space.stack(axis);
  const auto scale = [&](int columns) {
    return std::min(area.size.x / static_cast<double>(columns) / space.half_extent(stack.right),
                    area.size.y / static_cast<double>(divide_up(count, columns)) /
                        space.half_extent(stack.down));
  };
  int best = 1;
  for (int columns = 2; columns <= count; ++columns) {
    if (scale(columns) > scale(best)) best = columns;
  }
  return best;
}

std::vector<SliceCell> montage(const ViewSettings& view, const Space& space, const Area& area,
                               float gap) {
  const Stack& stack = space.stack(view.axis);
  const double slices = stack.last - stack.first + 1;
  const int count = static_cast<int>(std::min<double>(view.montage_tiles, slices));
  const int columns = best_columns(area, space, view.axis, count);
  const double here = std::clamp(
      (space.shown_index(view.axis) - stack.first + 0.5) / slices * count, 0.0, count - 1.0);
  std::vector<SliceCell> cells;
  for (int i = 0; i < count; ++i) {
    const bool has_keys = i == static_cast<int>(here);
    cells.push_back(
        {.name = fmt::format("tile.{}", i),
         .area = tile(area, gap, columns, static_cast<int>(divide_up(count, columns)), i),
         .role = SliceCell::Role::montage_tile,
         .axis = view.axis,
         .index = has_keys ? space.shown_index(view.axis)
                           : stack.first + std::floor((i + 0.5) * slices / count),
         .has_keys = has_keys});
  }
  return cells;
}

std::vector<SliceCell> gallery(const Scene& scene, const Area& area, float gap) {
  const bool is_wide = area.size.x > area.size.y;
  std::vector<SliceCell> cells;
  for (const Filter filter : all_values<Filter>()) {
    for (const Address address : all_values<Address>()) {
      const Sampler& own = scene.layer().sampler;
      const Sampler sampler{.filter = filter,
                            .address = {address, address, address},
                            .normalized = true,
                            .border = own.border,
                            .kind = own.kind,
                            .channels = own.channels,
                            .other_borders = own.other_borders,
                            .mip = own.mip,
                            .gathered = own.gathered};
      const int f = static_cast<int>(filter);
      const int a = static_cast<int>(address);
      cells.push_back(
          {.name = fmt::format("tile.{}.{}", name_of(address), name_of(filter)),
           .area = is_wide ? tile(area, gap, 4, 2, 4 * f + a) : tile(area, gap, 2, 4, 2 * a + f),
           .role = SliceCell::Role::gallery_tile,
           .axis = scene.view.axis,
           .sampler = sampler,
           .has_keys = filter == scene.layer().sampler.filter &&
                       address == scene.layer().sampler.address[0]});
    }
  }
  return cells;
}

}  // namespace

std::string tile_title(const SliceCell& cell, double index) {
  if (const auto& sampler = cell.sampler)
    return fmt::format("{}, {}", name_of(sampler->address[0]), name_of(sampler->filter));
  return fmt::format("{:g}", std::round(index * 1000) / 1000 + 0.0);
}

Cells arrange(const Scene& scene, const Space& space, const Area& area, float gap) {
  const ViewSettings& view = scene.view;
  const auto slice = [&](std::size_t axis, const Area& place) {
    return SliceCell{.name = fmt::format("view.{}", axis_letters[axis]),
                     .area = place,
                     .axis = axis,
                     .has_keys = axis == view.axis};
  };
  const auto quarter = [&](int index) { return tile(area, gap, 2, 2, index); };
  const auto half = [&](int index) {
    return area.size.x > area.size.y ? tile(area, gap, 2, 1, index) : tile(area, gap, 1, 2, index);
  };
  switch (view.arrangement) {
    case Arrangement::three:
      if (area.size.x > 2 * area.size.y)
        return {{slice(2, tile(area, gap, 3, 1, 0)), slice(1, tile(area, gap, 3, 1, 1)),
                 slice(0, tile(area, gap, 3, 1, 2))}};
      return {{slice(2, tile(area, gap, 2, 1, 0)), slice(1, quarter(1)), slice(0, quarter(3))}};
    case Arrangement::four:
      return {{slice(2, quarter(0)), slice(0, quarter(1)), slice(1, quarter(2))}, quarter(3)};
    case Arrangement::pair: return {{slice(view.axis, half(0))}, half(1)};
    case Arrangement::volume: return {{}, area};
    case Arrangement::montage: return {montage(view, space, area, gap)};
    case Arrangement::gallery: return {gallery(scene, area, gap)};
    default: return {{slice(view.axis, area)}};
  }
}

}  // namespace voxscope
