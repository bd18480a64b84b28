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
ValueScale rising_scale(const VoxelView& view, const RayLook& look) {
  ValueScale scale = result_scale(view, look.sampling.descriptor.read_mode);
  scale.slope = std::abs(scale.slope);
  return scale;
}

/// From the world to the reference layer's positions.
Mapping from_world(const Space& space) { return {space.to_positions(), space.position(dvec3(0))}; }

/// In the world: where dot(gradient, position) + offset is not negative.
HalfSpace side_where(const dvec3& gradient, double offset, const Mapping& to_positions) {
  return {.normal = to_float3(gradient * to_positions.linear),
          .offset = finite_float(offset + dot(gradient, to_positions.offset))};
}

HalfSpace side_of_slice(const Space& space, std::size_t axis, double sign) {
  const Stack& stack = space.stack(axis);
  return side_where(stack.gradient * sign, (stack.offset - space.shown_index(axis)) * sign,
                    from_world(space));
}

void add_crop(RayParameters& rays, const std::optional<Box>& crop, const Mapping& to_reference) {
  for (std::size_t axis = 0; axis < 3 && crop; ++axis) {
    const dvec3 way = to_vec(along(axis, 1));
    rays.walls.add(side_where(way, -static_cast<double>(crop->first[axis]), to_reference));
    rays.walls.add(side_where(-way, static_cast<double>(crop->last[axis] + 1), to_reference));
  }
}

void set_maximum(RayLook& look, const Contrast& contrast, const Range& window,
                 const ValueScale& scale) {
  look.by_magnitude = contrast.is_centred();
  if (look.by_magnitude) {
    look.zero = finite_float(scale.stored(0));
    if (contrast.threshold > 0) look.floor = finite_float(0.99 * *contrast.threshold / scale.slope);
  } else if (!contrast.threshold || *contrast.threshold > window.low) {
    // What a threshold hides must not be raised above it.
    look.floor = finite_float(scale.stored(window.low));
  }
}

Rgba iso_colour_of(const Layer& layer, const Statistics& statistics) {
  if (!has_slice_colours(layer))
    return looks_like_ct(statistics) ? RayLook{}.iso_colour : Rgba{0.84F, 0.86F, 0.9F, 1};
  const Range window = window_of(layer.contrast, statistics);
  return unpacked(colour_at(layer.contrast, window,
                            layer.contrast.map == ColourMap::tint
                                ? window.high
                                : (iso_value_of(layer, statistics) + window.high) / 2));
}

/// All but its place in the world, and what depends on the other layers. `voxel` is as in RayLook.
RayLayer ray_layer(RayMode mode, const Layer& layer, const LayerValues& values, double step,
                   double voxel) {
  RayLayer made{.look = {.mode = mode,
                         .voxel = static_cast<float>(voxel),
                         .surface_step = static_cast<float>(step)}};
  RayLook& look = made.look;
  if (values.is_labels) {
    look.mode = RayMode::labels;
    look.sampling = resolve({}, values.view);
    look.labels = label_filter(layer, values);
    if (layer.labels.fill == LabelFill::outlined && !layer.labels.only) look.label_fill = 0.25F;
    made.label_colours = values.label_colours;
    return made;
  }
  look.sampling = resolve_single_fetch(sampler_of(layer, values), values.view);
  look.sign = values.view.scale.slope < 0 ? -1 : 1;
  const Statistics& statistics = *values.statistics;
  const ValueScale scale = rising_scale(values.view, look);
  const Range window = window_of(layer.contrast, statistics);
  look.gradient_scale =
      std::ldexp(1.0F, std::clamp(std::ilogb(scale.slope / window.width()), -126, 126));
  if (mode == RayMode::composite) {
    set_transfer(made, transfer_of(layer, statistics), scale, step);
    // A gradient spans two voxels. With all of the setting, half the window there counts in full.
    if (const double edges = layer.material.edges; edges > 0)
      look.edge_scale =
          finite_float(2 * voxel * scale.slope / (edges * window.width() * look.gradient_scale));
  }
  if (mode == RayMode::iso) {
    look.iso_value = finite_float(scale.stored(iso_value_of(layer, statistics)));
    look.iso_colour = iso_colour_of(layer, statistics);
  }
  return made;
}

/// A layer's lengths in the world.
struct Sizes {
  double voxel;
  double diagonal;
  double step;
};

Sizes sizes_of(const LayerValues& values, const Space& space, double step_in_voxels) {
  const dvec3 voxel = space.voxel_size(values.from_reference);
  const double diagonal = length(voxel * to_vec(values.view.dims()));
  return {std::cbrt(voxel.x * voxel.y * voxel.z), diagonal,
          std::max(step_in_voxels * std::min({voxel.x, voxel.y, voxel.z}), diagonal / most_steps)};
}

/// That of the finest layer that takes steps with the others. A small, fine one is sampled more
/// coarsely than alone, if it would more than double the steps through a large one.
double shared_step(std::span<const LayerInView> layers, std::span<const Sizes> sizes) {
  double finest = HUGE_VAL;
  double longest = 0;
  double most = 1;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].values.is_labels) continue;
    finest = std::min(finest, sizes[i].step);
    longest = std::max(longest, sizes[i].diagonal);
    most = std::max(most, sizes[i].diagonal / sizes[i].step);
  }
  return longest == 0 ? 1 : std::max(finest, longest / (2 * most));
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
          .first_overlap = values.first_overlap,
          .palette = values.palette,
          .hides_some = !layer.labels.hidden.empty()};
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

RayParameters Projection::rays() const {
  const dvec3 first = (right_ * (1 - size_.x) + down_ * (1 - size_.y)) * (pixel_size_ / 2);
  const dvec3 back =
      forward_ * (perspective_ ? radius_ * eye_distance : std::max(radius_, space_.reach()));
  const auto across = [&](const dvec3& origin) {
    return Plane{to_float3(origin), to_float3(right_ * pixel_size_),
                 to_float3(down_ * pixel_size_)};
  };
  const auto for_all = [](const dvec3& vector) { return Plane{to_float3(vector), {}, {}}; };
  return {.width = static_cast<int>(size_.x),
          .height = static_cast<int>(size_.y),
          .start = perspective_ ? for_all(target_ - back) : across(target_ - back + first),
          .direction = perspective_ ? across(back + first) : for_all(forward_)};
}

RayJob make_ray_job(const Scene& scene, std::span<const LayerInView> layers, const Space& space,
                    const dvec2& size) {
  const Rendering& rendering = scene.rendering;
  RayJob job{.rays = Projection(space, rendering.camera, size).rays()};
  RayParameters& rays = job.rays;
  std::vector<Sizes> sizes;
  for (const LayerInView& it : layers) sizes.push_back(sizes_of(it.values, space, rendering.step));
  rays.step = static_cast<float>(shared_step(layers, sizes));
  rays.shaded = rendering.shaded;
  add_crop(rays, rendering.crop, from_world(space));
  if (rendering.clip != Clip::off)
    rays.walls.add(side_of_slice(space, scene.view.axis, rendering.clip == Clip::above ? -1 : 1));
  for (std::size_t axis = 0; axis < 3 && rendering.slices == SlicesIn3d::images; ++axis) {
    if (axis == scene.view.axis || scene.view.arrangement != Arrangement::pair)
      rays.slices.add(side_of_slice(space, axis, 1));
  }
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const auto& [layer, values, opacity] = layers[i];
    RayLook& look = job.layers
                        .emplace_back(ray_layer(rendering.mode, among_others(scene, layer), values,
                                                rays.step, sizes[i].voxel))
                        .look;
    const Mapping frame = from_world(space).then(values.from_reference);
    look.frame = {
        {to_float3(frame.linear[0]), to_float3(frame.linear[1]), to_float3(frame.linear[2])},
        to_float3(frame.offset)};
    look.surface_step = static_cast<float>(sizes[i].step);
    look.lead = i == 0 ? 0 : static_cast<float>(std::max(sizes[0].voxel, sizes[i].voxel));
    look.opacity = static_cast<float>(opacity);
    look.adds = layer.blend == Blend::add;
    if (rendering.shadows && look.mode != RayMode::mip &&
        (rays.shaded || look.mode == RayMode::iso))
      rays.shadow_reach = std::max(rays.shadow_reach, static_cast<float>(sizes[i].diagonal / 7));
    if (values.is_labels) continue;
    const ValueScale scale = rising_scale(values.view, look);
    const Range window = window_of(layer.contrast, *values.statistics);
    if (look.mode == RayMode::mip) set_maximum(look, layer.contrast, window, scale);
    if (i > 0 || rendering.slices != SlicesIn3d::images) continue;
    look.slice_low = finite_float(scale.stored(window.low));
    look.slice_width = finite_float(window.width() / scale.slope);
  }
  return job;
}

RayJob axis_ray_job(const Rendering& rendering, const Layer& layer, const LayerValues& values,
                    std::size_t axis) {
  const SliceJob face = storage_slice(values.view.dims(), axis, -0.5);
  // A maximum is of the voxels themselves, so its samples are at their centres.
  const double step = rendering.mode == RayMode::mip ? 1 : rendering.step;
  RayJob job{.rays = {.width = face.width,
                      .height = face.height,
                      .start = face.plane,
                      .direction = {.origin = along(axis, 1), .right = {}, .down = {}},
                      .step = static_cast<float>(step),
                      .jitter = rendering.mode == RayMode::composite,
                      .shaded = rendering.shaded},
             .layers = {ray_layer(rendering.mode, layer, values, step, 1)}};
  add_crop(job.rays, rendering.crop, values.from_reference.inverse());
  return job;
}

}  // namespace voxscope
