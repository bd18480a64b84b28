#include "app/views/views.hpp"

#include <algorithm>

#include "app/ui/widgets.hpp"
#include "app/views/probe.hpp"

namespace voxscope {
namespace {

struct Cells {
  std::vector<SliceCell> slices;
  std::optional<Area> volume;
};

Area tile(const Area& whole, int columns, int rows, int index) {
  const float gap = ui::px(2);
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

std::vector<SliceCell> montage(const ViewSettings& view, const Space& space, const Area& area) {
  const Stack& stack = space.stack(view.axis);
  const double slices = stack.last - stack.first + 1;
  const int count = static_cast<int>(std::min<double>(view.montage_tiles, slices));
  const int columns = best_columns(area, space, view.axis, count);
  const double here = std::clamp(
      (space.shown_index(view.axis) - stack.first + 0.5) / slices * count, 0.0, count - 1.0);
  std::vector<SliceCell> cells;
  for (int i = 0; i < count; ++i) {
    const bool has_keys = i == static_cast<int>(here);
    cells.push_back({.name = fmt::format("tile.{}", i),
                     .area = tile(area, columns, static_cast<int>(divide_up(count, columns)), i),
                     .role = SliceCell::Role::montage_tile,
                     .axis = view.axis,
                     .index = has_keys ? space.shown_index(view.axis)
                                       : stack.first + std::floor((i + 0.5) * slices / count),
                     .has_keys = has_keys});
  }
  return cells;
}

std::vector<SliceCell> gallery(const Scene& scene, const Area& area) {
  const bool is_wide = area.size.x > area.size.y;
  std::vector<SliceCell> cells;
  for (const Filter filter : all_values<Filter>()) {
    for (const Address address : all_values<Address>()) {
      Sampler sampler{.filter = filter,
                      .address = {address, address, address},
                      .normalized = true,
                      .border = scene.sampler.border};
      const int f = static_cast<int>(filter);
      const int a = static_cast<int>(address);
      cells.push_back(
          {.name = fmt::format("tile.{}.{}", name_of(address), name_of(filter)),
           .area = is_wide ? tile(area, 4, 2, 4 * f + a) : tile(area, 2, 4, 2 * a + f),
           .role = SliceCell::Role::gallery_tile,
           .axis = scene.view.axis,
           .sampler = sampler,
           .has_keys = filter == scene.sampler.filter && address == scene.sampler.address[0]});
    }
  }
  return cells;
}

Cells arrange(const Context& context, const Area& area) {
  const ViewSettings& view = context.scene.view;
  const auto slice = [&](std::size_t axis, const Area& place) {
    return SliceCell{.name = fmt::format("view.{}", axis_letters[axis]),
                     .area = place,
                     .axis = axis,
                     .has_keys = axis == view.axis};
  };
  const auto quarter = [&](int index) { return tile(area, 2, 2, index); };
  const auto half = [&](int index) {
    return area.size.x > area.size.y ? tile(area, 2, 1, index) : tile(area, 1, 2, index);
  };
  switch (view.arrangement) {
    case Arrangement::three:
      if (area.size.x > 2 * area.size.y)
        return {{slice(2, tile(area, 3, 1, 0)), slice(1, tile(area, 3, 1, 1)),
                 slice(0, tile(area, 3, 1, 2))}};
      return {{slice(2, tile(area, 2, 1, 0)), slice(1, quarter(1)), slice(0, quarter(3))}};
    case Arrangement::four:
      return {{slice(2, quarter(0)), slice(0, quarter(1)), slice(1, quarter(2))}, quarter(3)};
    case Arrangement::pair: return {{slice(view.axis, half(0))}, half(1)};
    case Arrangement::volume: return {{}, area};
    case Arrangement::montage: return {montage(view, context.workspace.space(), area)};
    case Arrangement::gallery: return {gallery(context.scene, area)};
    default: return {{slice(view.axis, area)}};
  }
}

}  // namespace

void Views::draw(Context& context, const Area& area, Presenter& presenter) {
  context.readings = {};
  with_keys_.reset();
  if (!context.workspace.is_intact()) {
    context.probe.reset();
    const std::string message = context.workspace.volume().name +
                                " was truncated on disk, so there is nothing true to show.";
    ui::draw_label(*ImGui::GetWindowDrawList(), area.low + area.size / 2, {0.5F, 0.5F}, message,
                   ui::danger);
    ui::name_area("view.truncated", area.low, area.high(), message);
    return;
  }
  const Cells before_input = arrange(context, area);
  for (const SliceCell& cell : before_input.slices) handle_slice_input(context, cell);
  if (before_input.volume) volume_.handle_input(context, *before_input.volume);
  explain_probe(context);
  const Cells cells = arrange(context, area);
  slices_.resize(cells.slices.size());
  for (std::size_t i = 0; i < slices_.size(); ++i) {
    slices_[i].draw(context, cells.slices[i], presenter);
    if (cells.slices[i].has_keys) with_keys_ = i;
  }
  if (cells.volume) {
    volume_.draw(context, *cells.volume, presenter);
  } else {
    volume_.rest();
  }
  fetch_probe(context);
}

bool Views::is_busy() const {
  return volume_.is_busy() || std::ranges::any_of(slices_, &SliceView::is_coarse);
}

std::string Views::values_as_npy() const {
  if (!with_keys_)
    refuse("There is no slice view to export. For the 3D view's values, use `voxscope render`.");
  return slices_[*with_keys_].values_as_npy();
}

}  // namespace voxscope
