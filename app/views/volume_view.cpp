#include "app/views/volume_view.hpp"

#include <glm/geometric.hpp>

#include <algorithm>

#include "app/ui/widgets.hpp"
#include "app/views/crop_handles.hpp"
#include "app/views/marks.hpp"
#include "app/views/mouse.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

/// The nearest of what the rays met at a place in the view, given as fractions of its size.
std::optional<dvec3> seen_at(const Space& space, const Drawn& drawn, const dvec2& place) {
  const RayParameters& rays = drawn.job.rays.value();
  const int column = std::clamp(static_cast<int>(place.x * rays.width), 0, rays.width - 1);
  const int row = std::clamp(static_cast<int>(place.y * rays.height), 0, rays.height - 1);
  float nearest = INFINITY;
  for (const LayerImages& images : drawn.images)
    nearest =
        lesser(nearest, float_of(drawn.backend->download(images.depths.pixel(column, row))[0]));
  if (std::isinf(nearest)) return std::nullopt;
  return space.position(to_vec(rays.start.at(column, row)) +
                        normalize(to_vec(rays.direction.at(column, row))) * double{nearest});
}

void draw_bounds(const PanelContext& context, const Area& area) {
  const Scene& scene = context.scene;
  const Space space = context.space();
  const Projection projection(space, scene.rendering.camera, area.pixels());
  const auto on_screen = [&](const dvec3& position) {
    return area.to_screen(projection.pixel_at(position));
  };
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const auto line = [&](const dvec3& from, const dvec3& to, ImU32 colour, float opacity) {
    const bool is_behind = projection.depth_of((from + to) / 2.0) > 0;
    list.AddLine(on_screen(from), on_screen(to),
                 ui::faded(colour, opacity * (is_behind ? 0.35F : 1)), ui::px(1));
  };
  for (const auto& [from, to] : edges_of(space.dims())) line(from, to, ui::bright, 0.3F);
  for (std::size_t axis = 0; axis < 3 && scene.rendering.slices != SlicesIn3d::none; ++axis) {
    if (axis != scene.view.axis && scene.view.arrangement != Arrangement::four) continue;
    const std::vector<dvec3> corners = space.cut(axis, space.shown_index(axis), space.dims());
    for (std::size_t i = 0; i < corners.size(); ++i)
      line(corners[i], corners[(i + 1) % corners.size()], ui::axis_colours[axis], 0.6F);
  }
  if (const Box* crop = shown_crop(scene)) {
    for (const auto& [from, to] : edges_of(crop->dims()))
      line(from + to_vec(crop->first), to + to_vec(crop->first), ui::accent, 0.9F);
    draw_crop_handles(context, "view.3d", on_screen);
  }
  list.AddCircle(on_screen(space.crosshair()), ui::px(3), ui::faded(ui::accent, 0.8F), 0,
                 ui::px(1));

  ui::WindowPen pen;
  draw_compass(pen, area, space, scene.rendering.camera);
  const ui::Font font(ui::Face::heading);
  ui::draw_label(list, area.low + ImVec2(ui::px(9), ui::px(6)), {0, 0}, "3D");
}

}  // namespace

void handle_volume_input(const PanelContext& context, const Area& area, const DrawnPtr& drawn) {
  if (!claim_area("view.3d", area)) return;
  const ImGuiIO& io = ImGui::GetIO();
  Camera& camera = context.scene.rendering.camera;
  camera.zoom = std::clamp(camera.zoom * std::pow(1.15, io.MouseWheel), least_zoom, most_zoom);
  const Projection projection(context.space(), camera, area.pixels());
  if (drag_crop_handle(context,
                       [&](const dvec3& at) { return area.to_screen(projection.pixel_at(at)); }))
    return;
  const bool is_held = ImGui::IsItemActive();
  const bool drags_left = is_held && ImGui::IsMouseDragging(ImGuiMouseButton_Left);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    toggle_maximized(context.scene.view, Arrangement::volume);
  } else if ((is_held && ImGui::IsMouseDown(ImGuiMouseButton_Middle)) ||
             (drags_left && io.KeyShift)) {
    pan_by(camera.pan, -area.to_pixel(area.low + io.MouseDelta) * projection.pixel_size());
  } else if (drags_left) {
    const ImVec2 turn = io.MouseDelta * (40 / ui::px(100));
    camera.yaw = std::remainder(camera.yaw - turn.x, 360.0);
    camera.pitch = std::clamp(camera.pitch + turn.y, -90.0, 90.0);
  } else if (is_held && ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
    drag_contrast(context);
  } else if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
             io.MouseClickedLastCount[0] == 1 &&
             io.MouseDragMaxDistanceSqr[0] < io.MouseDragThreshold * io.MouseDragThreshold &&
             drawn) {
    context.state.log.attempt([&] {
      if (const auto seen =
              seen_at(context.space(), *drawn, area.to_pixel(io.MousePos) / area.pixels()))
        place_crosshair(context.scene, *seen);
    });
  }
}

void annotate_volume(const PanelContext& context, const Area& area) {
  if (!context.scene.view.annotations) return;
  ImGui::PushClipRect(area.low, area.high(), true);
  draw_bounds(context, area);
  ImGui::PopClipRect();
}

}  // namespace voxscope
