#include "volume/readers/vtk/vtk_image.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "volume/readers/file_geometry.hpp"

namespace voxscope {
namespace {

/// Such as vtkGhostType and vtkValidPointMask.
bool is_bookkeeping(const VtkArray& array) {
  return array.name.starts_with("vtkGhost") || array.name == "vtkValidPointMask";
}

void place(const VtkGrid& grid, bool of_cells, Volume& volume) {
  const Double3 spacing = grid.spacing.value_or(Double3{1, 1, 1});
  std::array<dvec3, 3> steps{};
  dvec3 origin = to_vec(grid.origin);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const bool is_flat = grid.extent.first[axis] == grid.extent.last[axis];
    const double start =
        static_cast<double>(grid.extent.first[axis]) + (of_cells && !is_flat ? 0.5 : 0);
    // Writers of 2D data often give the third axis no spacing.
    const double size = is_flat && spacing[axis] == 0 ? 1 : spacing[axis];
    for (std::size_t row = 0; row < 3; ++row) {
      steps[axis][row] = grid.direction[3 * row + axis] * size;
      origin[row] += start * steps[axis][row];
    }
  }
  if (grid.spacing || origin != dvec3{} || grid.direction != VtkGrid{}.direction)
    place_on_grid(volume, steps, origin);
}

}  // namespace

bool is_vtk_time(std::string_view name) {
  return name == "TimeValue" || lower_case(name) == "time";
}

VtkExtent VtkExtent::of(const std::array<std::int32_t, 6>& bounds) {
  return {.first = {bounds[0], bounds[2], bounds[4]}, .last = {bounds[1], bounds[3], bounds[5]}};
}

Int3 VtkExtent::dims(bool of_cells) const {
  Int3 dims{last[0] - first[0] + 1, last[1] - first[1] + 1, last[2] - first[2] + 1};
  check_dims(dims);
  for (std::int64_t& length : dims) length -= of_cells && length > 1 ? 1 : 0;
  return dims;
}

std::size_t describe_vtk_image(const VtkGrid& grid, const std::vector<VtkArray>& arrays,
                               const std::string& key, Volume& volume) {
  if (arrays.empty()) refuse("it holds no array of numbers on its points or cells");
  std::set<std::string> keys;
  for (const VtkArray& array : arrays) {
    std::string name = array.name;
    if (name.empty() || keys.contains(name)) name += fmt::format("/{}", keys.size() + 1);
    keys.insert(name);
    const Layout layout =
        packed_layout(grid.extent.dims(array.of_cells), array.dtype, 1, array.components);
    volume.choices.push_back(
        {name, fmt::format("{} on {}", describe(layout), array.of_cells ? "cells" : "points")});
  }
  const auto rank = [](const VtkArray& array) {
    return std::tuple(is_bookkeeping(array), !array.is_scalars, array.of_cells);
  };
  auto index =
      static_cast<std::size_t>(std::ranges::min_element(arrays, {}, rank) - arrays.begin());
  const auto others = std::ssize(arrays) - 1 - std::ranges::count_if(arrays, is_bookkeeping);
  if (others > 0 || !key.empty()) index = choose_or(index, volume, key, "arrays");

  const VtkArray& array = arrays[index];
  volume.layout = packed_layout(grid.extent.dims(array.of_cells), array.dtype, 1, array.components);
  place(grid, array.of_cells, volume);
  return index;
}

}  // namespace voxscope
