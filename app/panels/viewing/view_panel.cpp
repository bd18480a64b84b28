#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "session/playback.hpp"

namespace voxscope {
namespace {

void slider(const ui::About& about, int& value, int least, int most) {
  std::int64_t wide = value;
  ui::slider(about, wide, least, most);
  value = static_cast<int>(wide);
}

void draw_datasets(const PanelContext& context) {
  const std::vector<Choice>& choices = context.chosen().data->loaded.choices;
  if (choices.size() > 1 && ui::button({"view.datasets", "This source holds several"},
                                       "Choose another series or dataset…", -1)) {
    context.state.wanted_dialog = Dialog::choose;
  }
}

}  // namespace

void draw_view_panel(const PanelContext& context) {
  ViewSettings& view = context.scene.view;
  ui::heading("Orientation");
  const Grid& grid = context.shown.reference(context.scene).grid;
  if (grid.kind < Grid::Kind::geographic && grid.is_upright) {
    ui::paragraph("The views are in storage order.");
  } else if (grid.kind != Grid::Kind::anatomical) {
    std::size_t chosen = view.orientation == Orientation::storage ? 1 : 0;
    if (ui::segments(
            {"view.orientation", "The axes of the file's world, or as they are stored (S)"},
            name_list("world", "storage"), name_list("World", "Storage"), chosen))
      view.orientation = chosen == 1 ? Orientation::storage : context.state.preferences.orientation;
  } else if (ui::segments({"view.orientation",
                           "The patient's right on the left, or on the right; or the axes as they "
                           "are stored (S)"},
                          view.orientation, name_list("Radiological", "Neurological", "Storage")) &&
             view.orientation != Orientation::storage) {
    context.state.preferences.orientation = view.orientation;
  }
  draw_datasets(context);
  draw_axes_panel(context);

  ui::heading("Oblique plane");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    ui::label(fmt::format("About {}", axis_letters[axis]));
    ui::slider({fmt::format("view.tilt.{}", axis_letters[axis]),
                "Or drag in a view with Shift held. Ctrl+click to type."},
               view.tilt[axis], -180, 180, "%.1f°");
  }
  ui::label("");
  if (ui::button({"view.level", "Back to the axes"}, "Straighten", -1)) view.tilt = {};

  ui::heading("Slices");
  ui::label("Slab");
  slider({"view.slab", "How many slices to combine, with a tex3D call for each"}, view.slab_layers,
         1, std::max(view.slab_layers, 101));
  ui::label("");
  ui::segments({"view.slab_mode", "How the slices of a slab are combined"}, view.slab_mode,
               name_list("Maximum", "Minimum", "Mean"));
  ui::label("Montage");
  slider({"view.tiles", "How many slices the montage shows"}, view.montage_tiles, 2,
         most_montage_tiles);
  ui::label("Play at");
  double rate = play_rate(context.scene, context.shown);
  if (ui::slider({"view.play_rate", "Frames, or else slices. None is ever skipped."}, rate, 1, 120,
                 "%.0f a second", ImGuiSliderFlags_Logarithmic))
    view.play_rate = rate;
  ui::checkbox(
      {"view.between", "Let the slice lie between texel centres. Shift+wheel steps by an eighth."},
      "Positions between slices", view.between_slices);

  ui::heading("Overlays");
  ui::checkbox({"view.grid", "When zoomed in (G)"}, "Texel grid, centres and values",
               view.texel_grid);
  ui::checkbox({"view.annotations", "Over the views (H). A figure has its own choice."},
               "Crosshair, letters and scale bar", view.annotations);
  if (ui::button({"view.measure", "Drag in a view to measure a distance (M)"}, "Ruler",
                 ui::share_of_row(2), context.state.tool == Tool::ruler))
    context.state.toggle_tool(Tool::ruler);
  ui::next_in_row();
  if (ui::button({"view.clear_ruler", "Remove all rulers"}, "Clear", -1))
    std::erase_if(context.scene.markups, [](const Markup& it) { return it.ruler.has_value(); });
}

}  // namespace voxscope
