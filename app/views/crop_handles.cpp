#include "app/views/crop_handles.hpp"

#include <algorithm>

#include "app/ui/widgets.hpp"

namespace voxscope {
namespace {

struct Handle {
  int face;  ///< Twice its axis, and 1 more for the last voxels' side.
  double coordinate;
  ImVec2 place;
  ImVec2 way;  ///< On the screen, for one voxel along its axis.

  [[nodiscard]] std::size_t axis() const { return static_cast<std::size_t>(face / 2); }
  [[nodiscard]] bool is_last() const { return face % 2 == 1; }
};

float length_of(ImVec2 way) { return std::hypot(way.x, way.y); }

/// Without those that would move towards the viewer, where the mouse cannot follow.
std::vector<Handle> handles_of(const PanelContext& context, const ToSurface& place_of) {
  const Box* box = shown_crop(context.scene);
  if (box == nullptr) return {};
  const std::array corners{to_vec(box->first), to_vec(box->last) + 1.0};
  std::vector<Handle> handles;
  for (int face = 0; face < 6; ++face) {
    const auto axis = static_cast<std::size_t>(face / 2);
    // Off the very middle, where a slice has its letters and its crosshair.
    dvec3 middle = mix(corners[0], corners[1], 0.42);
    middle[axis] = corners[static_cast<std::size_t>(face % 2)][axis];
    const double reach = std::max(1.0, (corners[1] - corners[0])[axis] / 16);
    const ImVec2 way = place_of(middle + to_vec(along(axis, 1)) * reach) - place_of(middle);
    handles.push_back({face, middle[axis], place_of(middle), way / static_cast<float>(reach)});
  }
  const dvec3 voxel = context.space().voxel_size({});
  const auto speed_of = [&](const Handle& it) { return length_of(it.way) / voxel[it.axis()]; };
  const double fastest = speed_of(std::ranges::max(handles, {}, speed_of));
  std::erase_if(handles, [&](const Handle& it) { return speed_of(it) <= fastest / 4; });
  return handles;
}

/// -1 if the mouse is on none.
int face_under_mouse(std::span<const Handle> handles) {
  const auto gap = [](const Handle& it) { return length_of(it.place - ImGui::GetIO().MousePos); };
  const auto nearest = std::ranges::min_element(handles, {}, gap);
  return nearest != handles.end() && gap(*nearest) < ui::px(9) ? nearest->face : -1;
}

}  // namespace

const Box* shown_crop(const Scene& scene) {
  const std::optional<Box>& crop = scene.rendering.crop;
  return crop && scene.view.shows_3d() && scene.view.annotations ? &*crop : nullptr;
}

bool drag_crop_handle(const PanelContext& context, const ToSurface& place_of) {
  const std::vector<Handle> handles = handles_of(context, place_of);
  const int pointed = face_under_mouse(handles);
  int& held = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("crop handle"), -1);
  if (ImGui::IsItemActivated()) held = ImGui::IsMouseDown(ImGuiMouseButton_Left) ? pointed : -1;
  const bool is_held = held >= 0 && (ImGui::IsItemActive() || ImGui::IsItemDeactivated());
  if (is_held || (pointed >= 0 && !ImGui::IsItemActive()))
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  const auto handle = std::ranges::find(handles, held, &Handle::face);
  if (!is_held || handle == handles.end() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1))
    return is_held;

  const ImVec2 drag = ImGui::GetIO().MousePos - handle->place;
  const ImVec2 way = handle->way;
  const double voxels = (drag.x * way.x + drag.y * way.y) / (way.x * way.x + way.y * way.y);
  const std::size_t axis = handle->axis();
  const std::int64_t wall = std::llround(std::clamp(
      handle->coordinate + voxels, 0.0, static_cast<double>(context.space().dims()[axis])));
  Box& box = context.scene.rendering.crop.value();
  if (handle->is_last()) {
    box.last[axis] = std::max(wall - 1, box.first[axis]);
  } else {
    box.first[axis] = std::min(wall, box.last[axis]);
  }
  return true;
}

void draw_crop_handles(const PanelContext& context, const std::string& view,
                       const ToSurface& place_of) {
  const std::vector<Handle> handles = handles_of(context, place_of);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const Handle& handle : handles) {
    const float radius = ui::px(handle.face == face_under_mouse(handles) ? 7 : 5);
    list.AddCircleFilled(handle.place, radius + ui::px(1.5F), IM_COL32(0, 0, 0, 200));
    list.AddCircleFilled(handle.place, radius, ui::axis_colours[handle.axis()]);
    ui::name_area(fmt::format("{}.crop.{}.{}", view, axis_letters[handle.axis()],
                              handle.is_last() ? "last" : "first"),
                  handle.place, handle.place);
  }
}

}  // namespace voxscope
