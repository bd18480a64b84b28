#include "engine/measuring/measurement.hpp"

#include <algorithm>

#include "engine/measuring/label_rows.hpp"
#include "engine/measuring/through_time.hpp"
#include "sampling/explain/explain.hpp"
#include "scene/markups.hpp"
#include "scene/ray_setup.hpp"

namespace voxscope {
namespace {

/// The values that are chosen or else lowest, and the labels that are chosen or else topmost. For
/// scores, the two layers of labels that those are one of follow, the lower first.
std::vector<MeasuredLayer> values_and_labels(Measure kind, const Scene& scene, const Shown& shown) {
  std::vector<std::size_t> labels;
  std::optional<std::size_t> values;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    if (shown.layers[i].is_labels) labels.push_back(i);
    if (!shown.layers[i].is_labels && (!values || i == scene.chosen)) values = i;
  }
  if (labels.empty())
    refuse("No layer has labels. Add one, or show one as labels in the Layer tab.");
  const std::ptrdiff_t count = kind == Measure::scores ? 2 : 1;
  if (std::ssize(labels) < count)
    refuse("Scores need two layers of labels. Add the other segmentation with Ctrl+L.");
  const std::ptrdiff_t chosen = std::ranges::find(labels, scene.chosen) - labels.begin();
  const auto first = labels.begin() + std::clamp(chosen + 1, count, std::ssize(labels)) - count;
  std::vector<std::size_t> indices{values.value_or(*first)};
  indices.insert(indices.end(), first, first + count);
  std::vector<MeasuredLayer> layers;
  layers.reserve(indices.size());
  for (const std::size_t i : indices) layers.emplace_back(scene.layers[i], shown.layers[i]);
  return layers;
}

Selection selection_in(const MeasuredLayer& layer, const Box& box, const Grid& reference) {
  const dvec3 low = reference.even(to_vec(box.first));
  const dvec3 high = reference.even(to_vec(box.last) + 1.0);
  const Box around = box_around(box, [&](const dvec3& corner) {
    return layer.grid.stored(layer.from_reference(reference.even(corner)));
  });
  return {around, [=, &grid = layer.grid,
                   to_reference = layer.from_reference.inverse()](const Int3& voxel) {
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
  return {{voxel_of(grid.stored(centre - reach)), voxel_of(grid.stored(centre + reach))},
          [=, &grid](const Int3& voxel) {
            return length(to_world * (grid.even(to_vec(voxel) + 0.5) - centre)) <= radius;
          }};
}

Measurement measure_regions(const MeasureRequest& request, Progress& progress) {
  Measurement result{.percents = request.percents};
  const auto add = [&](const char* region, const std::string& title, const auto& selection_for) {
    for (const MeasuredLayer& shown : request.layers) {
      const MeasuredLayer layer = shown.as_in_file();
      Measurement::Row& row = result.rows.emplace_back(layer.row_of(measure_selection(
          layer.voxels(), selection_for(layer), request.median_and_percents(), progress)));
      row.name = layer.name;
      row.region = region;
      row.markup = title;
    }
  };
  const Grid& grid = request.reference;
  for (const Markup& markup : request.markups) {
    if (markup.ruler) {
      result.lengths.push_back(
          {markup.name, grid.distance(to_vec((*markup.ruler)[0]), to_vec((*markup.ruler)[1])),
           grid.unit_name()});
      continue;
    }
    add(markup.shape_name(), markup.name, [&](const MeasuredLayer& layer) {
      return markup.box ? selection_in(layer, *markup.box, grid)
                        : selection_in(layer, markup.sphere.value(), grid);
    });
  }
  // Lengths need no voxels, so a volume that is too large to measure does not stand in their way.
  const bool is_in_chunks = std::ranges::any_of(request.layers, [](const MeasuredLayer& layer) {
    return layer.view.storage->is_in_chunks();
  });
  if (result.rows.empty() && (result.lengths.empty() || !is_in_chunks))
    add("all", "",
        [](const MeasuredLayer& layer) { return Selection{whole_box(layer.view.dims())}; });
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
        values.push_back(layer.value_at(voxel_of(to_vec(at))));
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

}  // namespace

MeasuredLayer::MeasuredLayer(const Layer& layer, const ShownLayer& shown)
    : id(layer.id),
      name(shown.name),
      data(shown.data),
      frame(shown.frame),
      view(shown.exact_view()),
      grid(shown.grid),
      file_grid(shown.file_grid),
      from_reference(shown.from_reference),
      timeline(shown.timeline),
      held_frame(layer.held_frame) {}

void MeasuredLayer::go_to(const Timeline& own, std::int64_t wanted) {
  timeline = own;
  data = own.data;
  if (const Diagnostic* problem = data->notices.find(Code::labels_failed);
      problem != nullptr && !data->labels)
    refuse_file(name, "at {}: {}", own.instant(wanted).text(), problem->text);
  frame = own.own_frame(wanted);
  view = data->labels ? data->labels->numbers[data->labels->index_of(frame)] : data->view(frame);
}

double MeasuredLayer::value_at(const Int3& voxel) const {
  if (!contains(grid.dims, voxel) || (data->unwritten && data->unwritten->holds(voxel))) return NAN;
  return data->labels ? static_cast<double>(data->labels->labels_at(frame, voxel)[0])
                      : data->view(frame).real(voxel);
}

MeasuredLayer MeasuredLayer::as_in_file() const {
  MeasuredLayer layer = *this;
  const std::optional<UnevenSlices>& uneven = layer.data->uneven;
  // Masks are put together only as they are shown.
  if (!uneven || layer.data->recipe.are_masks) return layer;
  layer.view = layer.data->file_view(layer.frame);
  layer.grid = layer.file_grid;
  layer.from_reference = layer.from_reference.then(
      place(uneven->in_file, uneven->shown, Alignment::world).from_reference);
  return layer;
}

MeasuredVoxels MeasuredLayer::voxels() const {
  const std::optional<UnwrittenVoxels>& unwritten = data->unwritten;
  return {view, grid.steps, unwritten ? std::optional(unwritten->states) : std::nullopt};
}

MeasuredRow MeasuredLayer::row_of(const Figures& figures) const {
  return {.values = figures.values,
          .median = figures.percentiles[0],
          .percentiles = {figures.percentiles.begin() + 1, figures.percentiles.end()},
          .unwritten = figures.unwritten,
          .volume = figures.size * std::abs(determinant(grid.axes)),
          .unit = unit()};
}

std::vector<double> MeasureRequest::median_and_percents() const {
  std::vector<double> all{50};
  all.insert(all.end(), percents.begin(), percents.end());
  return all;
}

const Markup* profiled_ruler(const Scene& scene, std::size_t chosen) {
  const Markup* found = nullptr;
  for (std::size_t i = 0; i < scene.markups.size(); ++i) {
    if (!scene.markups[i].ruler) continue;
    found = &scene.markups[i];
    if (i == chosen) break;
  }
  return found;
}

MeasureRequest measure_request(const MeasureChoice& choice, const Scene& scene,
                               const Shown& shown) {
  if (!shown.why_lost.empty() && choice.kind != Measure::time) refuse("{}.", shown.why_lost);
  MeasureRequest request{.kind = choice.kind, .reference = shown.reference(scene).grid};
  // What is measured in each frame.
  Measure kind = choice.kind;
  if (kind == Measure::time) {
    if (shown.frames() == 1) refuse("No layer has more than one frame.");
    request.followed = choice.followed;
    request.timeline = shown.timeline;
    if (choice.followed == Followed::regions) kind = Measure::region;
    if (choice.followed == Followed::labels) kind = Measure::labels;
  }
  if (kind == Measure::labels || kind == Measure::scores) {
    request.layers = values_and_labels(kind, scene, shown);
    return request;
  }
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const ShownLayer& layer = shown.layers[i];
    if (!scene.layers[i].visible || (layer.is_labels && kind == Measure::region)) continue;
    MeasuredLayer& added = request.layers.emplace_back(scene.layers[i], layer);
    if (kind == Measure::profile)
      added.fetch = {layer.texture,
                     resolve_single_fetch(sampler_of(scene.layers[i], layer), layer.view)};
  }
  if (kind == Measure::region) request.markups = scene.markups;
  if (choice.kind == Measure::time)
    std::erase_if(request.markups, [](const Markup& it) { return it.ruler.has_value(); });
  if (request.layers.empty() &&
      std::ranges::none_of(request.markups, [](const Markup& it) { return it.ruler.has_value(); }))
    refuse("No layer with values is shown.");
  if (kind == Measure::profile) {
    const Markup* markup = profiled_ruler(scene, choice.markup);
    if (markup == nullptr) refuse("Choose Ruler, and drag a line in a slice.");
    request.line = markup->ruler.value();
  } else if (kind == Measure::time) {
    request.line.fill(to_array(shown.space(scene).crosshair()));
  }
  return request;
}

Measurement measure(const MeasureRequest& request, Progress& progress) {
  switch (request.kind) {
    case Measure::labels:
    case Measure::scores: return measure_each_label(request, progress);
    case Measure::profile: return measure_profile(request, progress);
    case Measure::time: return measure_through_time(request, progress);
    default: return measure_regions(request, progress);
  }
}

}  // namespace voxscope
