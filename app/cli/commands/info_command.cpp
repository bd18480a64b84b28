// The command that describes a volume.
#include <fmt/ranges.h>

#include "app/cli/subject.hpp"
#include "base/os/system.hpp"
#include "volume/analysis/measures.hpp"
#include "volume/axes.hpp"
#include "volume/chunks/chunked_view.hpp"

namespace voxscope {
namespace {

struct InfoOptions : VolumeOptions {
  bool json = false;
  std::vector<Int3> voxels;
};

constexpr std::int64_t most_chunks = 1 << 18;

/// What was read of the values.
struct Summaries {
  std::optional<Summary> summary;  ///< Of one frame and component,
  std::optional<Summary> whole;    ///< and of all.
  std::optional<Diagnostic> why_not;
};

Summaries read_summaries(const Subject& subject) {
  Progress unwatched;
  const Volume& volume = subject.shown().volume();
  const VoxelView& view = subject.shown().exact_view();
  if (const auto& unwritten = subject.shown().data->unwritten) {
    const Summary written = summarize_written(view, unwritten->states, unwatched);
    return {written, volume.layout.components == 1 ? std::optional(written) : std::nullopt};
  }
  bool is_rest_in_reach = !subject.shown().is_labels;
  if (subject.shown().is_in_chunks()) {
    const ChunkedView chunks = ChunkedView::levels_of(view)[0];
    if (const std::int64_t count = voxel_count(chunks.cells()); count > most_chunks) {
      return {.why_not = a_warning(
                  Code::partial,
                  "Its values are not read: they are in {} chunks, over the limit of {}.{}", count,
                  most_chunks, chunks.array->coarser.empty() ? "" : " --level chooses fewer.")};
    }
    is_rest_in_reach &= !chunks.array->is_remote() && chunks.array->grid().count() <= most_chunks;
  }
  Summaries summaries;
  if (volume.layout.frames * volume.layout.components == 1) {
    summaries.whole = summaries.summary = summarize(view, unwatched);
  } else if (is_rest_in_reach && volume.storage->size() <= physical_memory()) {
    std::tie(summaries.summary, summaries.whole) =
        std::tuple_cat(summarize_with_rest(view, volume, unwatched));
  } else {
    summaries.summary = summarize(view, unwatched);
  }
  view.storage->check_intact();
  // The other steps of a series are not read.
  if (subject.shown().timeline.frames() > volume.layout.frames) summaries.whole.reset();
  return summaries;
}

/// With every digit of a 64-bit integer. `end` is 0 for the minimum, and 1 for the maximum.
std::string end_text(const Summary& summary, std::size_t end) {
  return summary.integer_range ? fmt::format("{:.0f}", (*summary.integer_range)[end])
                               : fmt::format("{:.9g}", end == 0 ? summary.min : summary.max);
}

Json summary_json(const Summary& summary) {
  const bool is_long = summary.integer_range.has_value();
  return {{"min", is_long ? Json::parse(end_text(summary, 0)) : Json(summary.min)},
          {"max", is_long ? Json::parse(end_text(summary, 1)) : Json(summary.max)},
          {"mean", summary.mean},
          {"nan_count", summary.nan_count},
          {"inf_count", summary.inf_count}};
}

Json geometry_json(const Geometry& geometry) {
  Json affine = geometry.affine;
  affine.push_back({0.0, 0.0, 0.0, 1.0});
  const bool is_anatomical = geometry.kind == Geometry::Kind::anatomical;
  return {{"spacing", geometry.is_known() ? Json(geometry.spacing()) : Json()},
          {"spacing_unit", geometry.unit.empty() ? Json() : Json(geometry.unit)},
          {"affine", geometry.is_known() ? affine : Json()},
          {"ras_affine", is_anatomical ? affine : Json()},
          {"origin", is_anatomical || geometry.origin() == dvec3(0)
                         ? Json()
                         : Json(to_array(geometry.origin()))}};
}

std::vector<Instant> instants_of(const Timeline& timeline) {
  const bool has_any = timeline.series || timeline.instant(0).time;
  std::vector<Instant> instants(has_any ? static_cast<std::size_t>(timeline.frames()) : 1);
  for (std::int64_t frame = 0; Instant& instant : instants) instant = timeline.instant(frame++);
  return instants;
}

Json voxel_json(const VoxelView& view, const Int3& at) {
  if (kind_of(view.layout.dtype) == 'f' || view.scale != ValueScale{}) return view.real(at);
  return Json::parse(view.stored_text(at));
}

Json info_json(const Subject& subject, const Summaries& summaries,
               const std::vector<Int3>& voxels) {
  const ShownLayer& layer = subject.shown();
  const Volume& volume = layer.volume();
  Json json{{"dims", volume.layout.dims},
            {"frames", layer.timeline.frames()},
            {"components", volume.layout.components},
            {"dtype", name_of(volume.stored_type.value_or(volume.layout.dtype))}};
  json.update(geometry_json(corrected(volume, subject.scene().layer().placement)));
  json.update(
      {{"axes", roles_of(volume.axes)},
       {"datasets", Json::array()},
       {"levels", volume.pyramid.empty() ? std::vector{volume.layout.dims} : volume.pyramid},
       {"frame", layer.instant.frame},
       {"time", layer.instant.time ? Json(*layer.instant.time) : Json()},
       {"component", layer.data->component}});
  json.update(instants_json(instants_of(layer.timeline)));
  json.update(summary_json(summaries.summary.value_or(Summary{})));
  json.update({{"whole", summaries.whole ? summary_json(*summaries.whole) : Json()},
               {"voxels", Json::array()},
               {"notices", texts_json(volume.notices)}});
  if (!summaries.summary) {
    json["nan_count"] = json["inf_count"] = nullptr;
    json["notices"].push_back(summaries.why_not->text);
  }
  for (const Choice& choice : volume.choices) json["datasets"].push_back(choice.key);
  for (const Int3& at : voxels) json["voxels"].push_back(voxel_json(layer.exact_view(), at));
  return json;
}

void print_geometry(const Geometry& geometry) {
  if (!geometry.is_known()) return;
  fmt::print("  spacing  {:.7g} {}{}\n", fmt::join(geometry.spacing(), " × "), geometry.unit,
             are_even(geometry.steps) ? "" : ", on average");
  const bool is_anatomical = geometry.kind == Geometry::Kind::anatomical;
  if (is_anatomical || !geometry.is_upright()) {
    for (std::size_t row = 0; row < 3; ++row)
      fmt::print("  to {}     {:11.6g}\n", (is_anatomical ? "RAS" : "xyz")[row],
                 fmt::join(geometry.affine[row], " "));
  } else if (geometry.origin() != dvec3(0)) {
    fmt::print("  origin   {:.7g} {}\n", fmt::join(to_array(geometry.origin()), ", "),
               geometry.unit);
  }
}

void print_summaries(const Summaries& summaries, const ShownLayer& layer) {
  const auto print = [](const char* title, const Summary& summary, const std::string& covered) {
    fmt::print("  {:<8} {} to {}, mean {:.9g}; {} NaN, {} infinite{}\n", title,
               end_text(summary, 0), end_text(summary, 1), summary.mean, summary.nan_count,
               summary.inf_count, covered);
  };
  const Layout& layout = layer.volume().layout;
  std::vector<std::string> part;
  if (layer.timeline.frames() > 1) part.push_back(fmt::format("frame {}", layer.instant.frame));
  if (layout.components > 1) part.push_back(fmt::format("component {}", layer.data->component));
  if (layer.data->unwritten) part.emplace_back("the voxels that were written");
  if (summaries.summary)
    print("values", *summaries.summary,
          part.empty() ? "" : fmt::format(", in {}", fmt::join(part, ", ")));
  if (summaries.whole && layout.frames * layout.components > 1)
    print("whole", *summaries.whole, "");
}

void print_info(const Subject& subject, const Summaries& summaries,
                const std::vector<Int3>& voxels) {
  const Volume& volume = subject.shown().volume();
  const VoxelView& view = subject.shown().exact_view();
  fmt::print("{}\n  voxels   {}\n", volume.name, describe_as_stored(volume));
  const Timeline& timeline = subject.shown().timeline;
  if (const Instant first = timeline.instant(0); first.step || first.time) {
    fmt::print("  time     {}{}\n", first.text(),
               timeline.frames() == 1
                   ? ""
                   : fmt::format(" to {}, in {} frames", timeline.instant(INT64_MAX).text(),
                                 timeline.frames()));
  }
  print_geometry(corrected(volume, subject.scene().layer().placement));
  if (volume.scale != ValueScale{})
    fmt::print("  real     stored × {:.9g} + {:.9g}\n", volume.scale.slope, volume.scale.intercept);
  for (std::size_t level = 0; volume.pyramid.size() > 1 && level < volume.pyramid.size(); ++level)
    fmt::print("  level {:<2} {}\n", level, dims_text(volume.pyramid[level]));
  print_summaries(summaries, subject.shown());
  for (const Int3& at : voxels) {
    fmt::print(
        "  ({}) = {}\n", fmt::join(at, ", "),
        view.scale == ValueScale{} ? view.stored_text(at) : fmt::format("{}", view.real(at)));
  }
}

int run_info(const InfoOptions& options) {
  const Subject subject(options, {});
  for (const Int3& at : options.voxels) {
    if (!contains(subject.view().dims(), at)) {
      refuse_file(subject.path(), "voxel {} is outside its {}", fmt::join(at, ","),
                  dims_text(subject.view().dims()));
    }
  }
  const Summaries summaries = read_summaries(subject);
  if (summaries.why_not) subject.tell_about(*summaries.why_not);
  subject.print_late_notices();
  subject.tell_of_overlaps();
  if (options.json) {
    print_json(info_json(subject, summaries, options.voxels));
  } else {
    print_info(subject, summaries, options.voxels);
  }
  return 0;
}

}  // namespace

void declare_info(CommandSetup& add) {
  auto& options = add.runs<InfoOptions>(run_info);
  add.file().required();
  add.flag("--json", options.json, "Print JSON");
  add.add(
         "--voxel", "x,y,z",
         [&options](const std::string& text) {
           options.voxels.push_back(list_of<3>(read_number<std::int64_t>)(text));
         },
         "Also print this voxel's value; may be repeated")
      .repeatable();
}

}  // namespace voxscope
