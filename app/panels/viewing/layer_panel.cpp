#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "scene/layer_edits.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

void edit_blending(const PanelContext& context) {
  Scene& scene = context.scene;
  Layer& layer = scene.layer();
  ui::label("Shown as");
  std::size_t kind = layer.is_labels ? 1 : 0;
  if (ui::segments({"layer.kind", "Labels each get a colour, and are never interpolated"},
                   name_list("values", "labels"), name_list("Values", "Labels"), kind))
    layer.is_labels = kind == 1;
  const Volume& loaded = context.chosen().data->loaded;
  if (layer.is_labels && loaded.layout.frames * loaded.layout.components > 1 &&
      loaded.segments.masks.empty()) {
    ui::label("");
    ui::checkbox({"labels.masks", "Show them all together, as a network's classes"},
                 loaded.layout.frames > 1 ? "Each frame is a mask" : "Each component is a mask",
                 layer.labels.are_masks);
  }
  ui::label("Opacity");
  ui::percentage({"layer.opacity", "In the slices. The 3D tab has its own."}, layer.opacity);
  ui::label("Blend");
  Blend blend = layer.blend;
  if (ui::drop_down({"layer.blend",
                     "How it is combined with the layers below. A difference is red where the one "
                     "below is higher."},
                    blend))
    set_blend(scene, scene.chosen, blend);
  if (bool is_held = layer.held_frame.has_value();
      is_held || context.chosen().timeline.frames() > 1) {
    ui::label("");
    if (ui::checkbox({"layer.held", "The other layers go on through time"},
                     is_held ? "Stays at its frame" : "Stay at this frame", is_held))
      layer.held_frame = is_held ? std::optional(context.chosen().instant.frame) : std::nullopt;
  }
  if (layer.twin == Twin::none) return;
  if (ui::advice("layer.twin",
                 fmt::format("It shares its contrast and its {} with the layer below.",
                             layer.twin == Twin::other_volume ? "sampler" : "volume"),
                 ui::muted, "Give it its own"))
    layer.twin = Twin::none;
}

void edit_curve(Contrast& contrast, const Statistics& statistics) {
  const Range window = window_of(contrast, statistics);
  bool has_threshold = contrast.threshold.has_value();
  const float start = ImGui::GetCursorPosX();
  if (ui::checkbox(
          {"layer.has_threshold",
           "Hide lower values and NaN. With colours centred on zero, hide those nearer to zero."},
          "Hide below", has_threshold))
    contrast.threshold =
        has_threshold ? std::optional(contrast.is_centred() ? window.high / 3 : window.at(0.2))
                      : std::nullopt;
  if (contrast.threshold) {
    ImGui::SameLine(start + ui::px(112));
    ImGui::SetNextItemWidth(-FLT_MIN);
    const double low = contrast.is_centred() ? 0 : window.low;
    const double high = contrast.is_centred() ? std::max(window.high, -window.low) : window.high;
    ui::unbounded_slider({"layer.threshold", "In real units. Ctrl+click to type."},
                         *contrast.threshold, low, high, contrast.is_centred() ? "±%.4g" : "%.4g");
  }
  ui::label("Gamma");
  ui::slider({"layer.gamma", "Below 1 brightens the low values. Ctrl+click to type."},
             contrast.gamma, 0.1, 10, "%.2f", ImGuiSliderFlags_Logarithmic);
  ui::label("");
  ui::checkbox(
      {"layer.logarithmic",
       "A true logarithm if the contrast starts above zero, and else one over three powers of ten"},
      "Logarithmic", contrast.logarithmic);
  if (!is_diverging(contrast.map)) return;
  ui::label("");
  ui::checkbox({"layer.centred", "Zero has the middle colour, wherever the contrast's ends are"},
               "Centred on zero", contrast.centred);
}

void edit_placement(const PanelContext& context) {
  Scene& scene = context.scene;
  Placement& placement = scene.layer().placement;
  const Placement before = placement;
  const Grid& grid = context.chosen().file_grid;
  ui::heading("Place");
  if (scene.chosen != scene.reference) {
    ui::label("Aligned by");
    ui::segments(
        {"layer.alignment",
         "Where its file says that it lies; voxel on voxel; or stretched over the same box"},
        placement.alignment, name_list("World", "Index", "Stretch"));
  }
  ui::label("Spacing");
  Double3 spacing = to_array(grid.spacing());
  const float width = ui::share_of_row(3);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axis > 0) ui::next_in_row();
    ImGui::SetNextItemWidth(width);
    const bool changed = ui::number(
        {fmt::format("layer.spacing.{}", axis_letters[axis]),
         fmt::format("The size of a voxel along {}. Type to correct it.", axis_letters[axis])},
        spacing[axis]);
    if (changed && spacing[axis] >= least_spacing && spacing[axis] <= 1 / least_spacing)
      placement.spacing = spacing;
  }
  ui::label("Unit");
  ImGui::SetNextItemWidth(width);
  ui::text_field({"layer.unit", "Of the spacing: m, mm, um, nm, angstrom or inch"},
                 context.chosen().volume().geometry.unit.c_str(), placement.unit);
  if (placement.spacing || !placement.unit.empty()) {
    ui::next_in_row();
    if (ui::button({"layer.spacing.restore", "The spacing and the unit that the file gives"},
                   "Restore", -1))
      placement = {.alignment = placement.alignment};
  }
  // The channels of one volume stay together.
  for (Layer& other : scene.layers) {
    if (other.source == scene.layer().source && other.component != scene.layer().component &&
        other.placement == before)
      other.placement = placement;
  }
  if (scene.chosen != scene.reference &&
      ui::button({"layer.reference", "The views then show this layer's slices, and fit its extent"},
                 "Let this layer set the views", -1))
    context.ask(command::SetReference{scene.chosen});
}

}  // namespace

void draw_layer_panel(const PanelContext& context) {
  const Scene& scene = context.scene;
  const ShownLayer& chosen = context.chosen();
  ui::label("Name");
  ui::text_field({"layer.name", "What the list and the status bar call it"},
                 chosen.volume().name.c_str(), context.scene.layer().name);
  edit_blending(context);
  if (!chosen.is_labels) edit_curve(context.scene.layer().contrast, *chosen.statistics);
  if (chosen.is_labels) draw_label_list(context);
  draw_vectors_panel(context);
  edit_placement(context);
  const bool is_alone = std::ranges::count(scene.layers, scene.layer().source, &Layer::source) == 1;
  const bool offers_channels = is_alone && chosen.volume().layout.components > 1;
  const bool offers_datasets = chosen.data->loaded.choices.size() > 1;
  if (scene.layers.size() == 1 || offers_channels || offers_datasets) ui::heading("More layers");
  if (scene.layers.size() == 1 &&
      ui::button({"layers.add",
                  "Labels, a map or another scan, on top (Ctrl+L). Or drop it on the window."},
                 "Add a layer…", -1))
    context.state.wanted_dialog = Dialog::add_layer;
  if (offers_channels &&
      ui::button({"layer.channels", "A layer in its own colour for each of the first eight"},
                 "Show the components together", -1))
    context.ask(command::ShowChannels{});
  if (offers_datasets && ui::button({"layer.datasets", "This source holds several"},
                                    "Add another series or dataset…", -1))
    context.state.wanted_dialog = Dialog::choose_layer;
}

}  // namespace voxscope
