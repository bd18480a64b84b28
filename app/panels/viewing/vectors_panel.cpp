#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "scene/vectors.hpp"

namespace voxscope {

bool offers_vectors(const PanelContext& context) {
  const ShownLayer& chosen = context.chosen();
  return !chosen.is_labels && !chosen.data->vector_views(0).empty();
}

void choose_vector_style(const PanelContext& context, const std::string& name) {
  VectorStyle style = context.scene.layer().vectors.style;
  auto chosen = static_cast<std::size_t>(style);
  if (!ui::drop_down({name, "Draw the components as one vector, over the slices"},
                     name_list("No arrows", "Arrows", "Streamlines"), chosen))
    return;
  style = static_cast<VectorStyle>(chosen);
  context.state.log.attempt([&] {
    Layer& layer = context.scene.layer();
    if (context.chosen().data->recipe.reinterpretation) layer.vectors.style = style;
    show_vectors(layer, *context.chosen().data->recipe.stored, style);
  });
}

void draw_vectors_panel(const PanelContext& context) {
  if (!offers_vectors(context)) return;
  Layer& layer = context.scene.layer();
  VectorSettings& vectors = layer.vectors;
  ui::heading("Vectors");
  ui::label("Drawn as");
  choose_vector_style(context, "vectors.style");
  if (vectors.style == VectorStyle::none) return;
  ui::label("Along");
  ui::segments({"vectors.axes",
                "What the components run along: the axes of the file's world, or the array's own. "
                "NumPy's gradient gives z, y, x."},
               vectors.axes, name_list("World", "x y z", "z y x"));
  ui::label("Spacing");
  ui::slider({"vectors.spacing", "In pixels"}, vectors.spacing, least_vector_spacing,
             most_vector_spacing, "%.0f");
  if (vectors.style == VectorStyle::arrows) {
    ui::label("Length");
    ui::slider(
        {"vectors.length", "At 1, a vector at the top of the contrast nearly fills that spacing"},
        vectors.length, 0.1, 10, "%.2f", ImGuiSliderFlags_Logarithmic);
  }
  ui::label("Colour");
  ImGui::ColorEdit3("##vectors.colour", vectors.colour.data(), ImGuiColorEditFlags_NoInputs);
  ui::describe({"vectors.colour", "Of the arrows or lines"});
  ImGui::SameLine();
  if (bool is_alone = layer.opacity == 0;
      ui::checkbox({"vectors.alone", "Draw them over the layers below, without this one's values"},
                   "Nothing else", is_alone))
    layer.opacity = is_alone ? 0 : 1;
}

}  // namespace voxscope
