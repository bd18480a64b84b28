#include <algorithm>

#include "volume/axes.hpp"
#include "volume/readers/hdf5/hdf5_chunks.hpp"
#include "volume/readers/hdf5/hdf5_conventions.hpp"
#include "volume/readers/hdf5/hdf5_dataset.hpp"

namespace voxscope::hdf5 {
namespace {

PerAxis joined(PerAxis outer, const PerAxis& inner) {
  outer.insert(outer.end(), inner.begin(), inner.end());
  return outer;
}

/// Sets the volume's axes and type. Returns whether all parts have that type and one scale.
bool examine(hid_t file, const DatasetStack& stack, const DatasetStack::Level& level,
             Volume& volume) {
  std::optional<DType> common;
  bool is_uniform = true;
  describe_array(volume, joined(stack.outer, level.lengths), DType::float64, stack.roles);
  for (const auto& [path, scale] : level.parts) {
    is_uniform &= scale == level.parts[0].scale && (!path.empty() || scale.intercept == 0);
    if (path.empty()) continue;
    allow_work_on(0);
    const Handle dataset = open_dataset(file, path);
    if (!dataset) refuse("its dataset {} is missing or damaged", path);
    const std::optional<Hdf5Element> element = element_of(dataset.get());
    if (!element || !element->lengths.empty() ||
        !std::ranges::equal(level.lengths, lengths_of(dataset.get()), std::less_equal()))
      refuse("inconsistent: its dataset {} is not numbers of the size that it describes", path);
    volume.is_complex |= element->is_complex;
    is_uniform &= common.value_or(element->dtype) == element->dtype;
    common = element->dtype;
    check_values_exist(dataset.get(), volume);
  }
  if (volume.is_complex && !is_uniform) refuse("its complex datasets differ in type or scale");
  describe_array(volume, joined(stack.outer, level.lengths),
                 is_uniform ? common.value_or(DType::float64) : DType::float64, stack.roles);
  if (is_uniform) volume.scale = level.parts[0].scale;
  return is_uniform;
}

PlannedArray stacked_array_of(hid_t file, const DatasetStack& stack,
                              const DatasetStack::Level& level, const Volume& volume,
                              bool is_uniform) {
  const std::int64_t value_size = size_of(volume.layout.dtype) * (volume.is_complex ? 2 : 1);
  PerAxis chunk = level.lengths;
  chunk[0] = 1;
  const auto stored =
      std::ranges::find_if(level.parts, [](auto& it) { return !it.dataset.empty(); });
  if (stored != level.parts.end()) {
    const Handle dataset = open_dataset(file, stored->dataset);
    if (!dataset || lengths_of(dataset.get()).size() != level.lengths.size())
      refuse("its dataset {} is missing or damaged", stored->dataset);
    chunk = grid_of(dataset.get(), level.lengths, value_size).chunk;
  }
  PlannedArray array{{joined(stack.outer, level.lengths),
                      joined(PerAxis(stack.outer.size(), 1), chunk), value_size}};
  for (const auto& [path, scale] : level.parts) {
    array.pieces.push_back({.file = path.empty() && is_uniform ? Path() : file_of(file),
                            .index = std::ssize(stack.outer),
                            .dataset = path,
                            .rescale = is_uniform ? std::nullopt : std::optional(scale)});
  }
  return array;
}

void drop_repeats(auto& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

void plan_stack(hid_t file, const DatasetStack& stack, std::size_t level, Plan& plan) {
  if (level >= stack.levels.size())
    refuse("there is no level {}; they run from 0 to {}", level, stack.levels.size() - 1);
  Volume& volume = plan.volume;
  const DatasetStack::Level& chosen = stack.levels[level];
  const bool is_uniform = examine(file, stack, chosen, volume);
  drop_repeats(volume.files);
  static_cast<PlannedArray&>(plan) = stacked_array_of(file, stack, chosen, volume, is_uniform);
  for (std::size_t i = 0; i < stack.levels.size() && stack.levels.size() > 1; ++i) {
    const DatasetStack::Level& other = stack.levels[i];
    Volume described;
    describe_array(described, joined(stack.outer, other.lengths), DType::uint8, stack.roles);
    volume.pyramid.push_back(described.layout.dims);
    if (i <= level) continue;
    PlannedLevel& coarser =
        plan.coarser.emplace_back(stacked_array_of(file, stack, other, volume, is_uniform));
    coarser.scale.assign(stack.outer.size(), 1);
    std::ranges::transform(other.shrink, chosen.shrink, std::back_inserter(coarser.scale),
                           std::divides());
    coarser.offset.resize(coarser.scale.size());
  }
}

void shrink_geometry(Geometry& geometry, const std::vector<double>& shrink) {
  const dvec3 factors{shrink[2], shrink[1], shrink[0]};
  geometry.set_column(3, geometry.place_of((factors - dvec3{1, 1, 1}) * 0.5));
  for (std::size_t j = 0; j < 3; ++j) geometry.set_column(j, geometry.column(j) * factors[j]);
}

}  // namespace voxscope::hdf5
