#include "engine/measuring/landmarks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "volume/analysis/measures.hpp"
#include "volume/analysis/search.hpp"

namespace voxscope {

Destination find_landmark(Landmark landmark, const ShownLayer& layer, const Destination& present,
                          Progress& progress) {
  if (layer.is_in_chunks()) refuse("{} is not all in memory, so it is not searched.", layer.name);
  const Int3& dims = layer.view.dims();
  const auto destination = [&](std::int64_t index, std::int64_t frame, std::int64_t component) {
    layer.view.storage->check_intact();
    return Destination{layer.from_reference.inverse()(to_vec(voxel_at(dims, index)) + 0.5), frame,
                       component};
  };
  const std::int64_t own = layer.data->component;
  if (landmark == Landmark::maximum || landmark == Landmark::minimum) {
    const auto& unwritten = layer.data->unwritten;
    const VoxelView& view = layer.exact_view();
    const Summary summary = unwritten ? summarize_written(view, unwritten->states, progress)
                                      : summarize(view, progress);
    const auto index =
        find_value(view, landmark == Landmark::maximum ? summary.max : summary.min, progress);
    if (!index) refuse("{} has no finite value in this frame.", layer.name);
    return destination(*index, present.frame, own);
  }
  const std::int64_t frames = layer.volume().layout.frames;
  const std::int64_t components = layer.volume().layout.components;
  const Int3 here = voxel_of(layer.from_reference(present.position));
  const bool goes_on = landmark == Landmark::next_not_finite;
  const std::int64_t first = goes_on ? std::min(present.frame, frames - 1) * components +
                                           std::min(present.component, components - 1)
                                     : 0;
  std::int64_t begin = goes_on && contains(dims, here) ? linear_index(dims, here) + 1 : 0;
  const std::int64_t rounds = frames * components + (begin > 0 ? 1 : 0);
  for (std::int64_t round = first; round < first + rounds; ++round, begin = 0) {
    const std::int64_t frame = round / components % frames;
    if (const auto index =
            find_not_finite(layer.volume().view(frame, round % components), begin, progress))
      return destination(*index, frames > 1 ? frame : present.frame, round % components);
  }
  refuse("{} has no NaN and no infinity.", layer.name);
}

dvec3 typed_position(std::string_view text, bool is_in_world, const ShownLayer& layer,
                     const Grid& reference) {
  const std::vector<std::string_view> parts = words(text, " \t,;()[]");
  Double3 numbers{};
  for (std::size_t i = 0; i < 3; ++i) {
    const auto number = parts.size() == 3 ? parse_number<double>(parts[i]) : std::nullopt;
    if (!number || !std::isfinite(*number))
      refuse("Type three numbers, such as 12, 40.5, 7, and not {}.", excerpt(text));
    numbers[i] = *number;
  }
  const dvec3 centre = to_vec(numbers) + 0.5;
  const auto& uneven = layer.data->uneven;
  const dvec3 position =
      is_in_world
          ? reference.position(to_vec(numbers))
          : layer.from_reference.inverse()(uneven ? uneven->shown_position(centre) : centre);
  if (!contains(layer.grid.dims, voxel_of(layer.from_reference(position))))
    refuse("({}) is outside {}, which has {} voxels.", fmt::join(numbers, ", "), layer.name,
           dims_text(layer.file_grid.dims));
  return position;
}

}  // namespace voxscope
