// `voxscope stats`: figures of a volume's values, in all, in a region or for each label.
#include <fmt/ranges.h>

#include <future>

#include "app/cli/commands/stats_over_time.hpp"
#include "app/cli/subject.hpp"
#include "base/text.hpp"
#include "engine/measuring/measurement.hpp"
#include "volume/labels/masks.hpp"

namespace voxscope {
namespace {

struct StatsOptions : VolumeOptions {
  std::string labels_dataset;
  std::optional<std::string> against;
  std::string against_dataset;
  std::vector<double> percents;
  Path label_names;
  bool are_masks = false;
  bool by_index = false;
  bool is_over_time = false;
  std::optional<Box> box;
  std::optional<Sphere> sphere;
  Path output;
  bool json = false;
};

using Row = Measurement::Row;

/// The volume's data as labels. Throws InputError if its values cannot be such.
MeasuredLayer as_labels(const Subject& subject, const StatsOptions& options,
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
  const Timeline timeline{prepare({values->recipe.stored, layer}, {&values, 1}, false, unwatched),
                          shown.timeline.series};
  const std::int64_t frames = timeline.frames();
  const std::int64_t frame = frames > 1 ? options.frame.value_or(subject.scene().frame) : 0;
  if (frame >= frames) refuse_file(subject.path(), "there is no frame {}", frame);
  shown.go_to(timeline.at(frame, false, unwatched), frame);
  if (const Diagnostic* problem = shown.data->notices.find(Code::labels_failed))
    refuse_file(subject.path(), "{}", problem->text);
  shown.is_labels = true;
  const bool is_a_part = (frames > 1 && !options.frame && !options.is_over_time) ||
                         (shown.volume().layout.components > 1 && !follows_channels);
  if (scan && is_a_part) {
    subject.tell_about(a_warning(Code::partial,
                                 "The labels are those of frame {}, component {}. If "
                                 "each is one segment's mask, give --masks.",
                                 frame, shown.data->component));
  }
  return {layer, shown};
}

using Labelling = std::pair<MeasuredLayer, std::vector<Path>>;

Labelling read_labels(const StatsOptions& options, Source source, const std::string& dataset,
                      const std::shared_future<Scan>& scan) {
  source.dataset = dataset;
  Subject subject({.sources = {source}, .may_connect = options.may_connect},
                  {.scan = [scan] { return scan.get(); }, .fits_axes = true});
  subject.read_whole();
  subject.print_late_notices();
  return {as_labels(subject, options, scan.get()), subject.input_files()};
}

Mapping lay_on(const MeasuredLayer& labels, const Grid& grid, const StatsOptions& options) {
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
  if (placed.doubt) tell(placed.doubt->about(labels.name));
  return placed.from_reference;
}

/// With the layout that the options give to files of its kind.
Source source_against(const StatsOptions& options) {
  const Source& other = options.second ? *options.second : options.sources[0];
  Source source =
      Path(*options.against).extension() == Path(other.path).extension() ? other : Source{};
  source.path = source_path_for(*options.against);
  return source;
}

Json json_of(const Row& row, Json json) {
  const Summary summary = row.values.summary();
  json.update({{"voxels", row.voxels()},
               {"volume", row.volume},
               {"mean", summary.mean},
               {"std", row.values.deviation()},
               {"min", summary.min},
               {"max", summary.max},
               {"median", row.median},
               {"nan_count", summary.nan_count},
               {"inf_count", summary.inf_count}});
  if (!row.percentiles.empty()) json["percentiles"] = row.percentiles;
  if (const std::optional<Score>& score = row.score) {
    json.update({{"dice", score->dice},
                 {"iou", score->iou},
                 {"hausdorff95", score->hausdorff95},
                 {"against_voxels", score->against_voxels}});
  }
  if (row.unwritten > 0) json["unwritten_count"] = row.unwritten;
  return json;
}

void print_stats(const Measurement& regions, const Measurement& labels, const std::string& unit) {
  Json json{{"labels", Json::array()}, {"volume_unit", unit.empty() ? Json() : Json(unit + "^3")}};
  for (const Row& row : labels.rows) {
    json["labels"].push_back(json_of(row, {{"label", JsonWriter::write(row.label)},
                                           {"name", row.name.empty() ? Json() : Json(row.name)}}));
  }
  for (const Label label : labels.missed_labels)
    json["labels_without_a_row"].push_back(JsonWriter::write(label));
  if (labels.kind == Measure::scores) json["length_unit"] = labels.length_unit;
  for (const Row& row : regions.rows) {
    if (!json.contains(row.region)) json[row.region] = json_of(row, Json::object());
    if (!row.markup.empty())
      json["regions"].push_back(json_of(row, {{"name", row.markup}, {"shape", row.region}}));
  }
  for (const auto& [name, length, length_unit] : regions.lengths)
    json["rulers"].push_back({{"name", name}, {"length", length}, {"length_unit", length_unit}});
  print_json(json);
}

void print_table(const Measurement& table) {
  const auto print_line = [](const std::string& first, const std::vector<std::string>& figures,
                             const std::string& rest) {
    fmt::print("{}\n",
               trimmed(fmt::format("{:<10} {:>13}  {}", first, fmt::join(figures, " "), rest)));
  };
  const bool has_labels = table.kind != Measure::region;
  const std::string unit = table.rows.empty() ? "" : table.rows[0].unit;
  std::vector<std::string> cells{
      "voxels", unit.empty() ? "volume" : fmt::format("volume, {}³", unit),
      "mean",   "std",
      "min",    "max",
      "median"};
  for (const double percent : table.percents) cells.push_back(fmt::format("{}%", percent));
  if (table.kind == Measure::scores)
    cells.insert(cells.end(), {"against", "dice", "iou", "hausdorff95"});
  print_line(has_labels ? "label" : "region", cells, "");
  for (const Row& row : table.rows) {
    const Summary summary = row.values.summary();
    cells = {fmt::to_string(row.voxels())};
    const auto add = [&](const std::vector<double>& figures) {
      for (const double figure : figures) cells.push_back(readable(figure, 7));
    };
    add({row.volume, summary.mean, row.values.deviation(), summary.min, summary.max, row.median});
    add(row.percentiles);
    if (row.score) {
      cells.push_back(fmt::to_string(row.score->against_voxels));
      add({row.score->dice, row.score->iou, row.score->hausdorff95});
    }
    const std::int64_t left_out = summary.nan_count + summary.inf_count;
    print_line(has_labels ? fmt::to_string(row.label) : row.region, cells,
               (left_out > 0 ? fmt::format("({} not finite) ", left_out) : "") +
                   (row.unwritten > 0 ? fmt::format("({} never written) ", row.unwritten) : "") +
                   (has_labels ? row.name : row.markup));
  }
  for (const auto& [name, length, length_unit] : table.lengths)
    print_line("ruler", {readable(length, 7)}, fmt::format("{}  {}", length_unit, name));
}

int write_means(const Subject& subject, MeasureRequest request, const StatsOptions& options,
                const std::vector<Path>& inputs) {
  std::vector<Timeline> timelines;
  std::ranges::transform(request.layers, std::back_inserter(timelines), &MeasuredLayer::timeline);
  request.kind = Measure::time;
  request.timeline = leading_timeline(timelines);
  Progress unwatched;
  const Measurement means = measure(request, unwatched);
  if (subject.shown().volume().layout.components > 1 && !options.component &&
      !subject.is_saved_scene())
    subject.tell_about(a_note(Code::partial, "These figures are of component 0."));
  if (!options.output.empty()) subject.write_output(options.output, to_csv(means), inputs);
  if (options.json) print_curves_as_json(means);
  if (!options.json && options.output.empty()) print_curves(means);
  return 0;
}

int run_stats(StatsOptions options) {
  if (options.sources.empty()) refuse_usage("stats needs a FILE, or --labels");
  // With no scan, the labels are measured in their own voxels.
  const bool has_no_scan = options.second && options.sources[0].path == Source{}.path;
  if (has_no_scan) {
    options.sources = {*std::exchange(options.second, std::nullopt)};
    options.sources[0].dataset = options.labels_dataset;
  }
  // The files are read side by side. If the first fails, the promise goes first, which ends the
  // wait for it.
  std::future<Labelling> labelling;
  std::future<Labelling> against;
  std::promise<Scan> scan;
  const auto start_reading = [&, shared = scan.get_future().share()](const Source& source,
                                                                     const std::string& dataset) {
    return std::async(std::launch::async, read_labels, std::cref(options), source, dataset, shared);
  };
  if (options.second) labelling = start_reading(*options.second, options.labels_dataset);
  if (options.against) against = start_reading(source_against(options), options.against_dataset);
  Subject subject(options, {.leaves_out_unwritten = true, .other_input = options.label_names});
  scan.set_value(subject.shown().data->as_scan());
  const Scene& scene = subject.scene();
  const bool has_region = options.box || options.sphere;
  if (!has_region) subject.read_whole();
  const Shown& shown = subject.engine.shown();
  Progress unwatched;
  const MeasuredLayer values(scene.layer(), subject.shown());
  MeasureRequest request{.layers = {values},
                         .reference = shown.reference(scene).grid,
                         .markups = has_region ? std::vector<Markup>() : scene.markups,
                         .percents = options.percents};
  if (options.box) request.markups.push_back({.box = options.box});
  if (options.sphere) request.markups.push_back({.sphere = options.sphere});
  const Measurement regions = options.second || options.against || options.is_over_time
                                  ? Measurement{}
                                  : measure(request, unwatched);

  std::optional<MeasureRequest> of_labels;
  std::vector<Path> inputs;
  if (options.second) {
    auto [labels, files] = labelling.get();
    labels.from_reference = values.from_reference.then(lay_on(labels, values.grid, options));
    of_labels = {.kind = Measure::labels, .layers = {values, labels}};
    inputs = files;
  } else if (!has_region && std::ranges::any_of(shown.layers, &ShownLayer::is_labels)) {
    for (const Layer& layer : scene.layers) subject.engine.loader().read_whole_now(layer);
    subject.engine.finish_loading();
    of_labels = measure_request({Measure::labels}, scene, shown);
  } else if (!has_region &&
             (has_no_scan || options.against || !options.label_names.empty() || options.are_masks ||
              looks_like_labels(*values.data, false, unwatched) ||
              (!options.frame && !options.component &&
               looks_like_class_masks(values.data->volume, std::nullopt, unwatched)))) {
    of_labels = {.kind = Measure::labels,
                 .layers = {values, as_labels(subject, options, std::nullopt)}};
  }
  if (of_labels) of_labels->percents = options.percents;
  if (options.against) {
    auto [labels, files] = against.get();
    const MeasuredLayer& first = of_labels.value().layers[0];
    labels.from_reference = first.from_reference.then(lay_on(labels, first.grid, options));
    of_labels->kind = Measure::scores;
    of_labels->layers.push_back(labels);
    inputs.insert(inputs.end(), files.begin(), files.end());
  }
  if (options.is_over_time) {
    MeasureRequest means = of_labels.value_or(request);
    std::erase_if(means.markups, [](const Markup& it) { return it.ruler.has_value(); });
    means.followed = of_labels ? Followed::labels : Followed::regions;
    return write_means(subject, std::move(means), options, inputs);
  }
  const Measurement labels = of_labels ? measure(*of_labels, unwatched) : Measurement{};
  const Measurement& table = of_labels ? labels : regions;
  subject.print_late_notices();
  std::ranges::for_each(labels.notices, tell);
  // Masks that have been put together are all in the table.
  const Layout& layout =
      (of_labels && !options.second ? of_labels->layers[1] : values).data->volume.layout;
  if (!subject.is_saved_scene() &&
      (((layout.frames > 1 || values.timeline.frames() > values.timeline.frames_a_step()) &&
        !options.frame) ||
       (layout.components > 1 && !options.component)))
    subject.tell_about(a_note(Code::partial, "These figures are of frame {}, component {}.",
                              scene.frame, scene.layer().component));
  if (!options.output.empty()) subject.write_output(options.output, to_csv(table), inputs);
  if (options.json) print_stats(regions, labels, values.unit());
  if (!options.json && options.output.empty()) print_table(table);
  return 0;
}

}  // namespace

void declare_stats(CommandSetup& add) {
  auto& options = add.runs<StatsOptions>(run_stats);
  add.file("FILE", "The volume. Without it, the labels are measured in their own voxels");
  const Option labels =
      add.text("--labels", "FILE", add.files.second, "Each voxel takes the nearest of these");
  add.text("--labels-dataset", "PATH", options.labels_dataset, "One of several in that file")
      .needs(labels);
  const Option against =
      add.text("--against", "FILE", options.against, "Other labels to score them against");
  add.text("--against-dataset", "PATH", options.against_dataset, "One of several in that file")
      .needs(against);
  add.value("--percentiles", "P[,...]", options.percents, list_up_to(101, between(0.0, 100.0)),
            "Besides the median; from 0 to 100");
  add.text("--names", "FILE", options.label_names, "A table of the labels' names");
  add.flag("--masks", options.are_masks,
           "Each frame or component of the labels is one segment's mask");
  add.flag("--by-index", options.by_index, "Ignore where the files say that they lie");
  add.value("--box", "x,y,z,x,y,z", options.box, read_box, "Its first voxel and its last")
      .excludes(labels)
      .excludes(against);
  add.value("--sphere", "x,y,z,RADIUS", options.sphere, read_sphere,
            "Around a voxel, with the radius in the file's unit of length")
      .excludes(labels)
      .excludes(against);
  add.flag("--over-time", options.is_over_time,
           "The mean in every frame: of all, of the region or of each label")
      .excludes(against)
      .excludes("--frame")
      .excludes("--percentiles");
  add.flag("--json", options.json, "Print JSON");
  add.output(options.output, "OUT.csv", {".csv"}, "Where to write the table");
}

}  // namespace voxscope
