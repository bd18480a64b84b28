#include "app/views/traced_fetches.hpp"

#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

using ui::px;

constexpr ImU32 dot_colour = IM_COL32(255, 120, 200, 255);

struct Dot {
  std::size_t fetch;
  ImVec2 at;
};

const ShownLayer* traced_layer(const PanelContext& context) {
  const CaptureBrowser* browser = context.capture;
  const auto index = browser != nullptr ? browser->layer_in(context.scene) : std::nullopt;
  return index ? &context.shown.layers[*index] : nullptr;
}

/// Those whose texel is in the slice, or would be after clamping.
std::vector<Dot> dots_in(const PanelContext& context, const PlacedCell& placed) {
  std::vector<Dot> dots;
  const ShownLayer* layer = traced_layer(context);
  if (layer == nullptr || placed.cell.sampler) return dots;
  const CaptureBrowser& browser = *context.capture;
  const Sampling sampling =
      resolve(context.scene.layers[browser.layer_in(context.scene).value()].sampler, layer->view);
  const Mapping to_reference = layer->from_reference.inverse();
  const Stack& stack = placed.space.stack(placed.cell.axis);
  for (std::size_t i = 0; i < browser.fetches().size(); ++i) {
    const dvec3 position = to_reference(position_of(browser.fetches()[i], sampling));
    const double slice =
        std::clamp(std::floor(stack.index_of(position) + 0.5), stack.first, stack.last);
    const ImVec2 at = placed.on_screen(position);
    if (slice == std::round(placed.index) && std::isfinite(at.x + at.y)) dots.push_back({i, at});
  }
  return dots;
}

}  // namespace

void draw_traced_fetches(const PanelContext& context, const PlacedCell& placed) {
  const std::vector<Dot> dots = dots_in(context, placed);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const Dot& dot : dots) {
    list.AddCircleFilled(dot.at, px(4), IM_COL32(0, 0, 0, 170), 10);
    list.AddCircleFilled(dot.at, px(2.75F), dot_colour, 10);
    if (context.capture->fetch() == dot.fetch) list.AddCircle(dot.at, px(7), dot_colour, 0, px(2));
  }
  if (!dots.empty() && placed.cell.has_keys)
    ui::name_area("capture.dot", dots[0].at - ImVec2(2, 2), dots[0].at + ImVec2(2, 2),
                  std::to_string(dots.size()));
}

bool pick_traced_fetch(const PanelContext& context, const PlacedCell& placed, ImVec2 point) {
  const std::vector<Dot> dots = dots_in(context, placed);
  const auto distance = [&](const Dot& dot) {
    return std::hypot(dot.at.x - point.x, dot.at.y - point.y);
  };
  const auto nearest = std::ranges::min_element(dots, {}, distance);
  if (nearest == dots.end() || distance(*nearest) > px(8)) return false;
  context.capture->choose_fetch(nearest->fetch, context.scene, *traced_layer(context));
  context.state.reveal("sampler");
  return true;
}

}  // namespace voxscope
