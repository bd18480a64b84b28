#include "engine/measuring/measurement.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "sampling/explain/explain.hpp"
#include "scene/ray_setup.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/labels/label_measures.hpp"

namespace voxscope {
namespace {

/// The labels that are chosen or else topmost, and the values that are chosen or else lowest.
std::vector<MeasuredLayer> values_and_labels(const Scene& scene, const Shown& shown) {
  std::optional<std::size_t> labels;
  std::optional<std::size_t> values;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    if (shown.layers[i].is_labels && labels != scene.chosen) labels = i;
    if (!shown.layers[i].is_labels && (!values || i == scene.chosen)) values = i;
  }
  if (!labels) refuse("No layer has labels. Add one, or show one as labels in the Layer tab.");
  const std::size_t valued = values.value_or(*labels);
  return {{scene.layers[valued], shown.layers[valued]},
          {scene.layers[*labels], shown.layers[*labels]}};
}

/// Without repeated slices, which would count several times.
MeasuredLayer as_in_file(MeasuredLayer layer) {
  const std::optional<UnevenSlices>& uneven = layer.data->uneven;
  // Masks are put together only as they are shown.
  if (!uneven || layer.data->recipe.are_masks) return layer;
  layer.view = layer.data->file_view(layer.frame);
  layer.grid = layer.file_grid;
  layer.from_reference = layer.from_reference.then(
      place(uneven->in_file, uneven->shown, Alignment::world).from_reference);
  return layer;
}

MeasuredVoxels voxels_of(const MeasuredLayer& layer) {
  const std::optional<UnwrittenVoxels>& unwritten = layer.data->unwritten;
  return {layer.view, layer.grid.steps,
          unwritten ? std::optional(unwritten->states) : std::nullopt};
}

Measurement::Row row_of(const MeasuredLayer& layer, const Figures& figures) {
  return {.values = figures.values,
          .unwritten = figures.unwritten,
          .volume = figures.size * std::abs(determinant(layer.grid.axes)),
          .unit = layer.unit()};
}

/// The voxels whose centres are within the bounds of the box's corners, once those are moved.
template <class Move>
Box around_corners(const Box& box, const Move& move) {
  dvec3 low(farthest);
  dvec3 high(-farthest);
  const Int3 dims = voxel_of(to_vec(box.last) - to_vec(box.first) + 1.0);
  for (unsigned k = 0; k < 8; ++k) {
    const dvec3 corner = move(to_vec(box.first) + corner_of(dims, k));
    low = min(low, corner);
    high = max(high, corner);
  }
  return {voxel_of(ceil(low - 0.500001)), voxel_of(high - 0.499999)};
}

Selection selection_in(const MeasuredLayer& layer, const Box& box, const Grid& reference) {
  const dvec3 low = reference.even(to_vec(box.first));
  const dvec3 high = reference.even(to_vec(box.last) + 1.0);
  const Box around = around_corners(box, [&](const dvec3& corner) {
    return layer.grid.stored(layer.from_reference(reference.even(corner)));
  });
  return {
      around.first, around.last,
      [=, &grid = layer.grid, to_reference = layer.from_reference.inverse()](const Int3& voxel) {
        const dvec3 at = to_reference(grid.even(to_vec(voxel) + 0.5));
        return all(greaterThanEqual(at, low)) && all(lessThan(at, high));
      }};
}

Selection selection_in(const MeasuredLayer& layer, const Sphere& sphere, const Grid& reference) {
  const dmat3 to_world = reference.axes * inverse(layer.from_reference.linear);
  const dmat3 gradients = transpose(inverse(to_world));
  const dvec3 centre = layer.from_reference(reference.even(to_vec(sphere.centre)));
  // A voxel that lies on the surface counts, however the spacing was rounded.
  const double radius = sphere.radius * (1 + 1e-7);
  const dvec3 reach =
      radius * dvec3(length(gradients[0]), length(gradients[1]), length(gradients[2]));
  const Grid& grid = layer.grid;
  return {voxel_of(grid.stored(centre - reach)), voxel_of(grid.stored(centre + reach)),
          [=, &grid](const Int3& voxel) {
            return length(to_world * (grid.even(to_vec(voxel) + 0.5) - centre)) <= radius;
          }};
}

Measurement measure_regions(const MeasureRequest& request, Progress& progress) {
  Measurement result;
  const auto add = [&](const char* region, const auto& selection_for) {
    for (const MeasuredLayer& shown : request.layers) {
      const MeasuredLayer layer = as_in_file(shown);
      Measurement::Row& row = result.rows.emplace_back(
          row_of(layer, measure_selection(voxels_of(layer), selection_for(layer), progress)));
      row.name = layer.name;
      row.region = region;
    }
  };
  if (request.box)
    add("box", [&](const MeasuredLayer& layer) {
      return selection_in(layer, *request.box, request.reference);
    });
  if (request.sphere) {
    add("sphere", [&](const MeasuredLayer& layer) {
      return selection_in(layer, *request.sphere, request.reference);
    });
  }
  if (!request.box && !request.sphere)
    add("all", [](const MeasuredLayer& layer) { return Selection{.last = layer.view.dims()}; });
  return result;
}

std::string listed(const std::vector<Label>& labels, const Segments& segments) {
  constexpr std::size_t most_listed = 6;
  std::vector<std::string> titles;
  for (const Label label : std::span(labels).first(std::min(labels.size(), most_listed)))
    titles.push_back(segments.title_of(label));
  return fmt::format(
      "{}{}", fmt::join(titles, ", "),
      labels.size() > most_listed ? fmt::format(" and {} more", labels.size() - most_listed) : "");
}

/// A row must not pass for the whole of a label, nor the rows for all labels.
void note_what_is_left_out(const MeasuredLayer& values, const MeasuredLayer& labels,
                           const std::map<Label, LabelFigures>& found, Measurement& result,
                           Progress& progress) {
  const Matching back = matching_between(
      labels.grid, labels.from_reference.inverse().then(values.from_reference), values.grid);
  if (back.is_exact() && back.indices == identity_affine && labels.grid.dims == values.grid.dims)
    return;
  const Segments& segments = labels.data->labels->segments;
  const auto [inside, outside] =
      place_labels(labels.view, segments, back, values.grid.dims, progress);
  std::vector<Label> beyond;
  std::vector<Label> cut;
  std::vector<Label> between;
  for (const Label label : outside) {
    if (found.contains(label)) cut.push_back(label);
    if (!found.contains(label) && !inside.contains(label)) beyond.push_back(label);
  }
  std::ranges::copy_if(inside, std::back_inserter(between),
                       [&](Label it) { return !found.contains(it); });
  const auto note = [&](const std::vector<Label>& these, std::string_view what) {
    if (!these.empty())
      result.notices.warn(Code::labels, "{}: {}.", fmt::format(fmt::runtime(what), values.name),
                          listed(these, segments));
  };
  note(beyond, "These labels lie outside {}, and have no row");
  note(cut, "These labels reach outside {}, and only the part inside is measured");
  note(between, "These labels fall between the centres of {}'s voxels, and have no row");
  std::ranges::merge(beyond, between, std::back_inserter(result.missed_labels));
}

Measurement measure_each_label(const MeasureRequest& request, Progress& progress) {
  for (const MeasuredLayer& layer : request.layers) {
    if (layer.view.storage->is_in_chunks())
      refuse("{} is not all in memory. `voxscope stats` reads it whole.", layer.name);
  }
  MeasuredLayer values = as_in_file(request.layers[0]);
  values.view = read_whole(values.view, progress);
  const MeasuredLayer& labels = request.layers[1];
  const Mapping to_reference = values.from_reference.inverse();
  Measurement result{.kind = Measure::labels,
                     .caption = fmt::format("The voxels of {}, each with the nearest label of {}.",
                                            values.name, labels.name),
                     .labels_layer = labels.id};
  const Segments& segments = labels.data->labels->segments;
  const std::map<Label, LabelFigures> found = measure_labels(
      voxels_of(values), labels.view, segments,
      matching_between(values.grid, to_reference.then(labels.from_reference), labels.grid),
      progress);
  // Their voxels may hold the numbers of overlaps, which are no values.
  const bool are_alone = values.data->recipe.source == labels.data->recipe.source &&
                         values.data->component == labels.data->component;
  for (const auto& [label, figures] : found) {
    Measurement::Row& row = result.rows.emplace_back(row_of(values, figures));
    if (are_alone)
      row.values = Moments::of_constant(static_cast<double>(label), figures.values.voxels());
    row.label = label;
    row.name = segments.name_of(label);
    row.place =
        request.reference.stored(to_reference(values.grid.even(to_vec(figures.middle) + 0.5)));
  }
  note_what_is_left_out(values, labels, found, result, progress);
  return result;
}

/// NaN if it is outside, or was never written.
double value_at(const MeasuredLayer& layer, std::int64_t frame, const Int3& voxel) {
  const LayerData& data = *layer.data;
  if (!contains(layer.grid.dims, voxel) || (data.unwritten && data.unwritten->holds(voxel)))
    return NAN;
  return data.labels ? static_cast<double>(data.labels->labels_at(frame, voxel)[0])
                     : data.view(frame).real(voxel);
}

Measurement measure_profile(const MeasureRequest& request, Progress& progress) {
  const dvec3 from = to_vec(request.line[0]);
  const dvec3 way = to_vec(request.line[1]) - from;
  double voxels = 0;
  for (const MeasuredLayer& layer : request.layers)
    voxels = std::max(voxels, length(layer.from_reference.linear * way));
  const auto steps = static_cast<int>(std::clamp(std::ceil(4 * voxels), 256.0, 16384.0));
  Measurement result{.kind = Measure::profile,
                     .caption = fmt::format("distance in {}", request.reference.unit_name())};
  for (int i = 0; i <= steps; ++i)
    result.steps.push_back(request.reference.distance(from, from + way * (1.0 * i / steps)));
  for (const MeasuredLayer& layer : request.layers) {
    const auto& [texture, sampling] = *layer.fetch;
    std::vector<double>& values = result.curves.emplace_back(layer.id, layer.name).values;
    for (int i = 0; i <= steps; ++i) {
      progress.check();
      const Float3 at = to_float3(layer.from_reference(from + way * (1.0 * i / steps)));
      const bool is_unwritten =
          layer.data->unwritten && layer.data->unwritten->holds(voxel_of(to_vec(at)));
      if (layer.data->labels || is_unwritten) {
        values.push_back(value_at(layer, layer.frame, voxel_of(to_vec(at))));
        continue;
      }
      values.push_back(sampling.contains(at)
                           ? explain(texture, sampling.descriptor, sampling.call(sampling.map(at)),
                                     sampling.call.gathered)
                                 .real
                           : NAN);
    }
  }
  return result;
}

Measurement measure_through_time(const MeasureRequest& request, Progress& progress) {
  Measurement result{.kind = Measure::time, .caption = "frame"};
  std::int64_t frames = 1;
  for (const MeasuredLayer& layer : request.layers)
    frames = std::max(frames, layer.data->volume.layout.frames);
  for (std::int64_t frame = 0; frame < frames; ++frame)
    result.steps.push_back(static_cast<double>(frame));
  for (const MeasuredLayer& layer : request.layers) {
    const Int3 voxel = voxel_of(layer.from_reference(to_vec(request.line[0])));
    std::vector<double>& values = result.curves.emplace_back(layer.id, layer.name).values;
    for (std::int64_t frame = 0; frame < frames; ++frame) {
      progress.check();
      values.push_back(value_at(layer, frame, voxel));
    }
  }
  return result;
}

}  // namespace

MeasuredLayer::MeasuredLayer(const Layer& layer, const ShownLayer& shown)
    : id(layer.id),
      name(shown.name),
      data(shown.data),
      frame(shown.frame),
      view(shown.exact_view()),
      grid(shown.grid),
      file_grid(shown.file_grid),
      from_reference(shown.from_reference) {}

Box box_around(const Box& box, const Mapping& mapping) { return around_corners(box, mapping); }

MeasureRequest measure_request(Measure kind, const Scene& scene, const Shown& shown) {
  if (!shown.why_lost.empty()) refuse("{}.", shown.why_lost);
  MeasureRequest request{.kind = kind, .reference = shown.reference(scene).grid};
  if (kind == Measure::labels) {
    request.layers = values_and_labels(scene, shown);
    return request;
  }
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const ShownLayer& layer = shown.layers[i];
    if (!scene.layers[i].visible || (layer.is_labels && kind == Measure::region)) continue;
    MeasuredLayer& added = request.layers.emplace_back(scene.layers[i], layer);
    if (kind == Measure::profile)
      added.fetch = {layer.texture,
                     resolve_single_fetch(sampler_of(scene.layers[i], layer), layer.view)};
    // Playing then measures nothing again.
    if (kind == Measure::time)
      std::tie(added.frame, added.view) = std::pair(0, layer.data->view(0));
  }
  if (request.layers.empty()) refuse("No layer with values is shown.");
  if (kind == Measure::region) {
    request.box = scene.view.box;
    request.sphere = scene.view.sphere;
  } else if (kind == Measure::profile) {
    if (!scene.view.ruler) refuse("Choose Ruler, and drag a line in a slice.");
    request.line = *scene.view.ruler;
  } else {
    if (shown.frames == 1) refuse("No layer has more than one frame.");
    request.line.fill(to_array(shown.space(scene).crosshair()));
  }
  return request;
}

Measurement measure(const MeasureRequest& request, Progress& progress) {
  switch (request.kind) {
    case Measure::labels: return measure_each_label(request, progress);
    case Measure::profile: return measure_profile(request, progress);
    case Measure::time: return measure_through_time(request, progress);
    default: return measure_regions(request, progress);
  }
}

}  // namespace voxscope
