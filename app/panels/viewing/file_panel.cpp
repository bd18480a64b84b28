// What the chosen layer's file says about itself.
#include <fmt/ranges.h>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"

namespace voxscope {
namespace {

std::string lengths_text(const dvec3& lengths, const std::string& unit) {
  return fmt::format("{:.5g} {}", fmt::join(to_array(lengths), " × "), unit_symbol(unit));
}

void draw_geometry(const Volume& volume) {
  const Grid grid = grid_of(volume);
  if (grid.kind == Grid::Kind::unknown) return ui::readout("file.spacing", "Spacing", "not given");
  ui::readout(
      "file.spacing", "Spacing",
      lengths_text(grid.spacing(), grid.unit) + (are_even(grid.steps) ? "" : ", on average"));
  ui::readout("file.extent", "Extent",
              lengths_text(grid.spacing() * (grid.even(to_vec(grid.dims)) - grid.even(dvec3(0))),
                           grid.unit));
  ui::readout("file.origin", "First voxel",
              fmt::format("({:.5g}) {}", fmt::join(to_array(grid.origin + 0.0), ", "),
                          unit_symbol(grid.unit)));
  if (grid.kind != Grid::Kind::anatomical && grid.is_upright) return;
  const Space space(grid, {});
  const auto heading = [&](std::size_t axis) {
    return space.direction_label(space.to_world()[axis]);
  };
  ui::readout("file.orientation", "Axes run to",
              fmt::format("x {}, y {}, z {}", heading(0), heading(1), heading(2)));
}

}  // namespace

void draw_file_panel(const PanelContext& context) {
  const ShownLayer& layer = context.chosen();
  const Source& source = context.scene.layer().source;
  const Volume& volume = layer.data->file_volume();
  ui::paragraph(source.path, ui::bright);
  if (const SeriesPtr& series = layer.timeline.series; series && !series->is_live) {
    const Path file = series->steps[layer.timeline.step_index(layer.instant.frame)].file;
    ui::readout(
        "file.step", "This step",
        fmt::format("{}, one of {}", file.filename().string(), counted(series->steps.size())));
  }
  for (const Choice& choice : layer.data->loaded.choices) {
    if (choice.key == source.dataset || layer.data->loaded.choices.size() == 1)
      ui::readout("file.dataset", "Holds", choice.description);
  }
  ui::readout("file.voxels", "Voxels", describe_as_stored(volume));
  if (volume.layout.byte_order == ByteOrder::big)
    ui::readout("file.order", "Byte order", "big-endian");
  if (volume.pyramid.size() > 1)
    ui::readout("file.levels", "Pyramid",
                fmt::format("{} levels, down to {}", volume.pyramid.size(),
                            dims_text(volume.pyramid.back())));
  draw_geometry(volume);
  if (volume.scale != ValueScale{})
    ui::readout("file.scale", "Real value",
                fmt::format("stored × {:.7g} {:+.7g}", volume.scale.slope, volume.scale.intercept));
  const Summary summary = layer.summary.value_or(layer.statistics->summary());
  const bool is_of_all = layer.summary || (layer.statistics->exact() && volume.layout.frames == 1);
  const std::string covered = fmt::format(
      "{}{}", !is_of_all ? ", in a sample" : (layer.timeline.frames() > 1 ? ", in this frame" : ""),
      volume.layout.components > 1 ? fmt::format(", of component {}", layer.data->component) : "");
  // The texels of labels may stand for overlaps, or for larger numbers.
  if (!layer.is_labels || (layer.first_overlap == 0 && layer.view == layer.exact_view()))
    ui::readout("file.range", "Values",
                (std::isnan(summary.min) ? "none is finite"
                                         : fmt::format("{} to {}", readable(summary.min, 6),
                                                       readable(summary.max, 6))) +
                    covered);
  if (layer.summary && summary.nan_count + summary.inf_count > 0)
    ui::readout("file.not_finite", "And", not_finite_text(summary), ui::warning);
  for (const Diagnostic& notice : layer.data->notices) ui::paragraph(notice.text, ui::warning);
}

}  // namespace voxscope
