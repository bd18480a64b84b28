// The command that describes a volume.
#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/cli/json_text.hpp"
#include "volume/axes.hpp"

namespace voxscope {
namespace {

Json voxel_json(const VoxelView& view, const Int3& at) {
  if (kind_of(view.layout.dtype) == 'f' || view.scale != ValueScale{}) return view.real(at);
  return Json::parse(view.stored_text(at));
}

Json info_json(const Subject& subject, const Summary& summary, const std::vector<Int3>& voxels) {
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
            {"min", summary.min},
            {"max", summary.max},
            {"mean", summary.mean},
            {"nan_count", summary.nan_count},
            {"inf_count", summary.inf_count},
            {"voxels", Json::array()},
            {"notices", volume.notices}};
  if (affine) json["ras_affine"].push_back({0.0, 0.0, 0.0, 1.0});
  for (const Choice& choice : volume.choices) json["datasets"].push_back(choice.key);
  for (const Int3& at : voxels) json["voxels"].push_back(voxel_json(subject.view(), at));
  return json;
}

void print_info(const Subject& subject, const Summary& summary, const std::vector<Int3>& voxels) {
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
  fmt::print("  values   {:.9g} to {:.9g}, mean {:.9g}; {} NaN, {} infinite\n", summary.min,
             summary.max, summary.mean, summary.nan_count, summary.inf_count);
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
  Progress unwatched;
  const Summary summary = summarize(subject.view(), unwatched);
  subject.view().storage->check_intact();
  if (options.json) {
    fmt::print("{}\n", json_text(info_json(subject, summary, options.voxels)));
  } else {
    print_info(subject, summary, options.voxels);
  }
  return 0;
}

}  // namespace voxscope
