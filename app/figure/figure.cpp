#include "app/figure/figure.hpp"

#include "app/figure/figure_marks.hpp"
#include "engine/pictures/value_export.hpp"

namespace voxscope {
namespace {

std::uint32_t background_of(const FigureSettings& figure) {
  const std::optional<Colour>& colour = figure.background;
  return colour ? packed({(*colour)[0], (*colour)[1], (*colour)[2], 1}) : 0;
}

/// Surfaces have hard edges, so a pixel takes four rays, unless it is too small to be seen.
double rays_a_side(const Scene& scene, const Shown& shown, const Area& area) {
  const bool has_surfaces = scene.rendering.mode == RayMode::iso ||
                            std::ranges::any_of(shown.layers, &ShownLayer::is_labels);
  return has_surfaces && std::max(area.size.x, area.size.y) <= 3000 ? 2 : 1;
}

/// The mean of each square of four pixels.
std::vector<std::uint32_t> halved(std::span<const std::uint32_t> colours, std::size_t width) {
  std::vector<std::uint32_t> means;
  means.reserve(colours.size() / 4);
  for (std::size_t row = 0; row < colours.size(); row += 2 * width) {
    for (std::size_t at = row; at < row + width; at += 2) {
      means.push_back(mixed(mixed(colours[at], colours[at + 1], 128),
                            mixed(colours[at + width], colours[at + width + 1], 128), 128));
    }
  }
  return means;
}

/// Pixels for one length of the layout. In print, text has 8 points; otherwise it grows with the
/// figure.
double lettering_scale(const FigureSettings& figure) {
  constexpr double em_of_text = 12.8;
  if (figure.millimetres) return figure.dpi.value_or(usual_dpi) / 72 * 8 / em_of_text;
  return std::max(std::sqrt(1.0 * figure.size[0] * figure.size[1]) / 700, 0.8);
}

}  // namespace

void FigureMaker::follow(const Scene& scene, Progress& progress) {
  for (std::size_t i = 0; i < shown_.layers.size(); ++i) {
    ShownLayer& layer = shown_.layers[i];
    const std::int64_t frame = scene.layers[i].held_frame.value_or(
        layer.timeline.frame_with(shown_.timeline, scene.frame));
    const LayerDataPtr before = layer.data;
    layer.go_to(layer.timeline.at(frame, true, progress), frame);
    if (layer.data != before) {
      layer.statistics = scene.layers[i].twin != Twin::none && i > 0
                             ? shown_.layers[i - 1].statistics
                             : layer.data->statistics;
      layer.view.texel_exponent = texel_exponent_of(scene.layers[i], layer);
      layer.present_labels.reset();
      if (layer.is_labels != layer.data->is_labels() || layer.view.dims() != layer.grid.dims)
        refuse_file(layer.name, "its {} is not like the others", layer.instant.text());
    }
    const TextureData texture = shown_.texture_of(scene, i, layer.frame);
    layer.textures.is_awaited = false;
    if (std::exchange(layer.texture, texture) == texture || layer.is_in_chunks()) continue;
    layer.bricks.reset();
    layer.textures.cpu = cpu_->upload(texture, progress);
    try {
      if (layer.textures.gpu) layer.textures.gpu = shown_.gpu->upload(texture, progress);
    } catch (const BackendError& error) {
      layer.textures.health->report(error);
      layer.textures.gpu.reset();
    }
  }
}

const Drawn& FigureMaker::draw_view(const std::string& name, std::uint32_t background,
                                    const std::function<PictureJob(ViewRegions&)>& job_from,
                                    Progress& progress) {
  View& view = views_.try_emplace(name, ViewRegions(*scheduler_)).first->second;
  PictureJob job = job_from(view.regions);
  for (; view.regions.loading(); job = job_from(view.regions)) view.regions.wait(progress);
  job.blend.settings.background = background;
  view.drawn = std::make_shared<Drawn>(draw_picture(job, *cpu_, {&view.drawn, 1}, progress));
  for (const ShownLayer& layer : shown_.layers) {
    const std::shared_ptr<ChunkedArray> array = chunks_of(*layer.view.storage);
    if (view.drawn->has_gaps && array && !array->failures().first.empty())
      refuse_file(layer.name, "{}", array->failures().first);
    layer.view.storage->check_intact();
  }
  if (view.drawn->has_gaps) refuse("some of the values in view cannot be read");
  return *view.drawn;
}

Picture FigureMaker::draw(Scene scene, Progress& progress, double shrink) {
  const FigureSettings& figure = scene.figure;
  std::array<int, 2> size = figure.pixels();
  if (std::ranges::max(size) > max_figure_side)
    refuse("{}×{} pixels are over the limit of {} a side", size[0], size[1], max_figure_side);
  check_image_size(size[0], size[1]);
  if (!shown_.why_lost.empty()) refuse("{}", shown_.why_lost);
  scene.view.texel_grid = false;
  // These are about the pixels of the window.
  scene.slice_launch = {};
  scene.slice_outlines = false;
  follow(scene, progress);

  for (int& side : size) side = std::max(1, static_cast<int>(std::lround(side * shrink)));
  const auto scale = static_cast<float>(lettering_scale(figure) * shrink);
  const std::uint32_t background = background_of(figure);
  Sheet sheet(size, background, scale);
  FigureMarks marks(sheet, scene, shown_);
  const Cells& cells = marks.cells();

  const auto paste = [&](const Area& place, const Drawn& drawn) {
    const std::vector<std::uint32_t> colours = drawn.backend->download(drawn.colours);
    const bool is_finer = drawn.colours.width > static_cast<int>(place.size.x);
    sheet.paste(
        place, is_finer ? halved(colours, static_cast<std::size_t>(drawn.colours.width)) : colours);
  };
  std::vector<const Drawn*> slices;
  const Drawn* with_keys = nullptr;
  for (const SliceCell& cell : cells.slices) {
    const PlacedSlice slice(scene, shown_,
                            {cell.axis, cell.index, pixels_of(cell.area), scale, cell.sampler});
    const Drawn& drawn = draw_view(
        cell.name, background,
        [&](ViewRegions& regions) { return regions.for_slice(scene, shown_, slice); }, progress);
    if (cell.has_keys) with_keys = &drawn;
    paste(cell.area, drawn);
    slices.push_back(&drawn);
    marks.mark_slice(cell, slice, trace_strokes(stroke_job(scene, shown_, slice), progress));
  }
  if (const std::optional<Area>& place = cells.volume) {
    const auto rays = [&](ViewRegions& regions) {
      return regions.for_volume(scene, shown_,
                                pixels_of(*place) * rays_a_side(scene, shown_, *place));
    };
    paste(*place, draw_view("view.3d", background, rays, progress));
    marks.mark_volume();
  }
  marks.mark_foot(slices, with_keys);
  Picture picture = sheet.picture();
  picture.dpi = figure.dpi.value_or(figure.millimetres ? usual_dpi : 0);
  return picture;
}

}  // namespace voxscope
