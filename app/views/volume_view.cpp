#include "app/views/volume_view.hpp"

#include <glm/geometric.hpp>

#include <algorithm>

#include "app/scene/navigation.hpp"
#include "app/scene/ray_setup.hpp"
#include "app/ui/widgets.hpp"
#include "app/views/mouse.hpp"

namespace voxscope {
namespace {

// Leaves two cores the time to draw the window as well, at over 15 frames a second.
constexpr double coarse_milliseconds = 24;

/// Whether the same bricks matter to both jobs.
bool skip_alike(const RayJob& a, const RayJob& b) {
  const auto key = [](const RayJob& job) {
    const RayParameters& rays = job.rays;
    return std::tie(rays.sampling, rays.mode, rays.floor, rays.iso_value, rays.transfer_low,
                    rays.transfer_scale, rays.sign, job.transfer);
  };
  return key(a) == key(b);
}

void draw_box(const Context& context, const Area& area) {
  const Scene& scene = context.scene;
  const Space space = context.workspace.space();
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
  for (const auto& [from, to] : space.edges()) line(from, to, ui::bright, 0.3F);
  for (std::size_t axis = 0; axis < 3 && scene.rendering.slices != SlicesIn3d::none; ++axis) {
    if (axis != scene.view.axis && scene.view.arrangement != Arrangement::four) continue;
    const std::vector<dvec3> corners = space.cut(axis, space.shown_index(axis));
    for (std::size_t i = 0; i < corners.size(); ++i)
      line(corners[i], corners[(i + 1) % corners.size()], ui::axis_colours[axis], 0.6F);
  }
  list.AddCircle(on_screen(space.crosshair()), ui::px(3), ui::faded(ui::accent, 0.8F), 0,
                 ui::px(1));

  const ui::Font font(ui::Face::heading);
  const dvec3 size = to_vec(space.dims());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const dvec3 outward = to_vec(along(axis, 1));
    ui::draw_label(
        list, on_screen(outward * size * 1.05), {0.5F, 0.5F}, std::string(1, axis_letters[axis]),
        ui::faded(ui::axis_colours[axis], projection.depth_of(outward * size) > 0 ? 0.5F : 1));
    line(dvec3(0), outward * size, ui::axis_colours[axis], 0.8F);
    for (const double side : {-1, 1}) {
      const dvec3 direction = outward * side;
      const dvec3 at = space.position(direction * (space.half_extent(direction) * 1.08));
      // A label far behind the volume would seem to lie on it.
      if (!space.is_anatomical() || projection.depth_of(at) > 0.55 * length(space.world(at)))
        continue;
      ui::draw_label(list, on_screen(at), {0.5F, 0.5F}, space.direction_label(direction));
    }
  }
  ui::draw_label(list, area.low + ImVec2(ui::px(9), ui::px(6)), {0, 0}, "3D");
}

}  // namespace

void VolumeView::pick(Context& context, const dvec2& pixel) const {
  RayJob job = job_;
  RayParameters& rays = job.rays;
  for (Plane* plane : {&rays.start, &rays.direction})
    plane->origin = plane->at(static_cast<int>(pixel.x), static_cast<int>(pixel.y));
  rays.width = rays.height = 1;
  rays.wants_depth = true;
  std::uint32_t depth = 0;
  Progress unwatched;
  context.workspace.first().use(
      [&](Texture& texture) { return texture.render(job, {.host = {&depth, 1}}, unwatched); });
  if (depth == unwritten_pixel) return;
  const dvec3 heading = to_vec(rays.direction.origin);
  place_crosshair(context.scene, to_vec(rays.start.origin) +
                                     heading * (float_of(depth) * rays.step /
                                                length(heading * to_vec(rays.voxel_size))));
}

void VolumeView::handle_input(Context& context, const Area& area) {
  if (!claim_area("view.3d", area)) return;
  const ImGuiIO& io = ImGui::GetIO();
  Camera& camera = context.scene.rendering.camera;
  camera.zoom = std::clamp(camera.zoom * std::pow(1.15, io.MouseWheel), least_zoom, most_zoom);
  const bool is_held = ImGui::IsItemActive();
  const bool drags_left = is_held && ImGui::IsMouseDragging(ImGuiMouseButton_Left);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    toggle_maximized(context.scene.view, Arrangement::volume);
  } else if ((is_held && ImGui::IsMouseDown(ImGuiMouseButton_Middle)) ||
             (drags_left && io.KeyShift)) {
    const double pixel = Projection(context.workspace.space(), camera, area.pixels()).pixel_size();
    pan_by(camera.pan, -area.to_pixel(area.low + io.MouseDelta) * pixel);
  } else if (drags_left) {
    const ImVec2 turn = io.MouseDelta * (40 / ui::px(100));
    camera.yaw = std::remainder(camera.yaw - turn.x, 360.0);
    camera.pitch = std::clamp(camera.pitch + turn.y, -90.0, 90.0);
  } else if (is_held && ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
    drag_contrast(context);
  } else if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
             io.MouseClickedLastCount[0] == 1 &&
             io.MouseDragMaxDistanceSqr[0] < io.MouseDragThreshold * io.MouseDragThreshold &&
             stamp_ == context.workspace.first().stamp()) {
    pick(context, area.to_pixel(io.MousePos));
  }
}

void VolumeView::update_job(Context& context, const Area& area) {
  Resident& resident = context.workspace.first();
  RayJob job = make_ray_job(context.scene, context.workspace.space(), resident.view(),
                            resident.statistics(), area.pixels());
  if (job.transfer && job_.transfer && *job.transfer == *job_.transfer)
    job.transfer = job_.transfer;
  const std::shared_ptr<const BrickRanges> bricks = resident.bricks();
  if (bricks == bricks_ && skip_alike(job, job_)) {
    job.skip = job_.skip;
  } else if (bricks) {
    job.skip = make_skip_grid(*bricks, job, texel_type(resident.view()));
  }
  bricks_ = bricks;
  if (job == job_ && stamp_ == resident.stamp()) return;
  if (rendering_in_full_) rest();
  job_ = job;
  stamp_ = resident.stamp();
  is_current_ = is_final_ = rendering_is_current_ = false;
}

void VolumeView::rest() {
  rendering_ = {};
  rendering_in_full_ = false;
}

void VolumeView::render_in_background(Resident& resident) {
  if (rendering_.is_done()) {
    const Rendered rendered = rendering_.take();
    shown_ = rendered.job.rays;
    image_.assign(shown_.width, shown_.height, rendered.pixels, rendered.milliseconds);
    milliseconds_a_pixel_ = rendered.milliseconds / static_cast<double>(rendered.pixels.size());
    is_current_ = rendering_is_current_;
    is_final_ = is_current_ && std::exchange(rendering_in_full_, false);
  }
  if (is_final_ || rendering_.is_pending() || (is_current_ && ImGui::IsAnyMouseDown())) return;
  const double cost = milliseconds_a_pixel_ * job_.rays.width * job_.rays.height;
  // In quarters, so that the image is not made anew for every frame.
  const double coarseness =
      is_current_ ? 1 : std::ceil(4 * std::sqrt(cost / coarse_milliseconds)) / 4;
  rendering_in_full_ = is_current_;
  rendering_is_current_ = true;
  rendering_ = Task<Rendered>([job = coarsened(job_, std::max(coarseness, 1.0)),
                               texture = resident.texture()](Progress& progress) {
    Rendered rendered{
        .job = job,
        .pixels = std::vector<std::uint32_t>(static_cast<std::size_t>(job.rays.width) *
                                             static_cast<std::size_t>(job.rays.height))};
    rendered.milliseconds = texture->render(job, {.host = rendered.pixels}, progress);
    return rendered;
  });
}

void VolumeView::draw(Context& context, const Area& area, Presenter& presenter) {
  Resident& resident = context.workspace.first();
  update_job(context, area);
  if (!resident.is_on_gpu()) {
    render_in_background(resident);
  } else if (!is_final_) {
    rest();
    Progress unwatched;
    image_.draw(job_.rays.width, job_.rays.height, resident, context.workspace.backends(),
                [&](Texture& texture, const ImageTarget& target) {
                  return texture.render(job_, target, unwatched);
                });
    shown_ = job_.rays;
    is_current_ = is_final_ = true;
  }
  if (image_.version() > 0) {
    const Contrast& contrast = context.scene.contrast;
    const Presentation look{.width = job_.rays.width,
                            .height = job_.rays.height,
                            .content = shown_.mode == RayMode::mip
                                           ? Presentation::Content::ray_values
                                           : Presentation::Content::ray_colours,
                            .colours = ui::colour_table(contrast.map, contrast.inverted),
                            .window = in_result_units(context.workspace.contrast(), resident.view(),
                                                      shown_.sampling.descriptor.read_mode)};
    presenter.add_to_backdrop(painting_of(look, {&image_, nullptr, nullptr}, area));
    context.readings.render_milliseconds = image_.milliseconds();
    if (!context.readings.job) context.readings.route = image_.route();
    ui::name_area("view.3d.images", area.low, area.low, std::to_string(image_.version()));
  }
  if (!context.scene.view.annotations) return;
  ImGui::PushClipRect(area.low, area.high(), true);
  draw_box(context, area);
  ImGui::PopClipRect();
}

}  // namespace voxscope
