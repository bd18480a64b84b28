// The command that describes a volume.
#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/cli/json_text.hpp"
#include "base/system.hpp"
#include "volume/axes.hpp"
#include "volume/chunks/chunked_view.hpp"
#include "volume/chunks/wish.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t most_chunks = 1 << 18;

/// What was read of the values.
struct Figures {
  std::optional<Summary> summary;
  std::string why_not;
};

/// So that damage in another frame or component is found too.
void read_other_chunks(const ChunkedView& view, Progress& progress) {
  const ChunkGrid& grid = view.array->grid();
  if (view.array->is_remote() || grid.bytes() > physical_memory() || grid.count() > most_chunks)
    return;
  std::vector<std::int64_t> others;
  for (std::int64_t number = 0; number < grid.count(); ++number) {
    if (!view.cell_of(number)) others.push_back(number);
  }
  ChunkWish(view.array, others, Urgency::one_pass).wait(progress);
}

Figures read_figures(const Subject& subject) {
  Progress unwatched;
  if (subject.shown().is_in_chunks()) {
    const ChunkedView view = ChunkedView::levels_of(subject.view())[0];
    if (const std::int64_t count = voxel_count(view.cells()); count > most_chunks) {
      return {.why_not = fmt::format(
                  "Its values are not read: they are in {} chunks, over the limit of {}.{}", count,
                  most_chunks, view.array->coarser.empty() ? "" : " --level chooses fewer.")};
    }
    read_other_chunks(view, unwatched);
  }
  const Summary summary = summarize(subject.view(), unwatched);
  subject.view().storage->check_intact();
  return {summary};
}

Json voxel_json(const VoxelView& view, const Int3& at) {
  if (kind_of(view.layout.dtype) == 'f' || view.scale != ValueScale{}) return view.real(at);
  return Json::parse(view.stored_text(at));
}

Json info_json(const Subject& subject, const Figures& figures, const std::vector<Int3>& voxels) {
  const Summary summary = figures.summary.value_or(Summary{});
  const Volume& volume = subject.shown().volume();
  const auto [spacing, affine, origin] =
      corrected(volume.geometry, subject.scene().layer().placement);
  const std::string& unit = subject.shown().grid.unit;
  Json json{{"dims", volume.layout.dims},
            {"frames", volume.layout.frames},
            {"components", volume.layout.components},
            {"dtype", name_of(volume.layout.dtype)},
            {"spacing", spacing ? Json(*spacing) : Json()},
            {"spacing_unit", unit.empty() ? Json() : Json(unit)},
            {"ras_affine", affine ? Json(*affine) : Json()},
            {"origin", origin ? Json(*origin) : Json()},
            {"axes", roles_of(volume.axes)},
            {"datasets", Json::array()},
            {"levels", volume.pyramid.empty() ? std::vector{volume.layout.dims} : volume.pyramid},
            {"min", summary.min},
            {"max", summary.max},
            {"mean", summary.mean},
            {"nan_count", summary.nan_count},
            {"inf_count", summary.inf_count},
            {"voxels", Json::array()},
            {"notices", volume.notices}};
  if (!figures.summary) {
    json["nan_count"] = json["inf_count"] = nullptr;
    json["notices"].push_back(figures.why_not);
  }
  if (affine) json["ras_affine"].push_back({0.0, 0.0, 0.0, 1.0});
  for (const Choice& choice : volume.choices) json["datasets"].push_back(choice.key);
  for (const Int3& at : voxels) json["voxels"].push_back(voxel_json(subject.view(), at));
  return json;
}

void print_info(const Subject& subject, const Figures& figures, const std::vector<Int3>& voxels) {
  const Volume& volume = subject.shown().volume();
  const Geometry geometry = corrected(volume.geometry, subject.scene().layer().placement);
  const std::string& unit = subject.shown().grid.unit;
  fmt::print("{}\n  voxels   {}\n", volume.name, describe(volume.layout));
  if (const auto& spacing = geometry.spacing)
    fmt::print("  spacing  {:.7g} {}\n", fmt::join(*spacing, " × "), unit);
  if (const auto& origin = geometry.origin)
    fmt::print("  origin   {:.7g} {}\n", fmt::join(*origin, ", "), unit);
  if (const auto& affine = geometry.ras_affine) {
    for (std::size_t row = 0; row < 3; ++row)
      fmt::print("  to {}     {:11.6g}\n", "RAS"[row], fmt::join((*affine)[row], " "));
  }
  if (volume.scale != ValueScale{})
    fmt::print("  real     stored × {:.9g} + {:.9g}\n", volume.scale.slope, volume.scale.intercept);
  for (std::size_t level = 0; volume.pyramid.size() > 1 && level < volume.pyramid.size(); ++level)
    fmt::print("  level {:<2} {}\n", level, dims_text(volume.pyramid[level]));
  if (const auto& summary = figures.summary) {
    fmt::print("  values   {:.9g} to {:.9g}, mean {:.9g}; {} NaN, {} infinite\n", summary->min,
               summary->max, summary->mean, summary->nan_count, summary->inf_count);
  }
  for (const Int3& at : voxels) {
    fmt::print("  ({}) = {}\n", fmt::join(at, ", "),
               volume.scale == ValueScale{} ? subject.view().stored_text(at)
                                            : fmt::format("{}", subject.view().real(at)));
  }
}

}  // namespace

int run_info(const Options& options) {
  const Subject subject(options, BackendChoice::cpu);
  for (const Int3& at : options.voxels) {
    if (!contains(subject.view().dims(), at)) {
      refuse("{}: voxel {} is outside its {}", subject.path(), fmt::join(at, ","),
             dims_text(subject.view().dims()));
    }
  }
  const Figures figures = read_figures(subject);
  if (!figures.summary) print_notice(subject.path(), figures.why_not);
  if (options.json) {
    fmt::print("{}\n", json_text(info_json(subject, figures, options.voxels)));
  } else {
    print_info(subject, figures, options.voxels);
  }
  return 0;
}

}  // namespace voxscope
