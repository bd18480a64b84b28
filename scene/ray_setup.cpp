#include "scene/ray_setup.hpp"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

#include <algorithm>

#include "scene/shading.hpp"
#include "volume/labels/numbers.hpp"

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

HalfSpace side_of(const Space& space, std::size_t axis, double sign,
                  const Mapping& from_reference) {
  const Stack& stack = space.stack(axis);
  const dvec3 gradient = stack.gradient * inverse(from_reference.linear);
  return {
      .normal = to_float3(gradient * sign),
      .offset = finite_float(
          (stack.offset - space.shown_index(axis) - dot(gradient, from_reference.offset)) * sign)};
}

/// The parts of a job that do not depend on where the rays go, but on their step and voxel size.
void set_appearance(RayJob& job, const Rendering& rendering, const Layer& layer,
                    const LayerValues& values) {
  RayParameters& rays = job.rays;
  rays.shaded = rendering.shaded;
  if (values.is_labels) {
    rays.mode = RayMode::labels;
    rays.sampling = resolve({}, values.view);
    rays.labels = label_filter(layer, values);
    if (layer.labels.fill == LabelFill::outlined && !layer.labels.only) rays.label_fill = 0.25F;
    job.label_colours = values.label_colours;
    return;
  }
  rays.mode = rendering.mode;
  rays.sampling = resolve_single_fetch(sampler_of(layer, values), values.view);
  rays.sign = values.view.scale.slope < 0 ? -1 : 1;
  const Statistics& statistics = *values.statistics;
  const ValueScale scale = rising_scale(values.view, rays);
  if (rays.mode == RayMode::composite) set_transfer(job, transfer_of(layer, statistics), scale);
  if (rays.mode != RayMode::iso) return;
  const double iso_value = iso_value_of(layer, statistics);
  rays.iso_value = finite_float(scale.stored(iso_value));
  if (!has_slice_colours(layer)) {
    if (!looks_like_ct(statistics)) rays.iso_colour = {0.84F, 0.86F, 0.9F, 1};
    return;
  }
  const Range window = window_of(layer.contrast, statistics);
  rays.iso_colour = unpacked(colour_at(
      layer.contrast, window,
      layer.contrast.map == ColourMap::tint ? window.high : (iso_value + window.high) / 2));
}

}  // namespace

Sampler sampler_of(const Layer& layer, const LayerValues& values) {
  Sampler sampler = layer.sampler;
  sampler.kind = values.texture.kind;
  sampler.channels = values.texture.channels;
  if (!values.is_labels) return sampler;
  sampler.filter = Filter::point;
  sampler.read_mode = ReadMode::element;
  sampler.interpolation = Interpolation::hardware;
  return sampler;
}

Layer among_others(const Scene& scene, Layer layer) {
  if (layer.material.preset == TransferPreset::automatic &&
      std::ranges::count_if(scene.layers, &Layer::is_in_3d) > 1)
    layer.material.preset = TransferPreset::grey;
  return layer;
}

LabelFilter label_filter(const Layer& layer, const LayerValues& values) {
  return {.shows_one = layer.labels.only.has_value(),
          .only = texel_for(layer.labels.only.value_or(0)),
          .first_overlap = values.first_overlap};
}

Projection::Projection(const Space& space, const Camera& camera, const dvec2& size)
    : space_(space), size_(size), perspective_(camera.perspective) {
  // Unturned, it sees a patient from the front, or storage as the z slices show it.
  dmat3 start = space.is_anatomical() ? dmat3({-1, 0, 0}, {0, 0, -1}, {0, -1, 0}) : dmat3(1);
  if (space.is_geographic()) start[1] = -start[1];
  const dmat3 turned =
      start * mat3_cast(glm::angleAxis(glm::radians(-camera.yaw), dvec3(0, 1, 0)) *
                        glm::angleAxis(glm::radians(-camera.pitch), dvec3(1, 0, 0)));
  right_ = turned[0];
  down_ = turned[1];
  forward_ = turned[2];
  target_ = right_ * camera.pan[0] + down_ * camera.pan[1];
  radius_ = 0;
  for (const auto& [from, to] : edges_of(space.dims()))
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

double Projection::depth_of_a_voxel() const {
  return perspective_ ? 1 / (radius_ * eye_distance) : 1;
}

void Projection::aim(RayParameters& rays, const Mapping& from_reference) const {
  const auto in_positions = [&](const dvec3& vector) {
    return to_float3(from_reference.linear * (space_.to_positions() * vector));
  };
  const dvec3 first = (right_ * (1 - size_.x) + down_ * (1 - size_.y)) * (pixel_size_ / 2);
  const dvec3 back =
      forward_ * (perspective_ ? radius_ * eye_distance : std::max(radius_, space_.reach()));
  const Float3 right = in_positions(right_ * pixel_size_);
  const Float3 down = in_positions(down_ * pixel_size_);
  if (perspective_) {
    rays.start = {.origin = to_float3(from_reference(space_.position(target_ - back))),
                  .right = {},
                  .down = {}};
    rays.direction = {.origin = in_positions(back + first), .right = right, .down = down};
  } else {
    rays.start = {.origin = to_float3(from_reference(space_.position(target_ - back + first))),
                  .right = right,
                  .down = down};
    rays.direction = {.origin = in_positions(forward_), .right = {}, .down = {}};
  }
  rays.width = static_cast<int>(size_.x);
  rays.height = static_cast<int>(size_.y);
  rays.voxel_size = to_float3(space_.voxel_size(from_reference));
}

RayJob make_ray_job(const Scene& scene, const Layer& layer, const LayerValues& values,
                    const Space& space, const dvec2& size) {
  const Rendering& rendering = scene.rendering;
  RayJob job;
  RayParameters& rays = job.rays;
  Projection(space, rendering.camera, size).aim(rays, values.from_reference);
  const dvec3 voxel = to_vec(rays.voxel_size);
  const double diagonal = length(voxel * to_vec(values.view.dims()));
  rays.step = static_cast<float>(
      std::max(rendering.step * std::min({voxel.x, voxel.y, voxel.z}), diagonal / most_steps));
  set_appearance(job, rendering, among_others(scene, layer), values);
  if (rendering.shadows && rays.mode != RayMode::mip && (rays.shaded || rays.mode == RayMode::iso))
    rays.shadow_reach = static_cast<float>(diagonal / 7);

  const ValueScale scale = rising_scale(values.view, rays);
  const Range window = window_of(layer.contrast, *values.statistics);
  // What a threshold hides must not be raised above it.
  const bool may_raise = !layer.contrast.threshold ||
                         (*layer.contrast.threshold > window.low && !layer.contrast.is_centred());
  if (rays.mode == RayMode::mip && may_raise) rays.floor = finite_float(scale.stored(window.low));
  if (rendering.clip != Clip::off)
    rays.clip = side_of(space, scene.view.axis, rendering.clip == Clip::above ? -1 : 1,
                        values.from_reference);
  if (rendering.slices == SlicesIn3d::images) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (axis != scene.view.axis && scene.view.arrangement == Arrangement::pair) continue;
      rays.slices[static_cast<std::size_t>(rays.slice_count++)] =
          side_of(space, axis, 1, values.from_reference);
    }
    rays.slice_low = finite_float(scale.stored(window.low));
    rays.slice_width = finite_float(window.width() / scale.slope);
  }
  return job;
}

RayJob axis_ray_job(const Rendering& rendering, const Layer& layer, const LayerValues& values,
                    std::size_t axis) {
  const SliceJob face = storage_slice(values.view.dims(), axis, -0.5);
  // A maximum is of the voxels themselves, so its samples are at their centres.
  const bool is_mip = rendering.mode == RayMode::mip;
  RayJob job{.rays = {.width = face.width,
                      .height = face.height,
                      .start = face.plane,
                      .direction = {.origin = along(axis, 1), .right = {}, .down = {}},
                      .step = is_mip ? 1 : static_cast<float>(rendering.step),
                      .jitter = rendering.mode == RayMode::composite}};
  set_appearance(job, rendering, layer, values);
  return job;
}

}  // namespace voxscope
