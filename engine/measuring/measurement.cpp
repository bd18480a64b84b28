#include "engine/measuring/measurement.hpp"

#include <algorithm>

#include "engine/scene/ray_setup.hpp"
#include "sampling/explain.hpp"
#include "volume/chunks/whole.hpp"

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

Measurement::Row row_of(const MeasuredLayer& layer, const Moments& values) {
  return {.values = values,
          .volume = static_cast<double>(values.voxels()) * std::abs(determinant(layer.grid.axes)),
          .unit = layer.unit()};
}

Selection selection_in(const MeasuredLayer& layer, const Box& box) {
  const Box bounds = box_around(box, layer.from_reference);
  return {bounds.first, bounds.last,
          [box, to_reference = layer.from_reference.inverse()](const Int3& voxel) {
            const dvec3 at = to_reference(to_vec(voxel) + 0.5);
            return all(greaterThanEqual(at, to_vec(box.first))) &&
                   all(lessThan(at, to_vec(box.last) + 1.0));
          }};
}

Selection selection_in(const MeasuredLayer& layer, const Sphere& sphere, const Grid& reference) {
  const dmat3 to_world = reference.axes * inverse(layer.from_reference.linear);
  const dmat3 gradients = transpose(inverse(to_world));
  const dvec3 centre = layer.from_reference(to_vec(sphere.centre));
  // A voxel that lies on the surface counts, however the spacing was rounded.
  const double radius = sphere.radius * (1 + 1e-7);
  const dvec3 reach =
      radius * dvec3(length(gradients[0]), length(gradients[1]), length(gradients[2]));
  return {voxel_of(centre - reach), voxel_of(centre + reach), [=](const Int3& voxel) {
            return length(to_world * (to_vec(voxel) + 0.5 - centre)) <= radius;
          }};
}

Measurement measure_regions(const MeasureRequest& request, Progress& progress) {
  Measurement result;
  const auto add = [&](const char* region, const auto& selection_for) {
    for (const MeasuredLayer& layer : request.layers) {
      Measurement::Row& row = result.rows.emplace_back(
          row_of(layer, measure_selection(layer.view, selection_for(layer), progress)));
      row.name = layer.name;
      row.region = region;
    }
  };
  if (request.box)
    add("box", [&](const MeasuredLayer& layer) { return selection_in(layer, *request.box); });
  if (request.sphere) {
    add("sphere", [&](const MeasuredLayer& layer) {
      return selection_in(layer, *request.sphere, request.reference);
    });
  }
  if (!request.box && !request.sphere)
    add("all", [](const MeasuredLayer& layer) { return Selection{.last = layer.view.dims()}; });
  return result;
}

Measurement measure_each_label(const MeasuredLayer& values, const MeasuredLayer& labels,
                               Progress& progress) {
  for (const MeasuredLayer* layer : {&values, &labels}) {
    if (is_in_chunks(*layer->view.storage))
      refuse("{} is not all in memory. `voxscope stats` reads it whole.", layer->name);
  }
  const Mapping to_reference = values.from_reference.inverse();
  const Matching matching{
      .indices = to_reference.then(labels.from_reference).of_indices(values.grid.dims)};
  Measurement result{.kind = Measure::labels,
                     .caption = fmt::format("The voxels of {}, each with the nearest label of {}.",
                                            values.name, labels.name),
                     .labels_layer = labels.id};
  const LabelTable& table = labels.data->label_table;
  for (const LabelFigures& figures : measure_labels(values.view, labels.view, matching, progress)) {
    Measurement::Row& row = result.rows.emplace_back(row_of(values, figures.values));
    row.label = figures.label;
    row.place = to_reference(to_vec(figures.middle) + 0.5);
    if (table.contains(row.label)) row.name = table.at(row.label).name;
  }
  return result;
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
    result.steps.push_back(length(request.reference.axes * way) * i / steps);
  for (const MeasuredLayer& layer : request.layers) {
    const auto& [texture, sampling] = *layer.fetch;
    std::vector<double>& values = result.curves.emplace_back(layer.id, layer.name).values;
    for (int i = 0; i <= steps; ++i) {
      progress.check();
      const Float3 at = to_float3(layer.from_reference(from + way * (1.0 * i / steps)));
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
      values.push_back(contains(layer.grid.dims, voxel) ? layer.data->view(frame).real(voxel)
                                                        : NAN);
    }
  }
  return result;
}

}  // namespace

MeasuredLayer::MeasuredLayer(const Layer& layer, const ShownLayer& shown)
    : id(layer.id),
      name(shown.name),
      data(shown.data),
      view(shown.view),
      grid(shown.grid),
      from_reference(shown.from_reference) {}

Box box_around(const Box& box, const Mapping& mapping) {
  dvec3 low(farthest);
  dvec3 high(-farthest);
  const Int3 dims = voxel_of(to_vec(box.last) - to_vec(box.first) + 1.0);
  for (unsigned k = 0; k < 8; ++k) {
    const dvec3 corner = mapping(to_vec(box.first) + corner_of(dims, k));
    low = min(low, corner);
    high = max(high, corner);
  }
  return {voxel_of(ceil(low - 0.500001)), voxel_of(high - 0.499999)};
}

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
    if (kind == Measure::time) added.view = layer.data->view(0);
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
    case Measure::labels: return measure_each_label(request.layers[0], request.layers[1], progress);
    case Measure::profile: return measure_profile(request, progress);
    case Measure::time: return measure_through_time(request, progress);
    default: return measure_regions(request, progress);
  }
}

}  // namespace voxscope
