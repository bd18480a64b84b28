#include "app/panels/cuda/sampler_editor.hpp"
#include "app/panels/panels.hpp"
#include "base/text.hpp"
#include "scene/comparison.hpp"
#include "scene/navigation.hpp"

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

void draw_volumes(const PanelContext& context, const ShownLayer& first,
                  const Difference& difference, bool are_labels) {
  std::string verdict = fmt::format("{} of {} voxels differ.", counted(difference.differing),
                                    counted(difference.compared));
  if (difference.outside > 0)
    verdict += fmt::format(" {} more of A lie outside B.", counted(difference.outside));
  ui::paragraph(verdict, difference.outside > 0
                             ? ui::warning
                             : (difference.differing == 0 ? ui::good : ui::bright));
  ui::name_item("compare.volume.verdict", verdict);
  if (are_labels) return;
  draw_difference("compare.volume", difference);
  const Int3 at = voxel_at(first.grid.dims, difference.largest_at);
  if (difference.differing > 0 &&
      ui::button({"compare.go", "Move the crosshair to the largest error"},
                 fmt::format("Go to ({}, {}, {})", at[0], at[1], at[2]), -1))
    place_crosshair(context.scene, first.from_reference.inverse()(to_vec(at) + 0.5));
}

void draw_second_volume(const PanelContext& context, std::size_t first, std::size_t second) {
  const ShownLayer& shown = context.shown.layers[second];
  ui::readout("compare.first", "A", context.shown.layers[first].name);
  ui::readout("compare.second", "B", shown.name);
  // The difference of two labels' numbers means nothing.
  const bool are_labels = shown.is_labels && context.shown.layers[first].is_labels;
  if (shown.difference)
    draw_volumes(context, context.shown.layers[first], *shown.difference, are_labels);
  if (are_labels &&
      ui::button({"compare.scores", "Dice, IoU and the Hausdorff distance of each label"},
                 "Score B against A", -1)) {
    context.state.shows_measures = true;
    context.state.measure = Measure::scores;
  }
  if (shown.is_in_chunks() || context.shown.layers[first].is_in_chunks())
    ui::paragraph("All voxels are compared once both volumes are in memory.");
  if (ui::button({"compare.close", "Take B out of the scene"}, "Close the second volume", -1))
    context.ask(command::RemoveLayer{second});
}

void edit_second_sampler(const PanelContext& context, const Sampler& first, Sampler& sampler) {
  ui::heading("B");
  if (ui::button({"compare.exact", "A's settings, with trilinear interpolation in software"},
                 "Exact version of A", ui::share_of_row(2))) {
    sampler = first;
    sampler.interpolation = Interpolation::exact;
  }
  ui::next_in_row();
  if (ui::button({"compare.open", "Another volume, through A's sampler"}, "Second volume…", -1))
    context.state.wanted_dialog = Dialog::open_second;
  const SamplerEditor editor("compare", sampler, context.chosen().view);
  editor.interpolation();
  editor.filter();
  if (const auto modes = editor.address(false)) sampler.address = *modes;
  editor.border();
  editor.normalized();
  editor.read_mode();
  editor.coordinates();
  editor.kind();
  if (is_mipmapped(sampler.kind))
    editor.mipmaps(texture_unit::most_levels(context.chosen().view.dims()));
}

}  // namespace

void draw_compare_panel(const PanelContext& context) {
  Scene& scene = context.scene;
  CompareMode mode = compare_mode(scene);
  if (ui::segments({"compare.mode",
                    "Show A, B, both with a split to drag, or their difference (C; B flips)"},
                   mode, name_list("A only", "B only", "Split", "Difference")))
    context.ask(command::EditLayers{[mode](Scene& edited) { set_compare_mode(edited, mode); }});
  if (const ShownLayer& chosen = context.chosen();
      chosen.timeline.frames() > 1 && !scene.layer().held_frame &&
      ui::button({"compare.frame", "B stays at this frame, while A goes on through time"},
                 "Compare other frames with this one", -1)) {
    context.ask(
        command::EditLayers{[frame = chosen.instant.frame,
                             name = fmt::format("{} at {}", chosen.name, chosen.instant.text())](
                                Scene& edited) { compare_with_frame(edited, frame, name); }});
  }
  if (const auto& difference = context.readings.difference) {
    ui::text("In this view", ui::muted);
    draw_difference("compare.view", *difference);
  }
  if (const auto comparison = chosen_comparison(scene)) {
    const auto [a, b, twin] = *comparison;
    if (twin != Twin::other_sampler) return draw_second_volume(context, a, b);
    return edit_second_sampler(context, scene.layers[a].sampler, scene.layers[b].sampler);
  }
  // B becomes a layer once it is first changed.
  Layer twin = other_sampler_of(scene.layer());
  const Sampler before = twin.sampler;
  edit_second_sampler(context, scene.layer().sampler, twin.sampler);
  if (twin.sampler != before)
    context.ask(command::EditLayers{[twin](Scene& edited) { edited.layers.push_back(twin); }});
}

}  // namespace voxscope
