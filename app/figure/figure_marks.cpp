#include "app/figure/figure_marks.hpp"

#include "app/figure/captions.hpp"
#include "app/views/marks.hpp"
#include "app/views/markup_marks.hpp"
#include "scene/ray_setup.hpp"

namespace voxscope {
namespace {

constexpr float scale_bar_height = 38;
constexpr float scale_bar_width = 170;
constexpr float least_legend_width = 200;

ImVec2 place_in(const Area& area, const dvec2& pixel) {
  const dvec2 near = clamp(pixel, -1e6, 1e6);
  return area.low + ImVec2(static_cast<float>(near.x), static_cast<float>(near.y));
}

bool holds(const Area& area, ImVec2 point) {
  return point.x >= area.low.x && point.y >= area.low.y && point.x < area.high().x &&
         point.y < area.high().y;
}

Area grown(const Area& area, ImVec2 margin) { return {area.low - margin, area.size + margin * 2}; }

/// With which all of the volume's box is in an orthographic view.
double fitting_pixel_size(const Space& space, const Camera& camera, const Area& area) {
  const Projection centred(space, {.yaw = camera.yaw, .pitch = camera.pitch, .perspective = false},
                           pixels_of(area));
  dvec2 reach(0);
  for (unsigned k = 0; k < 8; ++k)
    reach =
        max(reach, abs(centred.pixel_at(corner_of(space.dims(), k)) * 2.0 / pixels_of(area) - 1.0));
  return centred.pixel_size() * std::max(reach.x, reach.y);
}

bool is_view(const SliceCell& cell) { return cell.role == SliceCell::Role::view; }

}  // namespace

FigureMarks::FigureMarks(Sheet& sheet, Scene& scene, const Shown& shown)
    : sheet_(sheet), scene_(scene), shown_(shown), grid_(shown.reference(scene).grid) {
  cells_ = arrange(scene, shown.space(scene), reserve_foot(sheet.whole()), std::round(sheet.px(2)));
  reserve_margins();
  share_one_scale();
}

Area FigureMarks::reserve_foot(Area whole) {
  const FigureSettings& figure = scene_.figure;
  const float least_height = whole.size.y / 2;
  // On a tiny sheet, the pictures come first.
  const auto take = [&](float height) -> std::optional<Area> {
    height = std::round(sheet_.px(height));
    if (whole.size.y - height <= least_height) return std::nullopt;
    whole.size.y -= height;
    return Area{{0, whole.size.y}, {whole.size.x, height}};
  };
  const auto legends = figure.colour_bar ? legends_of(scene_, shown_, nullptr).size() : 0;
  if (figure.scale_bar) scale_bar_ = take(scale_bar_height);
  const float bar = sheet_.px(scale_bar_width);
  if (scale_bar_ &&
      whole.size.x - bar >= sheet_.px(least_legend_width) * static_cast<float>(legends)) {
    legends_ = {scale_bar_->low + ImVec2(bar, sheet_.px(scale_bar_height - legend_height - 1)),
                {whole.size.x - bar, sheet_.px(legend_height)}};
  } else if (legends > 0) {
    legends_ = take(legend_height);
  }
  if (legends == 0) legends_.reset();
  if (figure.label_key) {
    const auto most = static_cast<int>(least_height / 2 / sheet_.px(legend_height));
    const int rows = std::min(rows_for(sheet_, label_key(scene_, shown_, {}), whole.size.x), most);
    if (rows > 0) key_ = take(legend_height * static_cast<float>(rows));
  }
  if (figure.time_stamp.value_or(figure.movie == Movie::time)) time_stamp_ = take(24);
  return whole;
}

void FigureMarks::reserve_margins() {
  if (cells_.slices.empty() || !is_view(cells_.slices[0])) return;
  const Space space = shown_.space(scene_);
  float widest = 0;
  for (const SliceCell& cell : cells_.slices) {
    for (const double sign : {-1, 1}) {
      widest = std::max(widest,
                        sheet_.width_of(space.direction_label(space.stack(cell.axis).right * sign),
                                        {.face = ui::Face::heading}));
    }
  }
  if (scene_.figure.letters)
    letter_margin_ = {std::ceil(widest + sheet_.px(13)), std::ceil(sheet_.px(24))};
  if (scene_.figure.positions) caption_height_ = std::ceil(sheet_.px(20));
  // Neighbours keep their letters apart.
  const ImVec2 apart = cells_.slices.size() + (cells_.volume ? 1 : 0) > 1 && scene_.figure.letters
                           ? ImVec2(std::round(sheet_.px(6)), std::round(sheet_.px(2)))
                           : ImVec2();
  for (SliceCell& cell : cells_.slices) {
    Area inner = grown(cell.area, (letter_margin_ + apart) * -1);
    inner.low.y += caption_height_;
    inner.size.y -= caption_height_;
    if (inner.size.x >= cell.area.size.x / 3 && inner.size.y >= cell.area.size.y / 3)
      cell.area = inner;
  }
}

void FigureMarks::share_one_scale() {
  const auto own_size = [this](const SliceCell& cell) {
    return PlacedSlice(scene_, shown_,
                       {cell.axis, cell.index, pixels_of(cell.area), 1, cell.sampler})
        .viewport.pixel_size;
  };
  if (cells_.slices.empty()) {
    pixel_size_ =
        Projection(shown_.space(scene_), scene_.rendering.camera, pixels_of(cells_.volume.value()))
            .pixel_size();
    return;
  }
  pixel_size_ = own_size(std::ranges::max(cells_.slices, {}, own_size));
  if (!is_view(cells_.slices[0])) return;
  // A view that the user has zoomed in on sets the scale. Otherwise all of each slice fits.
  Camera& camera = scene_.rendering.camera;
  const Space space = shown_.space(scene_);
  const bool has_flat_3d = cells_.volume && !camera.perspective;
  if (has_flat_3d)
    pixel_size_ = std::max(pixel_size_, fitting_pixel_size(space, camera, *cells_.volume));
  const auto with_keys = std::ranges::find_if(cells_.slices, &SliceCell::has_keys);
  if (scene_.view.zoom[with_keys->axis] > 1) pixel_size_ = own_size(*with_keys);
  if (has_flat_3d)
    camera.zoom *= Projection(space, camera, pixels_of(*cells_.volume)).pixel_size() / pixel_size_;
  for (const SliceCell& cell : cells_.slices) {
    double& zoom = scene_.view.zoom[cell.axis];
    const double factor = own_size(cell) / pixel_size_;
    if (zoom <= 1 && factor > 1) {
      const dvec3 crosshair = space.world(space.crosshair());
      const Stack& stack = space.stack(cell.axis);
      scene_.view.pan[cell.axis] = {dot(crosshair, stack.right), dot(crosshair, stack.down)};
    }
    zoom *= factor;
  }
}

/// The part of a picture that the visible layers can fill.
Area FigureMarks::frame_of(const SliceCell& cell, const PlacedSlice& slice) const {
  dvec2 low = pixels_of(cell.area);
  dvec2 high(0);
  for (std::size_t i = 0; i < shown_.layers.size(); ++i) {
    const ShownLayer& layer = shown_.layers[i];
    for (unsigned k = 0; k < 8 && scene_.layers[i].visible; ++k) {
      const dvec2 pixel =
          slice.viewport.pixel_at(layer.from_reference.inverse()(corner_of(layer.grid.dims, k)));
      low = min(low, max(pixel, 0.0));
      high = max(high, min(pixel, pixels_of(cell.area)));
    }
  }
  if (slice.view.show_outside || !all(lessThan(low, high))) return cell.area;
  return {place_in(cell.area, floor(low)), place_in({}, ceil(high) - floor(low))};
}

void FigureMarks::mark_slice(const SliceCell& cell, const PlacedSlice& slice,
                             std::span<const Stroke> strokes) {
  const FigureSettings& figure = scene_.figure;
  const auto place_of = [&](const dvec3& at) {
    return place_in(cell.area, slice.viewport.pixel_at(at));
  };
  sheet_.write_on_picture(cell.area);
  draw_strokes(sheet_, strokes, place_of);
  const Area frame = frame_of(cell, slice);
  if (!is_view(cell)) {
    if (figure.letters && &cell == &cells_.slices.back())
      draw_directions(sheet_, {.area = frame, .axis = cell.axis}, slice.space);
    if (figure.letters || figure.positions)
      sheet_.label(frame.low + ImVec2(sheet_.px(7), sheet_.px(5)), {0, 0},
                   figure.positions && !cell.sampler
                       ? position_text(slice, grid_)
                       : tile_title(cell, slice.space.slice_number(cell.axis, slice.index)),
                   {}, sheet_.ink());
    return;
  }
  const ImVec2 crosshair = place_of(slice.space.crosshair());
  if (figure.crosshair && holds(frame, crosshair))
    draw_crosshair(sheet_, crosshair, frame, {sheet_.ink(), sheet_.ink()});
  if (figure.rulers) draw_markups(sheet_, scene_.markups, {slice, grid_, frame, place_of}, false);

  sheet_.write_on_background();
  const Area lettered = grown(frame, letter_margin_);
  if (figure.letters)
    draw_directions(sheet_, {.name = cell.name, .area = lettered, .axis = cell.axis}, slice.space);
  if (figure.positions)
    sheet_.label({frame.low.x + frame.size.x / 2,
                  lettered.low.y + (figure.letters ? sheet_.px(1) : -sheet_.px(3))},
                 {0.5F, 1}, position_text(slice, grid_), {}, sheet_.ink());
}

void FigureMarks::mark_volume() {
  const Area& area = cells_.volume.value();
  const Space space = shown_.space(scene_);
  const Camera& camera = scene_.rendering.camera;
  const ImVec2 crosshair =
      place_in(area, Projection(space, camera, pixels_of(area)).pixel_at(space.crosshair()));
  sheet_.write_on_picture(area);
  if (scene_.figure.crosshair && holds(area, crosshair)) draw_small_crosshair(sheet_, crosshair);
  sheet_.write_on_background();
  if (scene_.figure.letters) draw_compass(sheet_, area, space, camera);
}

void FigureMarks::mark_foot(std::span<const Drawn* const> slices, const Drawn* with_keys) {
  sheet_.write_on_background();
  // In perspective, a length is true at one depth only.
  const bool is_perspective = cells_.slices.empty() && scene_.rendering.camera.perspective;
  if (scale_bar_)
    draw_scale_bar(sheet_, "figure", *scale_bar_, pixel_size_ * shown_.space(scene_).unit_length(),
                   grid_, is_perspective ? " at the centre" : "");
  if (time_stamp_)
    sheet_.label(time_stamp_->low + ImVec2(sheet_.px(12), time_stamp_->size.y / 2), {0, 0.5F},
                 shown_.instant(scene_).text(), {}, sheet_.ink());
  if (legends_) draw_legends(sheet_, *legends_, legends_of(scene_, shown_, with_keys));
  if (!key_) return;
  // If not all fit, those in the slices are the ones to name.
  std::vector<Swatch> key = label_key(scene_, shown_, {});
  const bool fits =
      sheet_.px(legend_height) * static_cast<float>(rows_for(sheet_, key, key_->size.x)) <
      key_->size.y + 1;
  if (!fits || !cells_.volume) key = label_key(scene_, shown_, slices);
  draw_swatches(sheet_, *key_, key);
}

}  // namespace voxscope
