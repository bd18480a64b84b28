// `voxscope diff`: whether two volumes hold the same values in the same places, or where two
// captured runs part.
#include "app/cli/subject.hpp"
#include "base/text.hpp"
#include "capture/diff/parting.hpp"
#include "session/openings.hpp"
#include "volume/chunks/whole.hpp"

namespace voxscope {
namespace {

struct DiffOptions : VolumeOptions {
  std::optional<double> tolerance;
  bool by_index = false;
  bool json = false;
};

struct DiffOutcome {
  Difference difference;
  std::int64_t frame = 0;  ///< Of the largest error.
  std::int64_t component = 0;
};

/// The one that was asked for, or else all, of which both must have as many.
std::pair<std::int64_t, std::int64_t> range_of(std::optional<std::int64_t> given, std::int64_t in_a,
                                               std::int64_t in_b, std::string_view what) {
  if (given) return {*given, *given + 1};
  if (in_a != in_b)
    refuse(
        "A has {} {}s and B has {}. Choose one with --{}, or set the roles of their axes with "
        "--axes",
        in_a, what, in_b, what);
  return {0, in_a};
}

Matching match(const ShownLayer& a, const ShownLayer& b, const DiffOptions& options) {
  const bool is_by_index =
      options.by_index || a.grid.kind == Grid::Kind::unknown || b.grid.kind == Grid::Kind::unknown;
  if (is_by_index && a.grid.dims != b.grid.dims) {
    refuse("A is {} and B is {}, so they cannot be compared voxel by voxel{}",
           dims_text(a.grid.dims), dims_text(b.grid.dims),
           options.by_index ? "" : ", and one has no geometry to place it by");
  }
  const Placed placed = place(b.grid, a.grid, is_by_index ? Alignment::index : Alignment::world);
  if (placed.overlaps && placed.doubt) tell(placed.doubt->about(b.data->recipe.source.path));
  Matching matching =
      is_by_index ? Matching{} : matching_between(a.grid, placed.from_reference, b.grid);
  matching.tolerance = options.tolerance.value_or(0);
  if (matching.is_exact()) return matching;
  Progress unwatched;
  matching.takes_nearest = options.sampler.filter ? options.sampler.filter == Filter::point
                                                  : looks_like_labels(*b.data, true, unwatched);
  tell(
      a_note(Code::placement, "The grids differ, so {}.",
             matching.takes_nearest ? "B's nearest voxel is taken" : "B is interpolated linearly"));
  return matching;
}

void print_verdict(const DiffOutcome& verdict, const Volume& a, const DiffOptions& options,
                   bool passes) {
  const Difference& found = verdict.difference;
  const Int3 at = voxel_at(a.layout.dims, found.largest_at);
  const bool has_error = found.largest > 0 || found.mismatches > 0;
  if (options.json) {
    const auto if_any = [has_error](const Json& value) { return has_error ? value : Json(); };
    const bool has_largest = found.mismatches == 0 && found.compared > 0;
    const Json json{{"largest", has_largest ? Json(found.largest) : Json()},
                    {"rms", found.compared > 0 ? Json(found.rms()) : Json()},
                    {"differing", found.differing},
                    {"at", if_any(at)},
                    {"frame", if_any(verdict.frame)},
                    {"component", if_any(verdict.component)},
                    {"compared", found.compared},
                    {"outside", found.outside},
                    {"mismatches", found.mismatches},
                    {"largest_finite", found.largest},
                    {"passes", options.tolerance ? Json(passes) : Json()}};
    return print_json(json);
  }
  fmt::print("{} of {} values differ{}\n", counted(found.differing), counted(found.compared),
             options.tolerance > 0 ? fmt::format(" by more than {}", *options.tolerance) : "");
  if (found.outside > 0)
    fmt::print("  outside  {} more of A lie outside B\n", counted(found.outside));
  if (!has_error) return;
  if (found.mismatches > 0)
    fmt::print("  NaN, inf {} on one side only\n", counted(found.mismatches));
  fmt::print("  largest  {:.9g}\n  rms      {:.9g}\n  at       {}{}{}\n", found.largest,
             found.rms(), fmt::join(at, ","),
             a.layout.frames > 1 || a.series ? fmt::format(", frame {}", verdict.frame) : "",
             a.layout.components > 1 ? fmt::format(", component {}", verdict.component) : "");
}

Json parting_json(const capture::Parting& it) {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  const Difference& found = it.difference;
  Json json{
      {"event_a", or_null(it.events.a)},
      {"event_b", or_null(it.events.b)},
      {"kernel", it.kernel},
      {"differing", found.differing},
      {"largest", found.mismatches == 0 && found.differing > 0 ? Json(found.largest) : Json()},
      {"cause", name_of(it.cause)},
      {"text", it.text}};
  const auto key = [](const capture::Item& item) {
    return dataset_key(item.event, item, capture::Moment::after);
  };
  if (it.items)
    json.update({{"dataset_a", key(it.items->first)}, {"dataset_b", key(it.items->second)}});
  return json;
}

int diff_runs(const DiffOptions& options) {
  Progress unwatched;
  const capture::RunDiff diff = compare_runs(*capture::open_capture(options.sources[0].path),
                                             *capture::open_capture(options.sources[1].path),
                                             options.tolerance.value_or(0), unwatched);
  const bool passes = !diff.first && diff.is_complete;
  if (!options.json) fmt::print("{}\n", printable(diff.verdict()));
  for (const Diagnostic& notice : diff.notices) tell(notice);
  if (options.json)
    print_json({{"first", diff.first ? parting_json(*diff.first) : Json()},
                {"equal", diff.equal},
                {"unseen", diff.unseen},
                {"complete", diff.is_complete},
                {"passes", options.tolerance ? Json(passes) : Json()}});
  return options.tolerance && !passes ? exit_check_failed : 0;
}

int run_diff(const DiffOptions& options) {
  if (std::ranges::all_of(options.sources, is_whole_capture)) return diff_runs(options);
  Subject first(options, {});
  Subject second(options,
                 {.file = 1, .scan = [scan = first.shown().data->as_scan()] { return scan; }});
  for (Subject* subject : {&first, &second}) {
    subject->read_whole();
    subject->print_late_notices();
  }
  const Volume& a = first.shown().volume();
  const Volume& b = second.shown().volume();
  const auto [first_frame, end_frame] = range_of(options.frame, first.shown().timeline.frames(),
                                                 second.shown().timeline.frames(), "frame");
  const auto [first_component, end_component] =
      range_of(options.component, a.layout.components, b.layout.components, "component");
  const Matching matching = match(first.shown(), second.shown(), options);
  DiffOutcome verdict;
  Progress unwatched;
  for (std::int64_t frame = first_frame; frame < end_frame; ++frame) {
    const auto volume_at = [&](const Subject& subject) {
      const Timeline timeline = subject.shown().timeline.at(frame, false, unwatched);
      return std::pair(read_whole(timeline.data->volume, unwatched), timeline.own_frame(frame));
    };
    const auto [of_a, frame_in_a] = volume_at(first);
    const auto [of_b, frame_in_b] = volume_at(second);
    for (std::int64_t component = first_component; component < end_component; ++component) {
      if (!verdict.difference.merge(compare_volumes(of_a.view(frame_in_a, component),
                                                    of_b.view(frame_in_b, component), matching,
                                                    unwatched)))
        continue;
      verdict.frame = frame;
      verdict.component = component;
    }
    of_a.storage->check_intact();
    of_b.storage->check_intact();
  }
  if (verdict.difference.compared == 0)
    refuse("A and B do not overlap in the world. --by-index compares them voxel by voxel");
  const bool passes = verdict.difference.differing == 0 && verdict.difference.outside == 0;
  print_verdict(verdict, a, options, passes);
  return options.tolerance && !passes ? exit_check_failed : 0;
}

}  // namespace

void declare_diff(CommandSetup& add) {
  auto& options = add.runs<DiffOptions>(run_diff);
  add.file("A", "Each of its voxels is compared; or of a capture, each launch").required();
  add.file("B", "With its value at the same place in the world").required();
  add.value("--tolerance", "T", options.tolerance, between(0.0, 1e300),
            "Exit with 3 if they differ by more than this anywhere");
  add.flag("--by-index", options.by_index, "Ignore where the files say that they lie");
  add.flag("--json", options.json, "Print JSON");
}

}  // namespace voxscope
