// `voxscope stats`: figures of a volume's values, in all, in a region or for each label.
#include <future>

#include "app/cli/json_text.hpp"
#include "app/cli/subject.hpp"
#include "base/text.hpp"
#include "engine/measuring/measurement.hpp"
#include "scene/files/documents.hpp"
#include "volume/labels/masks.hpp"

namespace voxscope {
namespace {

using Row = Measurement::Row;

/// The volume's data as labels. Throws InputError if its values cannot be such.
MeasuredLayer as_labels(const Subject& subject, const Options& options,
                        const std::optional<Scan>& scan) {
  Layer layer = subject.scene().layer();
  const LayerDataPtr& values = subject.shown().data;
  const Layout& layout = values->volume.layout;
  Progress unwatched;
  layer.is_labels = true;
  layer.labels.are_masks |=
      options.are_masks || looks_like_class_masks(values->volume, scan, unwatched);
  if (!options.label_names.empty()) layer.labels.table = options.label_names;
  const bool follows_channels = scan && scan->layout.components == layout.components;
  if (follows_channels) layer.component = options.component.value_or(layer.component);
  ShownLayer shown = subject.shown();
  shown.data = prepare({values->recipe.stored, layer}, {&values, 1}, false, unwatched);
  if (!shown.data->label_problem.empty())
    refuse("{}: {}", subject.path(), shown.data->label_problem);
  const std::int64_t frames = shown.volume().layout.frames;
  shown.is_labels = true;
  shown.frame = frames > 1 ? options.frame.value_or(subject.scene().frame) : 0;
  if (shown.frame >= frames) refuse("{}: there is no frame {}", subject.path(), shown.frame);
  const bool is_a_part =
      (frames > 1 && !options.frame) || (shown.volume().layout.components > 1 && !follows_channels);
  if (scan && is_a_part) {
    print_notice(subject.path(), fmt::format("The labels are those of frame {}, component {}. If "
                                             "each is one segment's mask, give --masks.",
                                             shown.frame, shown.data->component));
  }
  return {layer, shown};
}

using Labelling = std::pair<MeasuredLayer, std::vector<Path>>;

Labelling read_labels(const Options& options, const std::shared_future<Scan>& scan) {
  Subject subject({.sources = {*options.labels}, .may_connect = options.may_connect},
                  {.scan = [scan] { return scan.get(); }, .fits_axes = true});
  subject.read_whole();
  subject.print_late_notices();
  return {as_labels(subject, options, scan.get()), subject.input_files()};
}

Mapping lay_on(const MeasuredLayer& labels, const Grid& grid, const Options& options) {
  const bool is_by_index = options.by_index || grid.kind == Grid::Kind::unknown ||
                           labels.grid.kind == Grid::Kind::unknown;
  if (is_by_index && grid.dims != labels.grid.dims) {
    refuse("the volume is {} and its labels are {}, so they cannot be matched voxel by voxel{}",
           dims_text(grid.dims), dims_text(labels.grid.dims),
           options.by_index ? "" : ", and one has no geometry to place it by");
  }
  const Placed placed = place(labels.grid, grid, is_by_index ? Alignment::index : Alignment::world);
  if (!placed.overlaps)
    refuse("the labels do not overlap the volume. --by-index matches them voxel by voxel");
  if (!placed.doubt.empty()) print_notice(labels.name, placed.doubt);
  return placed.from_reference;
}

Json json_of(const Row& row, Json json) {
  const Summary summary = row.values.summary();
  json.update({{"voxels", row.voxels()},
               {"volume", row.volume},
               {"mean", summary.mean},
               {"std", row.values.deviation()},
               {"min", summary.min},
               {"max", summary.max},
               {"nan_count", summary.nan_count},
               {"inf_count", summary.inf_count}});
  if (row.unwritten > 0) json["unwritten_count"] = row.unwritten;
  return json;
}

void print_json(const Measurement& regions, const Measurement& labels, const std::string& unit) {
  Json json{{"labels", Json::array()}, {"volume_unit", unit.empty() ? Json() : Json(unit + "^3")}};
  for (const Row& row : labels.rows) {
    json["labels"].push_back(json_of(row, {{"label", JsonWriter::write(row.label)},
                                           {"name", row.name.empty() ? Json() : Json(row.name)}}));
  }
  for (const Label label : labels.missed_labels)
    json["labels_without_a_row"].push_back(JsonWriter::write(label));
  for (const Row& row : regions.rows) json[row.region] = json_of(row, Json::object());
  fmt::print("{}\n", json_text(json));
}

void print_table(const Measurement& table) {
  const auto print_line = [](const auto&... cells) {
    fmt::print("{}\n", trimmed(fmt::format("{:<10} {:>12} {:>14} {:>13} {:>13} {:>13} {:>13}  {}",
                                           cells...)));
  };
  const bool has_labels = table.kind == Measure::labels;
  const std::string unit = table.rows.empty() ? "" : table.rows[0].unit;
  print_line(has_labels ? "label" : "region", "voxels",
             unit.empty() ? "volume" : fmt::format("volume, {}³", unit), "mean", "std", "min",
             "max", "");
  for (const Row& row : table.rows) {
    const Summary summary = row.values.summary();
    const std::int64_t left_out = summary.nan_count + summary.inf_count;
    print_line(has_labels ? fmt::to_string(row.label) : row.region, row.voxels(),
               readable(row.volume, 7), readable(summary.mean, 7),
               readable(row.values.deviation(), 7), readable(summary.min, 7),
               readable(summary.max, 7),
               (left_out > 0 ? fmt::format("({} not finite) ", left_out) : "") +
                   (row.unwritten > 0 ? fmt::format("({} never written) ", row.unwritten) : "") +
                   (has_labels ? row.name : ""));
  }
}

}  // namespace

int run_stats(const Options& options) {
  // The two files are read side by side. If the first fails, the promise goes first, which ends the
  // wait for it.
  std::future<Labelling> labelling;
  std::promise<Scan> scan;
  if (options.labels)
    labelling =
        std::async(std::launch::async, read_labels, std::cref(options), scan.get_future().share());
  Subject subject(options, {.leaves_out_unwritten = true});
  scan.set_value(subject.shown().data->as_scan());
  const Scene& scene = subject.scene();
  const bool has_region = options.box || options.sphere;
  if (!has_region) subject.read_whole();
  const Shown& shown = subject.engine.shown();
  Progress unwatched;
  const MeasuredLayer values(scene.layer(), subject.shown());
  MeasureRequest request{.layers = {values},
                         .reference = shown.reference(scene).grid,
                         .box = has_region ? options.box : scene.view.box,
                         .sphere = has_region ? options.sphere : scene.view.sphere};
  const Measurement regions = options.labels ? Measurement{} : measure(request, unwatched);

  std::optional<MeasureRequest> of_labels;
  std::vector<Path> inputs;
  if (options.labels) {
    auto [labels, files] = labelling.get();
    labels.from_reference = values.from_reference.then(lay_on(labels, values.grid, options));
    of_labels = {.kind = Measure::labels, .layers = {values, labels}};
    inputs = files;
  } else if (!has_region && std::ranges::any_of(shown.layers, &ShownLayer::is_labels)) {
    for (const Layer& layer : scene.layers) subject.engine.loader().read_whole_now(layer);
    subject.engine.finish_loading();
    of_labels = measure_request(Measure::labels, scene, shown);
  } else if (!has_region &&
             (!options.label_names.empty() || options.are_masks ||
              looks_like_labels(*values.data, false, unwatched) ||
              (!options.frame && !options.component &&
               looks_like_class_masks(values.data->volume, std::nullopt, unwatched)))) {
    of_labels = {.kind = Measure::labels,
                 .layers = {values, as_labels(subject, options, std::nullopt)}};
  }
  const Measurement labels = of_labels ? measure(*of_labels, unwatched) : Measurement{};
  const Measurement& table = of_labels ? labels : regions;
  subject.print_late_notices();
  for (const std::string& notice : labels.notices) print_notice("note", notice);
  // Masks that have been put together are all in the table.
  const Layout& layout =
      (of_labels && !options.labels ? of_labels->layers[1] : values).data->volume.layout;
  if (!subject.is_saved_scene() &&
      ((layout.frames > 1 && !options.frame) || (layout.components > 1 && !options.component)))
    print_notice(subject.path(), fmt::format("These figures are of frame {}, component {}.",
                                             scene.frame, scene.layer().component));
  if (!options.output.empty()) subject.write_output(options, to_csv(table), inputs);
  if (options.json) print_json(regions, labels, values.unit());
  if (!options.json && options.output.empty()) print_table(table);
  return 0;
}

}  // namespace voxscope
