// `voxscope stats`: figures of a volume's values, in all, in a region or for each label.
#include <future>

#include "app/cli/commands.hpp"
#include "app/cli/json_text.hpp"
#include "base/text.hpp"
#include "engine/measuring/measurement.hpp"
#include "engine/scene/documents.hpp"

namespace voxscope {
namespace {

using Row = Measurement::Row;

/// The volume's data as labels. Throws InputError if its values cannot be such.
MeasuredLayer as_labels(const Subject& subject, const Options& options) {
  const Layer& given = subject.scene().layer();
  Layer layer = given;
  layer.is_labels = true;
  if (!options.label_names.empty()) layer.labels.table = options.label_names;
  const LayerDataPtr& values = subject.shown().data;
  Progress unwatched;
  MeasuredLayer labels(layer, subject.shown());
  labels.data = prepare({values->recipe.stored, layer}, {&values, 1}, false, unwatched);
  if (labels.data->notices.size() > values->loaded.notices.size())
    refuse("{}: {}", subject.path(), labels.data->notices.back());
  const std::int64_t frame = options.frame.value_or(subject.scene().frame);
  if (const std::int64_t frames = labels.data->volume.layout.frames; frames > 1 && frame >= frames)
    refuse("{}: there is no frame {}", subject.path(), frame);
  labels.view = labels.data->view(frame);
  return labels;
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
  json.update({{"voxels", row.values.voxels()},
               {"volume", row.volume},
               {"mean", summary.mean},
               {"std", row.values.deviation()},
               {"min", summary.min},
               {"max", summary.max},
               {"nan_count", summary.nan_count},
               {"inf_count", summary.inf_count}});
  return json;
}

void print_json(const Measurement& regions, const Measurement& labels, const std::string& unit) {
  Json json{{"labels", Json::array()}, {"volume_unit", unit.empty() ? Json() : Json(unit + "^3")}};
  for (const Row& row : labels.rows) {
    json["labels"].push_back(
        json_of(row, {{"label", row.label}, {"name", row.name.empty() ? Json() : Json(row.name)}}));
  }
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
    print_line(has_labels ? std::to_string(row.label) : row.region, row.values.voxels(),
               readable(row.volume, 7), readable(summary.mean, 7),
               readable(row.values.deviation(), 7), readable(summary.min, 7),
               readable(summary.max, 7),
               (left_out > 0 ? fmt::format("({} not finite) ", left_out) : "") +
                   (has_labels ? row.name : ""));
  }
}

}  // namespace

int run_stats(const Options& options) {
  // The two files are read side by side.
  std::future<std::pair<MeasuredLayer, std::vector<Path>>> labelling;
  if (options.labels) {
    labelling = std::async(std::launch::async, [&options] {
      Subject subject({.sources = {*options.labels}, .may_connect = options.may_connect},
                      BackendChoice::cpu);
      subject.read_whole();
      return std::pair(as_labels(subject, options), subject.engine.loader().input_files());
    });
  }
  Subject subject(options, BackendChoice::cpu);
  const Scene& scene = subject.scene();
  const bool has_region = options.box || options.sphere;
  if (!has_region) subject.read_whole();
  const Shown& shown = subject.engine.shown();
  const Layout& layout = subject.shown().volume().layout;
  if (!subject.is_saved_scene() &&
      ((layout.frames > 1 && !options.frame) || (layout.components > 1 && !options.component)))
    print_notice(subject.path(), fmt::format("These figures are of frame {}, component {}.",
                                             scene.frame, scene.layer().component));
  Progress unwatched;
  const MeasuredLayer values(scene.layer(), subject.shown());
  MeasureRequest request{.layers = {values},
                         .reference = shown.reference(scene).grid,
                         .box = has_region ? options.box : scene.view.box,
                         .sphere = has_region ? options.sphere : scene.view.sphere};
  const Measurement regions = options.labels ? Measurement{} : measure(request, unwatched);

  std::optional<MeasureRequest> of_labels;
  std::vector<Path> inputs{options.label_names};
  if (options.labels) {
    auto [labels, files] = labelling.get();
    labels.from_reference = values.from_reference.then(lay_on(labels, values.grid, options));
    of_labels = {.kind = Measure::labels, .layers = {values, labels}};
    inputs.insert(inputs.end(), files.begin(), files.end());
  } else if (!has_region && std::ranges::any_of(shown.layers, &ShownLayer::is_labels)) {
    for (const Layer& layer : scene.layers) subject.engine.loader().read_whole_now(layer);
    subject.engine.finish_loading();
    of_labels = measure_request(Measure::labels, scene, shown);
  } else if (!has_region &&
             (!options.label_names.empty() || looks_like_labels(*values.data, false, unwatched))) {
    of_labels = {.kind = Measure::labels, .layers = {values, as_labels(subject, options)}};
  }
  const Measurement labels = of_labels ? measure(*of_labels, unwatched) : Measurement{};
  const Measurement& table = of_labels ? labels : regions;
  if (!options.output.empty()) subject.write_output(options, to_csv(table), inputs);
  if (options.json) print_json(regions, labels, values.unit());
  if (!options.json && options.output.empty()) print_table(table);
  return 0;
}

}  // namespace voxscope
