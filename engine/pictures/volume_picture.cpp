#include "engine/pictures/volume_picture.hpp"

#include <glm/vector_relational.hpp>

#include "scene/shading.hpp"

namespace voxscope {
namespace {

static_assert(max_layers <= max_ray_layers);

/// Whether any of these real values is more than a haze.
std::function<bool(const Range&)> visibility_of(const Scene& scene, const Layer& layer,
                                                const ShownLayer& shown) {
  if (shown.is_labels) return [](const Range& it) { return it.low != 0 || it.high != 0; };
  if (scene.rendering.mode == RayMode::iso) {
    return [least = iso_value_of(layer, *shown.statistics)](const Range& it) {
      return it.high >= least;
    };
  }
  return [points = transfer_of(layer, *shown.statistics)](const Range& it) {
    return std::ranges::any_of(points, [&](const TransferPoint& point) {
      return evaluate(points, std::clamp(point.value, it.low, it.high)).opacity > 0.01;
    });
  };
}

/// The box, in its own positions, around what a layer shows; all of it until its bricks are known.
std::array<dvec3, 2> bounds_of(const Scene& scene, const Shown& shown, std::size_t index) {
  const ShownLayer& layer = shown.layers[index];
  std::array bounds{dvec3(0), to_vec(layer.view.dims())};
  if (!layer.bricks) return bounds;
  const auto is_visible = visibility_of(scene, scene.layers[index], layer);
  const ValueScale scale = result_scale(layer.view, ReadMode::element);
  const auto shows = [&](const std::pair<float, float>& slab) {
    const auto [low, high] = std::minmax({scale.real(slab.first), scale.real(slab.second)});
    return slab.first <= slab.second && is_visible({low, high});
  };
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto& slabs = layer.bricks->slabs[axis];
    const auto first = std::ranges::find_if(slabs, shows) - slabs.begin();
    const auto end = slabs.rend() - std::find_if(slabs.rbegin(), slabs.rend(), shows);
    bounds[0][axis] = static_cast<double>(first << layer.bricks->shift);
    bounds[1][axis] = std::min(bounds[1][axis], static_cast<double>(end << layer.bricks->shift));
  }
  return bounds;
}

/// Whether the middle of another layer lies in this one's bounds. The lowest layer does not count.
bool encloses_another(const Scene& scene, const Shown& shown, std::size_t index,
                      std::size_t lowest) {
  const auto [low, high] = bounds_of(scene, shown, index);
  for (std::size_t other = lowest + 1; other < scene.layers.size(); ++other) {
    if (other == index || !scene.layers[other].is_in_3d() ||
        (index != lowest && shown.layers[other].is_labels))
      continue;
    const auto [from, to] = bounds_of(scene, shown, other);
    const dvec3 middle = shown.layers[index].from_reference(
        shown.layers[other].from_reference.inverse()((from + to) / 2.0));
    if (all(lessThan(from, to)) && all(lessThan(low, middle)) && all(lessThan(middle, high)))
      return true;
  }
  return false;
}

}  // namespace

double opacity_in_3d(const Scene& scene, const Shown& shown, std::size_t index) {
  const Layer& layer = scene.layers[index];
  if (layer.material.opacity) return *layer.material.opacity;
  if (std::ranges::count_if(scene.layers, &Layer::is_in_3d) == 1) return 1;
  const Rendering& rendering = scene.rendering;
  const bool is_solid = layer.is_labels && layer.labels.fill != LabelFill::outlined;
  // A maximum has no depth, so labels are painted over it.
  if (rendering.mode == RayMode::mip) return is_solid ? 0.4 : 1;
  const auto lowest = static_cast<std::size_t>(
      std::ranges::find_if(scene.layers, &Layer::is_in_3d) - scene.layers.begin());
  const bool is_opened =
      rendering.clip != Clip::off || rendering.slices == SlicesIn3d::images ||
      (rendering.crop && *rendering.crop != whole_box(shown.reference(scene).grid.dims));
  const bool may_hide = index == lowest ? !is_opened : is_solid && !layer.labels.only;
  return may_hide && layer.blend != Blend::add && encloses_another(scene, shown, index, lowest)
             ? 0.5
             : 1;
}

PictureJob volume_picture(const Scene& scene, const Shown& shown, const dvec2& size,
                          const std::map<std::size_t, LayerValues>& regions) {
  PictureJob job{.blend = {.settings = {.width = static_cast<int>(size.x),
                                        .height = static_cast<int>(size.y)}}};
  std::vector<LayerInView> layers;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const ShownLayer& whole = shown.layers[i];
    if (!scene.layers[i].is_in_3d()) continue;
    layers.push_back({scene.layers[i],
                      regions.contains(i) ? regions.at(i) : static_cast<const LayerValues&>(whole),
                      opacity_in_3d(scene, shown, i)});
    job.parts.push_back({.layer = scene.layers[i].id,
                         .view = whole.view,
                         .textures = whole.textures,
                         .bricks = whole.bricks});
  }
  const RayJob rays = make_ray_job(scene, layers, shown.space(scene), size);
  job.rays = rays.rays;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    job.parts[i].job = rays.layers[i];
    // Maxima do not hide each other, so each is an image, and a change of contrast casts no rays.
    if (i > 0 && scene.rendering.mode != RayMode::mip) continue;
    BlendLayer& blend = job.blend.layers.emplace_back(BlendLayer::Content::colours);
    const RayLook& look = rays.layers[i].look;
    if (look.mode != RayMode::mip) continue;
    const auto& [layer, values, opacity] = layers[i];
    blend = {.blend = layer.blend,
             .opacity = in_256ths(layer.material.opacity.value_or(layer.opacity)),
             .shading = shading_of(layer.contrast, window_of(layer.contrast, *values.statistics),
                                   result_scale(values.view, look.sampling.descriptor.read_mode))};
  }
  return job;
}

}  // namespace voxscope
