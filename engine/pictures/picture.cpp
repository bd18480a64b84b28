#include "engine/pictures/picture.hpp"

#include "base/stopwatch.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

Plane coarsened(const Plane& plane, float across, float down) {
  return {.origin = plane.origin + plane.right * ((across - 1) / 2) + plane.down * ((down - 1) / 2),
          .right = plane.right * across,
          .down = plane.down * down};
}

/// The skip grid of an earlier picture serves until the transfer function or the sampler changes.
std::shared_ptr<const SkipGrid> skip_grid_for(const PicturePart& part,
                                              std::span<const DrawnPtr> earlier) {
  if (!part.bricks) return nullptr;
  const auto& job = get<RayLayer>(part.job);
  for (const DrawnPtr& drawn : earlier) {
    for (std::size_t i = 0; drawn && i < drawn->job.parts.size(); ++i) {
      const PicturePart& old = drawn->job.parts[i];
      const auto* rays = get_if<RayLayer>(&old.job);
      if (old.bricks == part.bricks && rays != nullptr && skip_alike(*rays, job)) return rays->skip;
    }
  }
  return make_skip_grid(*part.bricks, job, texel_type(part.view));
}

Difference measure_difference(const Drawn& drawn, std::size_t index) {
  const BlendLayer& upper = drawn.job.blend.layers[index];
  const std::array sides{static_cast<std::size_t>(upper.minuend), index};
  const std::array pixels{drawn.backend->download(drawn.images[sides[0]].pixels),
                          drawn.backend->download(drawn.images[index].pixels)};
  const int width = drawn.job.blend.settings.width;
  std::vector<Difference> rows(static_cast<std::size_t>(drawn.job.blend.settings.height));
  parallel_for(std::ssize(rows), [&](std::int64_t row) {
    Difference found;
    for (int column = 0; column < width; ++column) {
      const std::int64_t at = row * width + column;
      std::array<double, 2> values{};
      bool is_shown = true;
      for (std::size_t side = 0; side < 2; ++side) {
        const PicturePart& part = drawn.job.parts[sides[side]];
        const auto& job = get<SliceJob>(part.job);
        is_shown = is_shown && column < job.covered_width() && row < job.covered_height() &&
                   ((upper.shows_outside && !part.region) ||
                    job.sampling.contains(job.plane.at(column, static_cast<int>(row))));
        values[side] = real_value(part.view, job.sampling,
                                  float_of(pixels[side][static_cast<std::size_t>(at)]));
      }
      if (is_shown) found.add(values[0], values[1], at);
    }
    rows[static_cast<std::size_t>(row)] = found;
  });
  Difference total;
  for (const Difference& row : rows) total.merge(row);
  return total;
}

const std::shared_ptr<const Texture>& texture_on(bool is_gpu, const PicturePart& part) {
  return is_gpu ? part.textures.gpu : part.textures.cpu;
}

/// Gives parts what there is of their regions, and marks the gaps in a slice by further parts.
void take_regions(Drawn& drawn) {
  PictureJob& job = drawn.job;
  for (std::size_t i = 0, count = job.parts.size(); i < count; ++i) {
    PicturePart& part = job.parts[i];
    if (!part.region) continue;
    const auto [region, values, gaps, bricks] = part.region->make_on(*drawn.backend);
    const auto put = [&](PicturePart& into, const auto& texture) {
      (drawn.backend->is_gpu() ? into.textures.gpu : into.textures.cpu) = texture;
    };
    put(part, values);
    part.view = region.view;
    part.bricks = bricks;
    drawn.has_gaps |= gaps != nullptr;
    const auto* slice = get_if<SliceJob>(&part.job);
    if (!gaps || slice == nullptr) continue;
    PicturePart marks{.view = *region.gaps,
                      .job = SliceJob{.width = slice->width,
                                      .height = slice->height,
                                      .plane = slice->plane,
                                      .sampling = resolve({}, *region.gaps),
                                      .launch = slice->launch}};
    put(marks, gaps);
    job.parts.push_back(marks);
    // The layers below still show through.
    job.blend.layers.push_back({.content = BlendLayer::Content::arrival,
                                .opacity = i == 0 ? 256U : 128U,
                                .cut = job.blend.layers[i].cut});
  }
}

}  // namespace

Drawn draw_on(Backend& backend, const PictureJob& job, std::span<const DrawnPtr> earlier,
              Progress& progress) {
  Drawn drawn{.job = job, .backend = backend.shared_from_this()};
  take_regions(drawn);
  // All are queued before any is waited for, since each wait leaves the GPU idle for a while.
  std::vector<KernelRun> runs;
  const auto new_image = [&] {
    return backend.make_image(job.blend.settings.width, job.blend.settings.height);
  };
  for (std::size_t image = 0; image < drawn.job.image_count(); ++image) {
    LayerImages& images = drawn.images.emplace_back();
    const auto [first, count] = drawn.job.parts_in(image);
    const std::span parts = std::span(drawn.job.parts).subspan(first, count);
    if (const auto found = find_image(drawn.job, image, backend.is_gpu(), earlier)) {
      const auto [old, index] = *found;
      images = old->images[index];
      runs.emplace_back(old->milliseconds[index]);
      for (std::size_t i = old->job.parts_in(index).first; PicturePart& part : parts) {
        part.job = old->job.parts[i].job;
        part.bricks = old->job.parts[i++].bricks;
      }
    } else if (job.rays) {
      RayJob rays{.rays = *job.rays};
      std::vector<const Texture*> textures;
      for (PicturePart& part : parts) {
        get<RayLayer>(part.job).skip = skip_grid_for(part, earlier);
        rays.layers.push_back(get<RayLayer>(part.job));
        textures.push_back(texture_on(backend.is_gpu(), part).get());
      }
      images = {.pixels = new_image(), .depths = new_image()};
      runs.push_back(backend.render(textures, rays, images.pixels, images.depths, progress));
    } else {
      images = {.pixels = new_image()};
      runs.push_back(backend.slice(*texture_on(backend.is_gpu(), parts[0]),
                                   get<SliceJob>(parts[0].job), images.pixels, progress));
    }
    images.label_colours = parts[0].label_colours;
  }
  if (job.measured && !drawn.has_gaps) {
    const Stopwatch measuring;
    drawn.difference = measure_difference(drawn, *job.measured);
    BlendLayer& layer = drawn.job.blend.layers[*job.measured];
    const PicturePart& lower = job.parts[static_cast<std::size_t>(layer.minuend)];
    if (job.measure_sets_colours && drawn.difference->largest > 0)
      layer.shading = difference_shading(
          drawn.difference->largest,
          result_scale(lower.view, get<SliceJob>(lower.job).sampling.descriptor.read_mode));
    drawn.blend_milliseconds = measuring.milliseconds();
  }
  drawn.colours = new_image();
  drawn.blend_milliseconds += backend.blend(drawn.job.blend, drawn.images, drawn.colours).wait();
  for (KernelRun& run : runs) drawn.milliseconds.push_back(run.wait());
  return drawn;
}

std::pair<std::size_t, std::size_t> PictureJob::parts_in(std::size_t image) const {
  return {image, image_count() == 1 ? parts.size() : 1};
}

bool PictureJob::is_all_on_gpu() const {
  return !parts.empty() && std::ranges::all_of(parts, [](const PicturePart& part) {
    return part.region ? part.region->settings().gpu != nullptr : part.textures.gpu != nullptr;
  });
}

Backend& PictureJob::gpu() const {
  return parts[0].region ? *parts[0].region->settings().gpu : parts[0].textures.gpu->backend();
}

bool PictureJob::has_regions() const {
  return std::ranges::any_of(parts, [](const PicturePart& part) { return part.region != nullptr; });
}

bool PictureJob::awaits_upload() const {
  return std::ranges::any_of(parts,
                             [](const PicturePart& part) { return part.textures.is_awaited; });
}

std::optional<std::size_t> Drawn::part_of(int layer) const {
  const auto found = std::ranges::find(job.parts, layer, &PicturePart::layer);
  return found == job.parts.end() ? std::nullopt
                                  : std::optional<std::size_t>(found - job.parts.begin());
}

Shading difference_shading(double reach, const ValueScale& scale) {
  return shading_of(difference_contrast, {.low = -reach, .high = reach}, {.slope = scale.slope});
}

PictureJob coarsened(PictureJob job, double coarseness) {
  if (coarseness == 1) return job;
  BlendSettings& settings = job.blend.settings;
  const auto fewer = [coarseness](int& pixels) {
    const int all = std::exchange(pixels, std::max(1, static_cast<int>(pixels / coarseness)));
    return static_cast<float>(all) / static_cast<float>(pixels);
  };
  const float across = fewer(settings.width);
  const float down = fewer(settings.height);
  for (int* pixels : {&settings.split, &settings.square, &settings.outline_width}) fewer(*pixels);
  settings.grid_opacity = 0;
  settings.pixel_blocks = {};
  for (BlendLayer& layer : job.blend.layers) {
    if (layer.cut) layer.cut->plane = coarsened(layer.cut->plane, across, down);
  }
  for (PicturePart& part : job.parts) {
    if (auto* slice = get_if<SliceJob>(&part.job)) {
      slice->width = settings.width;
      slice->height = settings.height;
      slice->plane = coarsened(slice->plane, across, down);
      slice->launch =
          LaunchSettings{.block = slice->launch.block}.over({settings.width, settings.height, 1});
    }
  }
  if (std::optional<RayParameters>& rays = job.rays) {
    rays->shadow_reach = 0;
    rays->width = settings.width;
    rays->height = settings.height;
    rays->start = coarsened(rays->start, across, down);
    rays->direction = coarsened(rays->direction, across, down);
  }
  return job;
}

std::optional<std::pair<const Drawn*, std::size_t>> find_image(const PictureJob& job,
                                                               std::size_t image, bool on_gpu,
                                                               std::span<const DrawnPtr> earlier) {
  const auto parts_of = [](const PictureJob& owner, std::size_t index) {
    const auto [first, count] = owner.parts_in(index);
    return std::span(owner.parts).subspan(first, count);
  };
  const auto are_alike = [on_gpu](const PicturePart& a, const PicturePart& b) {
    return texture_on(on_gpu, a) == texture_on(on_gpu, b) && a.job == b.job;
  };
  for (const DrawnPtr& drawn : earlier) {
    if (!drawn || drawn->backend->is_gpu() != on_gpu || drawn->job.rays != job.rays) continue;
    for (std::size_t i = 0; i < drawn->job.image_count(); ++i) {
      if (std::ranges::equal(parts_of(drawn->job, i), parts_of(job, image), are_alike))
        return std::pair(drawn.get(), i);
    }
  }
  return std::nullopt;
}

Drawn draw_picture(const PictureJob& job, Backend& cpu, std::span<const DrawnPtr> earlier,
                   Progress& progress) {
  std::string gpu_failure;
  try {
    if (job.is_all_on_gpu()) return draw_on(job.gpu(), job, earlier, progress);
  } catch (const BackendError& error) {
    job.parts[0].textures.health->report(error);
    gpu_failure = error.what();
  }
  Drawn drawn = draw_on(cpu, job, earlier, progress);
  drawn.gpu_failure = gpu_failure;
  return drawn;
}

}  // namespace voxscope
