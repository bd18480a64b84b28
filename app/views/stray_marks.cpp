#include "app/views/stray_marks.hpp"

#include "app/ui/widgets.hpp"

namespace voxscope {

void draw_stray_marks(const PanelContext& context, const PlacedCell& placed) {
  const std::optional<std::size_t> layer = context.session.replayed_layer();
  if (!layer || !context.replay->result()) return;
  const std::vector<dvec3>& strays = context.replay->result()->strays;
  const Mapping to_reference = context.shown.layers[*layer].from_reference.inverse();
  const ImVec2 margin(ui::px(6), ui::px(6));
  for (const dvec3& stray : strays) {
    const ImVec2 corner = placed.on_screen(to_reference(stray - 0.4));
    const ImVec2 opposite = placed.on_screen(to_reference(stray + 0.4));
    const ImVec2 half(std::max(std::abs(opposite.x - corner.x) / 2, ui::px(1.5F)),
                      std::max(std::abs(opposite.y - corner.y) / 2, ui::px(1.5F)));
    // One that lies beyond the view is drawn at its edge.
    const ImVec2 low = placed.cell.area.low + margin;
    const ImVec2 high = placed.cell.area.high() - margin;
    const ImVec2 centre(std::max(std::min((corner.x + opposite.x) / 2, high.x), low.x),
                        std::max(std::min((corner.y + opposite.y) / 2, high.y), low.y));
    ImGui::GetWindowDrawList()->AddRectFilled(centre - half, centre + half, ui::danger);
    if (&stray == strays.data() && placed.cell.has_keys)
      ui::name_area("replay.stray", centre - half, centre + half, std::to_string(strays.size()));
  }
}

}  // namespace voxscope
