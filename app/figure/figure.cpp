#include "app/figure/figure.hpp"

#include "app/figure/sheet.hpp"
#include "app/views/arrangement.hpp"
#include "app/views/marks.hpp"
#include "engine/pictures/value_export.hpp"
#include "scene/ray_setup.hpp"

namespace voxscope {
namespace {

dvec2 pixels_of(const Area& area) { return {area.size.x, area.size.y}; }

/// Empty if it is not in the area.
std::optional<ImVec2> place_in(const Area& area, const dvec2& pixel) {
  if (!(all(greaterThanEqual(pixel, dvec2(0))) && all(lessThan(pixel, pixels_of(area)))))
    return std::nullopt;
  return area.low + ImVec2(static_cast<float>(pixel.x), static_cast<float>(pixel.y));
}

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

void mark_slice(Sheet& sheet, const Scene& scene, const Grid& grid, const SliceCell& cell,
                const PlacedSlice& slice, bool is_last) {
  const FigureSettings& figure = scene.figure;
  const bool is_view = cell.role == SliceCell::Role::view;
  const auto crosshair = place_in(cell.area, slice.viewport.pixel_at(slice.space.crosshair()));
  if (figure.crosshair && is_view && crosshair)
    draw_crosshair(sheet, *crosshair, figure.letters ? within_letters(sheet, cell.area) : cell.area,
                   {sheet.ink(), sheet.ink()});
  if (figure.letters && (is_view || is_last)) draw_directions(sheet, cell, slice.space);
  if (figure.letters && !is_view)
    sheet.label(cell.area.low + ImVec2(sheet.px(7), sheet.px(5)), {0, 0},
                tile_title(cell, slice.space.slice_number(cell.axis, slice.index)), {},
                sheet.ink());
  if (figure.scale_bar && (is_view || is_last))
    draw_scale_bar(sheet, cell.name, cell.area,
                   slice.viewport.pixel_size * slice.space.unit_length(), grid);
}

void mark_volume(Sheet& sheet, const Scene& scene, const Shown& shown, const Area& area) {
  const Space space = shown.space(scene);
  const Camera& camera = scene.rendering.camera;
  const Projection projection(space, camera, pixels_of(area));
  const auto crosshair = place_in(area, projection.pixel_at(space.crosshair()));
  if (scene.figure.crosshair && crosshair) draw_small_crosshair(sheet, *crosshair);
  if (scene.figure.letters) draw_compass(sheet, area, space, camera);
  // In perspective, no one length is true.
  if (scene.figure.scale_bar && !camera.perspective)
    draw_scale_bar(sheet, "view.3d", area, projection.pixel_size() * space.unit_length(),
                   shown.reference(scene).grid);
}

}  // namespace

void FigureMaker::follow(const Scene& scene, Progress& progress) {
  for (std::size_t i = 0; i < shown_.layers.size(); ++i) {
    ShownLayer& layer = shown_.layers[i];
    const TextureData texture = shown_.texture_of(scene, i, scene.frame);
    const int texel_exponent = layer.view.texel_exponent;
    layer.view = layer.data->view(scene.frame);
    layer.view.texel_exponent = texel_exponent;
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

Picture FigureMaker::draw(Scene scene, Progress& progress) {
  const FigureSettings& figure = scene.figure;
  check_image_size(figure.size[0], figure.size[1]);
  scene.view.texel_grid = false;
  // These are about the pixels of the window.
  scene.slice_launch = {};
  scene.slice_outlines = false;
  follow(scene, progress);

  const ImVec2 size(static_cast<float>(figure.size[0]), static_cast<float>(figure.size[1]));
  const float scale = std::max(std::sqrt(size.x * size.y) / 700, 0.8F);
  const std::uint32_t background = background_of(figure);
  Sheet sheet(figure.size, background, scale);
  const float strip_height = std::round(sheet.px(legend_height));
  const bool has_legends =
      figure.colour_bar && size.y > 2 * strip_height && !legends_of(scene, shown_, nullptr).empty();
  const Area area{.size = size - ImVec2(0, has_legends ? strip_height : 0)};
  const Cells cells = arrange(scene, shown_.space(scene), area, std::round(sheet.px(2)));

  const auto paste = [&](const Area& place, const Drawn& drawn) {
    const std::vector<std::uint32_t> colours = drawn.backend->download(drawn.colours);
    const bool is_finer = drawn.colours.width > static_cast<int>(place.size.x);
    sheet.paste(
        place, is_finer ? halved(colours, static_cast<std::size_t>(drawn.colours.width)) : colours);
    sheet.keep_within(place);
  };
  const Drawn* with_keys = nullptr;
  for (const SliceCell& cell : cells.slices) {
    const PlacedSlice slice(scene, shown_,
                            {cell.axis, cell.index, pixels_of(cell.area), scale, cell.sampler});
    const Drawn& drawn = draw_view(
        cell.name, background,
        [&](ViewRegions& regions) { return regions.for_slice(scene, shown_, slice); }, progress);
    if (cell.has_keys) with_keys = &drawn;
    paste(cell.area, drawn);
    mark_slice(sheet, scene, shown_.reference(scene).grid, cell, slice,
               &cell == &cells.slices.back());
  }
  if (const std::optional<Area>& place = cells.volume) {
    const auto rays = [&](ViewRegions& regions) {
      return regions.for_volume(scene, shown_,
                                pixels_of(*place) * rays_a_side(scene, shown_, *place));
    };
    paste(*place, draw_view("view.3d", background, rays, progress));
    mark_volume(sheet, scene, shown_, *place);
  }
  const Area strip{.low = {0, area.size.y}, .size = {size.x, strip_height}};
  sheet.keep_within(strip);
  if (has_legends) draw_legends(sheet, strip, legends_of(scene, shown_, with_keys));
  return sheet.picture();
}

}  // namespace voxscope
