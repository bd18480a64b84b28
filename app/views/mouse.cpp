#include "app/views/mouse.hpp"

#include "app/ui/widgets.hpp"
#include "scene/shading.hpp"

namespace voxscope {

void drag_contrast(const PanelContext& context) {
  const ImVec2 drag = ImGui::GetIO().MouseDelta / ui::px(250);
  if ((drag.x == 0 && drag.y == 0) || context.chosen().is_labels) return;
  const Range window = window_of(context.scene.layer().contrast, *context.chosen().statistics);
  const double centre = window.at(context.scene.layer().contrast.is_centred() ? 0.5 : 0.5 - drag.y);
  const double half = window.width() * std::exp(double{drag.x}) / 2;
  const Range changed{.low = centre - half, .high = centre + half};
  if (changed.width() > 0 && std::isfinite(changed.width()))
    context.scene.layer().contrast.window = changed;
}

bool claim_area(std::string_view name, const Area& area) {
  ImGui::SetCursorScreenPos(area.low);
  ImGui::InvisibleButton(std::string(name).c_str(), area.size,
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                             ImGuiButtonFlags_MouseButtonMiddle);
  ui::name_item(name);
  return ImGui::IsItemHovered() || ImGui::IsItemActive();
}

void toggle_maximized(ViewSettings& view, Arrangement maximized) {
  const ImGuiID previous = ImGui::GetID("arrangement before maximizing");
  ImGuiStorage& memory = *ImGui::GetStateStorage();
  if (view.arrangement == maximized) {
    const Arrangement usual =
        maximized == Arrangement::single ? Arrangement::three : Arrangement::four;
    view.arrangement = static_cast<Arrangement>(memory.GetInt(previous, static_cast<int>(usual)));
  } else {
    memory.SetInt(previous, static_cast<int>(std::exchange(view.arrangement, maximized)));
  }
}

}  // namespace voxscope
