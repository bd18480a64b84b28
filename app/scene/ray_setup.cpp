#include "app/scene/ray_setup.hpp"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

#include <algorithm>

#include "sampling/single_fetch.hpp"

namespace voxscope {
namespace {

constexpr double eye_distance = 3.6;  // In radii of the volume.
constexpr double most_steps = 6000;

/// From the values that the ray compares to real ones. Its slope is positive.
ValueScale rising_scale(const VoxelView& view, const RayParameters& rays) {
  ValueScale scale = result_scale(view, rays.sampling.descriptor.read_mode);
  scale.slope = std::abs(scale.slope);
  return scale;
}

HalfSpace side_of(const Space& space, std::size_t axis, double sign) {
  const Stack& stack = space.stack(axis);
  return {.normal = to_float3(stack.gradient * sign),
          .offset = static_cast<float>((stack.offset - space.shown_index(axis)) * sign)};
}

}  // namespace

Projection::Projection(const Space& space, const Camera& camera, const dvec2& size)
    : space_(space), size_(size), perspective_(camera.perspective) {
  // Unturned, it sees a patient from the front, or storage as the z slices show it.
  const dmat3 start = space.is_anatomical() ? dmat3({-1, 0, 0}, {0, 0, -1}, {0, -1, 0}) : dmat3(1);
  const dmat3 turned =
      start * mat3_cast(glm::angleAxis(glm::radians(-camera.yaw), dvec3(0, 1, 0)) *
                        glm::angleAxis(glm::radians(-camera.pitch), dvec3(1, 0, 0)));
  right_ = turned[0];
  down_ = turned[1];
  forward_ = turned[2];
  target_ = right_ * camera.pan[0] + down_ * camera.pan[1];
  radius_ = 0;
  for (const auto& [from, to] : space.edges())
    radius_ = std::max(radius_, length(space.world(from)));
  pixel_size_ = 2 * radius_ / (std::min(size.x, size.y) * camera.zoom);
}

double Projection::depth_of(const dvec3& position) const {
  return dot(space_.world(position), forward_);
}

dvec2 Projection::pixel_at(const dvec3& position) const {
  const dvec3 offset = space_.world(position) - target_;
  const double shrink = perspective_ ? 1 + depth_of(position) / (eye_distance * radius_) : 1;
  return dvec2(dot(offset, right_), dot(offset, down_)) / (pixel_size_ * shrink) + size_ / 2.0;
}

void Projection::aim(RayParameters& rays) const {
  const auto in_positions = [this](const dvec3& vector) {
    return to_float3(space_.to_positions() * vector);
  };
  const dvec3 first = (right_ * (1 - size_.x) + down_ * (1 - size_.y)) * (pixel_size_ / 2);
  const dvec3 back = forward_ * (radius_ * (perspective_ ? eye_distance : 1));
  const Float3 right = in_positions(right_ * pixel_size_);
  const Float3 down = in_positions(down_ * pixel_size_);
  if (perspective_) {
    rays.start = {.origin = to_float3(space_.position(target_ - back)), .right = {}, .down = {}};
    rays.direction = {.origin = in_positions(back + first), .right = right, .down = down};
  } else {
    rays.start = {
        .origin = to_float3(space_.position(target_ - back + first)), .right = right, .down = down};
    rays.direction = {.origin = in_positions(forward_), .right = {}, .down = {}};
  }
  rays.width = static_cast<int>(size_.x);
  rays.height = static_cast<int>(size_.y);
  const dmat3& steps = space_.to_world();
  rays.voxel_size = to_float3(dvec3(length(steps[0]), length(steps[1]), length(steps[2])));
}

TransferFunction transfer_of(const Rendering& rendering, const Statistics& statistics) {
  return rendering.transfer ? *rendering.transfer : make_transfer(rendering.preset, statistics);
}

void set_appearance(RayJob& job, const Rendering& rendering, const VoxelView& view,
                    const Statistics& statistics) {
  RayParameters& rays = job.rays;
  rays.mode = rendering.mode;
  rays.shaded = rendering.shaded;
  rays.sign = view.scale.slope < 0 ? -1 : 1;
  const ValueScale scale = rising_scale(view, rays);
  if (rays.mode == RayMode::composite) set_transfer(job, transfer_of(rendering, statistics), scale);
  if (rays.mode == RayMode::iso) {
    rays.iso_value = static_cast<float>(
        scale.stored(rendering.iso_value.value_or(default_iso_value(statistics))));
  }
}

RayJob make_ray_job(const Scene& scene, const Space& space, const VoxelView& view,
                    const Statistics& statistics, const dvec2& size) {
  const Rendering& rendering = scene.rendering;
  RayJob job;
  RayParameters& rays = job.rays;
  rays.sampling = resolve_single_fetch(scene.sampler, view);
  Projection(space, rendering.camera, size).aim(rays);
  const dvec3 voxel = to_vec(rays.voxel_size);
  rays.step = static_cast<float>(std::max(rendering.step * std::min({voxel.x, voxel.y, voxel.z}),
                                          length(voxel * to_vec(view.dims())) / most_steps));
  set_appearance(job, rendering, view, statistics);

  const ValueScale scale = rising_scale(view, rays);
  const Range window = scene.contrast.window.value_or(statistics.automatic_contrast());
  if (rays.mode == RayMode::mip) rays.floor = static_cast<float>(scale.stored(window.low));
  if (rendering.clip != Clip::off)
    rays.clip = side_of(space, scene.view.axis, rendering.clip == Clip::above ? -1 : 1);
  if (rendering.slices == SlicesIn3d::images) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (axis != scene.view.axis && scene.view.arrangement == Arrangement::pair) continue;
      rays.slices[static_cast<std::size_t>(rays.slice_count++)] = side_of(space, axis, 1);
    }
    rays.slice_low = static_cast<float>(scale.stored(window.low));
    rays.slice_width = static_cast<float>(window.width() / scale.slope);
  }
  return job;
}

RayJob axis_ray_job(const Scene& scene, std::size_t axis, const VoxelView& view,
                    const Statistics& statistics) {
  const SliceJob face = storage_slice(view.dims(), axis, -0.5);
  // A maximum is of the voxels themselves, so its samples are at their centres.
  const bool is_mip = scene.rendering.mode == RayMode::mip;
  RayJob job{.rays = {.width = face.width,
                      .height = face.height,
                      .sampling = resolve_single_fetch(scene.sampler, view),
                      .start = face.plane,
                      .direction = {.origin = along(axis, 1), .right = {}, .down = {}},
                      .step = is_mip ? 1 : static_cast<float>(scene.rendering.step),
                      .jitter = scene.rendering.mode == RayMode::composite}};
  set_appearance(job, scene.rendering, view, statistics);
  return job;
}

RayJob coarsened(RayJob job, double coarseness) {
  RayParameters& rays = job.rays;
  const auto fewer = [coarseness](int& pixels) {
    const int all = std::exchange(pixels, std::max(1, static_cast<int>(pixels / coarseness)));
    return static_cast<float>(all) / static_cast<float>(pixels);
  };
  const float across = fewer(rays.width);
  const float down = fewer(rays.height);
  for (Plane* plane : {&rays.start, &rays.direction}) {
    plane->origin =
        plane->origin + plane->right * ((across - 1) / 2) + plane->down * ((down - 1) / 2);
    plane->right = plane->right * across;
    plane->down = plane->down * down;
  }
  return job;
}

}  // namespace voxscope
