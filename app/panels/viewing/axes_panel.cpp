#include <algorithm>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "volume/axes.hpp"

namespace voxscope {

void ask_for_axes(const PanelContext& context, std::size_t layer, const std::string& roles) {
  Source source = context.scene.layers[layer].source;
  source.axes = roles;
  source.derived = Derived::none;
  context.ask(command::ReplaceVolume{layer, source});
}

void draw_axes_panel(const PanelContext& context) {
  constexpr std::size_t most_in_a_row = 5;
  // In the order of axis_roles.
  static constexpr auto titles = name_list("batch", "time", "channel", "z", "y", "x");
  const Source& source = context.scene.layer().source;
  const LayerData& data = *context.chosen().data;
  const std::vector<Axis> axes = (data.uneven ? data.uneven->volume : data.loaded).axes;
  ui::heading("Axes, slowest first");
  const std::size_t columns = std::min(axes.size(), most_in_a_row);
  const float width = ui::share_of_row(columns);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (i % columns != 0) ui::next_in_row();
    ImGui::BeginGroup();
    ImGui::AlignTextToFramePadding();
    const std::string length = std::to_string(axes[i].length);
    ui::text(length, ui::muted);
    ui::name_item(fmt::format("view.axis.{}.length", i), length);
    ImGui::SetNextItemWidth(width);
    std::size_t chosen = axis_roles.find(axes[i].role);
    if (ui::drop_down(
            {fmt::format("view.axis.{}", i),
             fmt::format("What the axis of {} is (--axes {})", axes[i].length, roles_of(axes))},
            titles, chosen)) {
      ask_for_axes(context, context.scene.chosen, with_role(roles_of(axes), i, axis_roles[chosen]));
    }
    ImGui::EndGroup();
  }
  if (!source.axes.empty() &&
      ui::button({"view.axes.restore", "The roles that it had when it was opened without --axes"},
                 "Restore the axes", -1))
    ask_for_axes(context, context.scene.chosen, "");
}

}  // namespace voxscope
