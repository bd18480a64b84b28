#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>

#include "app/ui/widgets.hpp"
#include "app/views/crop_handles.hpp"
#include "app/views/mouse.hpp"
#include "app/views/slice_view.hpp"
#include "app/views/traced_fetches.hpp"
#include "scene/markups.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

bool is_near_split(const Scene& scene, const Area& area, ImVec2 point) {
  const float split = area.low.x + area.size.x * static_cast<float>(scene.view.split);
  return scene.is_split() && std::abs(point.x - split) < ui::px(8);
}

void tilt(Scene& scene, const PlacedCell& placed, ImVec2 drag) {
  const Stack& stack = placed.space.stack(placed.cell.axis);
  const dvec3 turn =
      (stack.down * double{drag.x} - stack.right * double{drag.y}) * (25.0 / ui::px(100));
  for (std::size_t axis = 0; axis < 3; ++axis)
    scene.view.tilt[axis] = std::remainder(scene.view.tilt[axis] + turn[axis], 360.0);
}

void pick_tile(Scene& scene, const PlacedCell& placed, const dvec3& position) {
  if (const auto& sampler = placed.cell.sampler) {
    scene.layer().sampler = *sampler;
    scene.view.show_outside = true;
    scene.view.arrangement = Arrangement::single;
  } else {
    place_crosshair(scene, position);
  }
}

/// It is as deep as the shorter of the two sides that are seen.
Box box_between(const PlacedCell& placed, const dvec3& from, const dvec3& to,
                const dvec3& spacing) {
  const std::size_t depth = placed.space.stack(placed.cell.axis).nearest_axis;
  const auto [across, down] = slice_axes(depth);
  Box box{voxel_of(min(from, to)), voxel_of(max(from, to))};
  const dvec3 sides = (to_vec(box.last) - to_vec(box.first) + 1.0) * spacing;
  const double slices = std::min(sides[across], sides[down]) / spacing[depth];
  const auto reach = static_cast<std::int64_t>(std::clamp((slices - 1) / 2 + 0.25, 0.0, 1e7));
  box.first[depth] -= reach;
  box.last[depth] += reach;
  return box;
}

void drag_tool(const PanelContext& context, const PlacedCell& placed, const dvec3& position) {
  const auto within_reach = [](const dvec3& at) { return clamp(at, -farthest / 2, farthest / 2); };
  const dvec3 end = within_reach(position);
  UiState& state = context.state;
  if (ImGui::IsItemActivated())
    std::tie(state.drag_start, state.is_drawing) = std::pair(end, false);
  // A box or a sphere may get its size by typing, but a click draws no ruler.
  if (state.tool == Tool::ruler && !state.is_drawing &&
      !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 2))
    return;
  const dvec3 start = state.drag_start;
  const Grid& grid = context.shown.reference(context.scene).grid;
  Markup drawn;
  if (state.tool == Tool::ruler) drawn.ruler = {to_array(start), to_array(end)};
  if (state.tool == Tool::box) drawn.box = box_between(placed, start, end, grid.spacing());
  if (state.tool == Tool::sphere) drawn.sphere = {to_array(start), grid.distance(start, end)};
  std::vector<Markup>& markups = context.scene.markups;
  if (state.is_drawing && state.chosen_markup < markups.size()) {
    drawn.name = markups[state.chosen_markup].name;
    markups[state.chosen_markup] = drawn;
  } else if (!std::exchange(state.is_drawing, true)) {
    state.chosen_markup = markups.size();
    state.log.attempt([&] { add_markup(context.scene, drawn); });
  }
}

void drag_left(const PanelContext& context, const PlacedCell& placed, const dvec3& position) {
  Scene& scene = context.scene;
  const ImGuiIO& io = ImGui::GetIO();
  const Area& area = placed.cell.area;
  const ImGuiID splitting = ImGui::GetID("splitting");
  const ImGuiID on_fetch = ImGui::GetID("on a fetch");
  if (ImGui::IsItemActivated()) {
    ImGui::GetStateStorage()->SetBool(splitting, is_near_split(scene, area, io.MousePos));
    ImGui::GetStateStorage()->SetBool(
        on_fetch, scene.view.annotations && !io.KeyShift && context.state.tool == Tool::none &&
                      pick_traced_fetch(context, placed, io.MousePos));
  }
  if (ImGui::GetStateStorage()->GetBool(on_fetch) && !ImGui::IsMouseDragging(ImGuiMouseButton_Left))
    return;

  if (placed.cell.role != SliceCell::Role::view) {
    if (ImGui::IsItemActivated()) pick_tile(scene, placed, position);
  } else if (ImGui::GetStateStorage()->GetBool(splitting)) {
    scene.view.split = std::clamp((io.MousePos.x - area.low.x) / area.size.x, 0.0F, 1.0F);
  } else if (io.KeyShift) {
    tilt(scene, placed, io.MouseDelta);
  } else if (context.state.tool != Tool::none) {
    drag_tool(context, placed, position);
  } else {
    place_crosshair(scene, position);
  }
}

}  // namespace

std::optional<Pointer> handle_slice_input(const PanelContext& context, const SliceCell& cell) {
  if (!claim_area(cell.name, cell.area)) return std::nullopt;
  Scene& scene = context.scene;
  const ImGuiIO& io = ImGui::GetIO();
  const PlacedCell placed(context, cell);
  const Viewport& viewport = placed.viewport;
  const dvec2 pixel =
      floor(clamp(cell.area.to_pixel(io.MousePos), dvec2(0), cell.area.pixels() - 1.0));
  const bool is_held = ImGui::IsItemActive();
  if (is_held || io.MouseWheel != 0) scene.view.axis = cell.axis;
  if (is_near_split(scene, cell.area, io.MousePos))
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);

  if (cell.role == SliceCell::Role::view && context.state.tool == Tool::none &&
      drag_crop_handle(context, [&](const dvec3& at) { return placed.on_screen(at); }))
    return std::nullopt;

  // With Shift held, some systems turn the wheel into a sideways one.
  const float wheel = io.MouseWheel + (io.KeyShift ? io.MouseWheelH : 0);
  if (wheel != 0 && io.KeyCtrl) {
    zoom_view(scene.view, cell.axis, std::pow(1.25, wheel), pixel - cell.area.pixels() / 2.0,
              viewport.pixel_size);
  } else if (wheel != 0) {
    // A touchpad scrolls by fractions, which add up to whole notches.
    float& notches = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID("notches"));
    notches += wheel;
    const float whole = std::trunc(notches);
    notches -= whole;
    if (whole != 0) scrub(scene, placed.space, cell.axis, whole * (io.KeyShift ? 0.125 : 1));
  }

  const auto column = static_cast<int>(pixel.x);
  const auto row = static_cast<int>(pixel.y);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && context.state.tool == Tool::none) {
    toggle_maximized(scene.view, Arrangement::single);
  } else if (is_held && ImGui::IsMouseDown(ImGuiMouseButton_Left) &&
             io.MouseClickedLastCount[ImGuiMouseButton_Left] != 2) {
    drag_left(context, placed, to_vec(viewport.plane().at(column, row)));
  } else if (is_held && ImGui::IsMouseDown(ImGuiMouseButton_Middle)) {
    pan_by(scene.view.pan[cell.axis],
           -cell.area.to_pixel(cell.area.low + io.MouseDelta) * viewport.pixel_size);
  } else if (is_held && ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
    drag_contrast(context);
  }
  if (cell.sampler) return std::nullopt;
  return Pointer{PlacedCell(context, cell).viewport, column, row};
}

}  // namespace voxscope
