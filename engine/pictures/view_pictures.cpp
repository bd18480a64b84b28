#include "engine/pictures/view_pictures.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "scene/shading.hpp"

namespace voxscope {
namespace {

using Content = BlendLayer::Content;

const Sampler plain{.address = {Address::border, Address::border, Address::border}};

Scene with_outside(Scene scene, const SliceRequest& slice) {
  scene.view.show_outside |= slice.sampler.has_value();
  return scene;
}

BlockOutlines outlines_of(const Launch& launch) {
  return {.block = to_float3(launch.block), .span = to_float3(launch.span())};
}

SliceJob slice_job(const PlacedSlice& slice, const Sampler& sampler, const ShownLayer& layer) {
  SliceJob job{.width = static_cast<int>(slice.request.size.x),
               .height = static_cast<int>(slice.request.size.y),
               .plane = slice.viewport.plane(layer.from_reference),
               .sampling = resolve(sampler, layer.view),
               .slab = {.mode = slice.view.slab_mode,
                        .layers = layer.is_labels ? 1 : slice.view.slab_layers,
                        .step = to_float3(layer.from_reference.linear *
                                          slice.space.stack(slice.request.axis).step)},
               .keeps_integers = layer.is_labels};
  job.launch = LaunchSettings{}.over({job.width, job.height, 1});
  return job;
}

ValueScale scale_of(const PicturePart& part) {
  return result_scale(part.view, get<SliceJob>(part.job).sampling.descriptor.read_mode);
}

class SliceStack {
 public:
  SliceStack(const Scene& scene, const Shown& shown, const PlacedSlice& slice)
      : scene_(scene), shown_(shown), slice_(slice) {}

  PictureJob picture() {
    const bool is_alone = slice_.request.sampler.has_value();
    for (std::size_t i = 0; i < scene_.layers.size(); ++i) {
      const Layer& layer = scene_.layers[i];
      if (i == scene_.chosen && shown_.launch && !is_alone) {
        add_launch(*shown_.launch);
      } else if (is_alone ? i == scene_.chosen
                          : layer.visible && !(shown_.launch && is_twin_of_chosen(i))) {
        add_layer(i);
      }
    }
    add_unwritten();
    set_guides();
    return std::move(job_);
  }

 private:
  [[nodiscard]] bool is_twin_of_chosen(std::size_t i) const {
    const std::size_t upper = std::max(i, scene_.chosen);
    return upper - std::min(i, scene_.chosen) == 1 && scene_.layers[upper].twin != Twin::none;
  }

  BlendLayer& add(const Layer& layer, const ShownLayer& shown, const SliceJob& job) {
    job_.parts.push_back({.layer = layer.id,
                          .view = shown.view,
                          .textures = shown.textures,
                          .job = job,
                          .label_colours = shown.label_colours});
    BlendLayer& added = job_.blend.layers.emplace_back();
    added = {.blend = layer.blend,
             .opacity = in_256ths(layer.opacity),
             .cut = Cut{job.plane, job.sampling.extent}};
    // Nothing lies below the first to be compared with.
    if (job_.parts.size() == 1 && layer.blend > Blend::add) added.blend = Blend::over;
    if (!job.covers_image()) {
      added.written_width = job.covered_width();
      added.written_height = job.covered_height();
    }
    added.shading = shading_of(layer.contrast, window_of(layer.contrast, *shown.statistics),
                               scale_of(job_.parts.back()));
    return added;
  }

  void add_layer(std::size_t index) {
    const Layer& layer = scene_.layers[index];
    const ShownLayer& shown = shown_.layers[index];
    const bool is_chosen = index == scene_.chosen;
    SliceJob job = is_chosen ? chosen_slice_job(scene_, shown_, slice_)
                             : slice_job(slice_, sampler_of(layer, shown), shown);
    if (is_twin_of_chosen(index)) job.launch = chosen_slice_job(scene_, shown_, slice_).launch;
    BlendLayer& added = add(layer, shown, job);
    added.shows_outside = slice_.view.show_outside && (is_chosen || is_twin_of_chosen(index));
    if (shown.is_labels) {
      added.content = Content::labels;
      added.labels = label_filter(layer, shown);
      added.outline_opacity = added.opacity;
      if (layer.labels.fill != LabelFill::filled)
        added.opacity = layer.labels.fill == LabelFill::both ? added.opacity * 3 / 10 : 0;
    }
    if (added.blend == Blend::difference)
      subtract(shown, window_of(layer.contrast, *shown.statistics));
  }

  /// Makes the last layer the difference from the one before it.
  void subtract(const ShownLayer& shown, const Range& window) {
    const std::size_t upper = job_.parts.size() - 1;
    BlendLayer& layer = job_.blend.layers[upper];
    layer.minuend = static_cast<int>(upper - 1);
    if (BlendLayer& lower = job_.blend.layers[upper - 1];
        layer.content == Content::labels && lower.content == Content::labels) {
      lower.opacity = lower.outline_opacity = 0;
      // A label that is shown alone is compared alone.
      const LabelFilter alone = layer.labels.shows_one ? layer.labels : lower.labels;
      for (LabelFilter* filter : {&layer.labels, &lower.labels})
        std::tie(filter->shows_one, filter->only) = std::pair(alone.shows_one, alone.only);
      return;
    }
    for (const std::size_t side : {upper - 1, upper}) {
      BlendLayer& it = job_.blend.layers[side];
      if (std::exchange(it.content, Content::values) == Content::labels)
        it.opacity = it.outline_opacity;
      get<SliceJob>(job_.parts[side].job).keeps_integers = false;
    }
    const ValueScale lower_scale = scale_of(job_.parts[upper - 1]);
    const ValueScale own_scale = scale_of(job_.parts[upper]);
    layer.subtrahend_scale = finite_float(own_scale.slope / lower_scale.slope);
    layer.subtrahend_offset = finite_float(lower_scale.stored(own_scale.intercept));
    // Two volumes keep one scale from slice to slice.
    const double reach = shown.difference ? shown.difference->largest : 0;
    layer.shading = difference_shading(reach > 0 ? reach : window.width() / 2, lower_scale);
    job_.measured = upper;
    job_.measure_sets_colours = !shown.difference;
  }

  BlendLayer& add_coverage(const ShownLayer& states) {
    SliceJob job = slice_job(slice_, plain, states);
    job.slab = {};
    BlendLayer& coverage = add({}, states, job);
    coverage.content = Content::coverage;
    return coverage;
  }

  /// Hatches what a captured program never wrote, in the chosen layer or the one that it is a twin
  /// of.
  void add_unwritten() {
    const std::size_t index = scene_.chosen - (scene_.layer().twin == Twin::none ? 0 : 1);
    ShownLayer states = shown_.layers[index];
    if (!states.unwritten.cpu || !scene_.layers[index].visible || shown_.launch) return;
    states.texture = states.view = states.data->unwritten->states;
    states.textures = states.unwritten;
    add_coverage(states);
  }

  void add_launch(const ShownLaunch& launch) {
    SliceJob job = slice_job(slice_, plain, launch.buffer);
    job.launch = chosen_slice_job(scene_, shown_, slice_).launch;
    Layer layer = scene_.layer();
    if (layer.blend > Blend::add) layer.blend = Blend::over;
    add(layer, launch.buffer, job);
    BlendLayer& coverage = add_coverage(launch.coverage);
    const VolumeLaunch& settings = scene_.volume_launch;
    coverage.tints_written = settings.tint_written;
    if (settings.outlines && !is_flat(settings.loop) && launch.outcome->really_run)
      coverage.voxel_blocks = outlines_of(
          nearest_valid(settings.shape(launch.buffer.view.dims()).launch, shown_.limits));
  }

  void set_guides() {
    const SliceRequest& request = slice_.request;
    const SliceJob chosen = chosen_slice_job(scene_, shown_, slice_);
    BlendSettings& settings = job_.blend.settings;
    settings = {
        .width = chosen.width,
        .height = chosen.height,
        .split = static_cast<int>(std::lround(slice_.view.split * request.size.x)),
        .square = static_cast<int>(std::max(8.0, std::min(request.size.x, request.size.y) / 8)),
        .outline_width = static_cast<int>(std::max(1.0, request.scale)),
        .grid = chosen.plane};
    const double texel = slice_.texel_size(shown_.chosen(scene_).from_reference);
    if (slice_.view.texel_grid)
      settings.grid_opacity =
          in_256ths(0.3 * std::clamp(texel / (12 * request.scale) - 1, 0.0, 1.0));
    if (scene_.slice_outlines) settings.pixel_blocks = outlines_of(chosen.launch);
    // A typed grid is about pixels, so it is never shown on other ones.
    job_.may_be_coarse = !scene_.slice_launch_in_effect().grid;
  }

  const Scene& scene_;
  const Shown& shown_;
  const PlacedSlice& slice_;
  PictureJob job_;
};

}  // namespace

PlacedSlice::PlacedSlice(const Scene& scene, const Shown& shown, const SliceRequest& slice)
    : request(slice),
      view(slice.sampler ? with_outside(scene, slice).view : scene.view),
      space(slice.sampler ? shown.space(with_outside(scene, slice)) : shown.space(scene)),
      index(slice.index.value_or(space.shown_index(slice.axis))),
      viewport(space, view, slice.axis, index, slice.size) {}

double PlacedSlice::texel_size(const Mapping& from_reference) const {
  const dvec3 sides = space.voxel_size(from_reference);
  const auto [across, down] = slice_axes(space.depth_axis(request.axis, from_reference));
  return std::min(sides[across], sides[down]) / viewport.pixel_size;
}

SliceJob chosen_slice_job(const Scene& scene, const Shown& shown, const PlacedSlice& slice) {
  const ShownLayer& chosen = shown.chosen(scene);
  SliceJob job = slice_job(
      slice, sampler_of({.sampler = slice.request.sampler.value_or(scene.layer().sampler)}, chosen),
      chosen);
  job.launch =
      nearest_valid(scene.slice_launch_in_effect().over({job.width, job.height, 1}), shown.limits);
  return job;
}

PictureJob slice_picture(const Scene& scene, const Shown& shown, const PlacedSlice& slice) {
  return SliceStack(scene, shown, slice).picture();
}

}  // namespace voxscope
