#include "app/panels/panels.hpp"
#include "app/panels/sampler_editor.hpp"
#include "app/scene/navigation.hpp"

namespace voxscope {
namespace {

void draw_difference(std::string_view name, const Difference& difference) {
  ui::readout(fmt::format("{}.largest", name), "Maximum",
              fmt::format("{:.6g}", difference.largest));
  ui::readout(fmt::format("{}.rms", name), "RMS", fmt::format("{:.6g}", difference.rms()));
  if (difference.mismatches > 0) {
    ui::readout(fmt::format("{}.mismatches", name), "NaN or inf",
                fmt::format("{} on one side only", difference.mismatches), ui::danger);
  }
}

void draw_second_volume(Context& context, const Source& source) {
  ui::readout("compare.second", "B", Path(source.path).filename().string());
  if (const auto& difference = context.workspace.volume_difference()) {
    ui::paragraph(
        fmt::format("{} of {} voxels differ.", difference->differing, difference->compared),
        difference->differing == 0 ? ui::good : ui::bright);
    draw_difference("compare.volume", *difference);
    const Int3 at = voxel_at(context.workspace.volume().layout.dims, difference->largest_at);
    if (difference->differing > 0 &&
        ui::button({"compare.go", "Move the crosshair to the largest error"},
                   fmt::format("Go to ({}, {}, {})", at[0], at[1], at[2]), -1)) {
      place_crosshair(context.scene, to_vec(at) + 0.5);
    }
  }
  if (ui::button({"compare.close", "Compare two samplers again"}, "Close the second volume", -1))
    context.scene.comparison.second.reset();
}

}  // namespace

void draw_compare_panel(Context& context) {
  Comparison& comparison = context.scene.comparison;

  ui::segments(
      {"compare.mode", "Show A, B, both with a split to drag, or their difference (C; B flips)"},
      comparison.mode, name_list("A only", "B only", "Split", "Difference"));
  if (const auto& difference = context.readings.difference) {
    ui::text("In this view", ui::muted);
    draw_difference("compare.view", *difference);
  }
  if (comparison.second) return draw_second_volume(context, *comparison.second);

  ui::heading("B");
  if (ui::button({"compare.exact", "A's settings, with trilinear interpolation in software"},
                 "Exact version of A", ui::share_of_row(2))) {
    comparison.sampler = context.scene.sampler;
    comparison.sampler.interpolation = Interpolation::exact;
  }
  ui::next_in_row();
  if (ui::button({"compare.open", "A volume of the same size, through A's sampler"},
                 "Second volume…", -1))
    context.wanted_dialog = Dialog::open_second;
  const SamplerEditor editor("compare", comparison.sampler,
                             texel_type(context.workspace.volume().layout.dtype));
  editor.interpolation();
  editor.filter();
  if (const auto modes = editor.address(false)) comparison.sampler.address = *modes;
  editor.border();
  editor.normalized();
  editor.read_mode();
  editor.coordinates();
}

}  // namespace voxscope
