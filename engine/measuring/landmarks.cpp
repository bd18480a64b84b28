#include "engine/measuring/landmarks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "volume/analysis/measures.hpp"
#include "volume/analysis/search.hpp"

namespace voxscope {

namespace {

/// In one frame and component of a layer.
struct Found {
  std::int64_t index;
  Int3 dims;
  std::int64_t component;
  std::optional<std::int64_t> frame;
};

std::optional<Found> find_extreme(bool is_maximum, const ShownLayer& layer, Progress& progress) {
  const auto& unwritten = layer.data->unwritten;
  const VoxelView& view = layer.exact_view();
  const Summary summary =
      unwritten ? summarize_written(view, unwritten->states, progress) : summarize(view, progress);
  const auto index = find_value(view, is_maximum ? summary.max : summary.min, progress);
  if (!index) refuse("{} has no finite value in this frame.", layer.name);
  return Found{*index, view.dims(), layer.data->component};
}

/// From the start, or from the voxel after `here`.
std::optional<Found> find_through_time(NotFinite wanted, const ShownLayer& layer,
                                       const std::optional<Int3>& here, bool stays_in_frame,
                                       Progress& progress) {
  Timeline timeline = layer.timeline;
  const std::int64_t frames = stays_in_frame ? 1 : timeline.frames();
  const std::int64_t components = layer.volume().layout.components;
  const std::int64_t first =
      here ? (stays_in_frame ? 0 : layer.instant.frame * components) + layer.data->component : 0;
  const Int3& dims = layer.view.dims();
  std::int64_t begin = here && contains(dims, *here) ? linear_index(dims, *here) + 1 : 0;
  const std::int64_t rounds = frames * components + (begin > 0 ? 1 : 0);
  for (std::int64_t round = first; round < first + rounds; ++round, begin = 0) {
    const std::int64_t frame = stays_in_frame ? layer.instant.frame : round / components % frames;
    if (timeline.has_lost(frame)) continue;
    timeline = timeline.at(frame, false, progress);
    const VoxelView view =
        timeline.data->volume.view(timeline.own_frame(frame), round % components);
    const auto index = find_not_finite(view, wanted, begin, progress);
    view.storage->check_intact();
    if (index)
      return Found{*index, view.dims(), round % components,
                   frames > 1 ? std::optional(frame) : std::nullopt};
  }
  return std::nullopt;
}

std::optional<Found> find_first_bad(const Timeline& timeline, Progress& progress) {
  if (!timeline.series || !timeline.series->first_bad) return std::nullopt;
  const BadStep& bad = *timeline.series->first_bad;
  const std::int64_t first = timeline.frame_of_step(bad.step.number);
  const LayerDataPtr after = timeline.at(first, false, progress).data;
  const LayerDataPtr before =
      bad.last_good
          ? timeline.at(timeline.frame_of_step(bad.last_good->number), false, progress).data
          : nullptr;
  const Layout& layout = after->volume.layout;
  const bool are_alike = before && before->volume.layout.dims == layout.dims &&
                         before->volume.layout.frames == layout.frames;
  for (std::int64_t i = 0; i < layout.frames * layout.components; ++i) {
    const auto [frame, component] = std::div(i, layout.components);
    const VoxelView view = after->volume.view(frame, component);
    std::optional<std::int64_t> index =
        are_alike ? find_newly_not_finite(view, before->volume.view(frame, component), progress)
                  : find_not_finite(view, NotFinite::nan, 0, progress);
    if (!index && !are_alike) index = find_not_finite(view, NotFinite::infinity, 0, progress);
    if (index) return Found{*index, view.dims(), component, first + frame};
  }
  return std::nullopt;
}

}  // namespace

Destination find_landmark(Landmark landmark, const ShownLayer& layer, const dvec3& crosshair,
                          bool stays_in_frame, Progress& progress) {
  const auto find = [&](NotFinite wanted) {
    const Int3 here = voxel_of(layer.from_reference(crosshair));
    return find_through_time(wanted, layer,
                             landmark == Landmark::first_nan ? std::nullopt : std::optional(here),
                             stays_in_frame, progress);
  };
  std::optional<Found> found;
  if (landmark == Landmark::maximum || landmark == Landmark::minimum) {
    found = find_extreme(landmark == Landmark::maximum, layer, progress);
  } else if (landmark == Landmark::first_bad_update) {
    found = find_first_bad(layer.timeline, progress);
  } else if (landmark != Landmark::next_infinity) {
    found = find(NotFinite::nan);
  }
  if (!found) found = find(NotFinite::infinity);
  if (!found)
    refuse("{} has {}no infinity.", layer.name,
           landmark == Landmark::next_infinity ? "" : "no NaN and ");
  layer.view.storage->check_intact();
  return {layer.from_reference.inverse()(to_vec(voxel_at(found->dims, found->index)) + 0.5),
          found->component, found->frame, layer.timeline};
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
