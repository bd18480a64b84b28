#include "engine/pictures/vector_strokes.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <ranges>

#include "base/stopwatch.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

/// A field, as one view sees it.
class FieldInView {
 public:
  FieldInView(const StrokeJob& job, const VectorField& field) : job_(&job), field_(&field) {}

  struct Flow {
    dvec2 way{};  ///< In the view. It is as long as the part of the vector that lies in that plane.
    double length = 0;
  };

  /// Nothing outside the view or the layer, and beside a NaN.
  [[nodiscard]] Flow at(const dvec2& pixel) const {
    const Viewport& viewport = job_->viewport;
    const dvec3 position = field_->from_reference(viewport.position_at(pixel));
    if (any(lessThan(pixel, dvec2(0))) || any(greaterThan(pixel, job_->size)) ||
        !contains(field_->components[0].dims(), voxel_of(position)))
      return {};
    const dvec3 vector = interpolated(position);
    const double size = std::hypot(vector.x, vector.y, vector.z);
    if (!std::isfinite(size) || size == 0) return {};
    const dvec3 step = field_->to_reference * (vector / size);
    const dvec2 seen(dot(viewport.x_gradient, step), dot(viewport.y_gradient, step));
    return {seen * (viewport.pixel_size / glm::length(job_->to_world * step) * size), size};
  }

  [[nodiscard]] dvec3 position_at(const dvec2& pixel) const {
    return job_->viewport.position_at(pixel);
  }
  [[nodiscard]] const dvec2& size() const { return job_->size; }
  [[nodiscard]] double spacing() const { return field_->settings.spacing * job_->scale; }

  /// They stay with the volume when the view is moved.
  [[nodiscard]] std::vector<dvec2> lattice(double step) const {
    const dvec3 middle =
        field_->from_reference.inverse()(to_vec(field_->components[0].dims()) / 2.0);
    const dvec2 first = mod(job_->viewport.pixel_at(middle), step);
    std::vector<dvec2> pixels;
    for (int row = 0; first.y + row * step < size().y; ++row) {
      for (int column = 0; first.x + column * step < size().x; ++column)
        pixels.push_back(first + dvec2(column, row) * step);
    }
    return pixels;
  }

 private:
  [[nodiscard]] dvec3 interpolated(const dvec3& position) const {
    const dvec3 last = to_vec(field_->components[0].dims()) - 1.0;
    const dvec3 index = clamp(position - 0.5, dvec3(0), last);
    dvec3 sum(0);
    for (unsigned k = 0; k < 8; ++k) {
      const dvec3 corner = floor(index) + corner_of({1, 1, 1}, k);
      const dvec3 weights = 1.0 - abs(index - corner);
      const double weight = weights.x * weights.y * weights.z;
      for (std::size_t i = 0; weight > 0 && i < field_->components.size(); ++i)
        sum[i] += weight * field_->components[i].real(voxel_of(corner));
    }
    return sum;
  }

  const StrokeJob* job_;
  const VectorField* field_;
};

double usual_length(const FieldInView& view) {
  std::vector<double> lengths;
  for (const dvec2& pixel : view.lattice(view.spacing())) {
    if (const double length = view.at(pixel).length; length > 0) lengths.push_back(length);
  }
  return lengths.empty() ? 1 : percentile(lengths, 0.98);
}

void add_arrows(const FieldInView& view, const VectorSettings& settings, double usual,
                std::vector<Stroke>& strokes, Progress& progress) {
  for (const dvec2& pixel : view.lattice(view.spacing())) {
    progress.check();
    const auto [way, length] = view.at(pixel);
    // What has exploded must not cover the rest.
    const dvec2 arrow =
        way / std::max(usual, length / 1.3) * (0.9 * view.spacing() * settings.length);
    if (glm::length(arrow) > view.spacing() / 25)
      strokes.push_back(
          {{view.position_at(pixel - arrow / 2.0), view.position_at(pixel + arrow / 2.0)},
           {1},
           settings.colour});
  }
}

/// Each line starts well away from the others, and ends where it comes near one.
class Streamlines {
 public:
  Streamlines(const FieldInView& view, double usual)
      : view_(&view),
        least_speed_(usual / 1000),
        gap_(0.75 * view.spacing()),
        step_(gap_ / 5),
        columns_(static_cast<std::size_t>(view.size().x / gap_) + 3),
        cells_(columns_ * (static_cast<std::size_t>(view.size().y / gap_) + 3)) {}

  /// Empty if there is no room for one.
  std::vector<dvec2> line_through(const dvec2& seed) {
    if (!direction_at(seed) || is_near(seed, gap_, std::nullopt)) return {};
    ++line_;
    const std::vector<dvec2> ahead = follow(seed, 1);
    std::vector<dvec2> line = is_closed_ ? std::vector<dvec2>() : follow(seed, -1);
    std::ranges::reverse(line);
    line.push_back(seed);
    line.insert(line.end(), ahead.begin(), ahead.end());
    if (line.size() >= least_points) return line;
    for (const dvec2& pixel : line)
      std::erase_if(cells_[cell_of(pixel)], [this](const Mark& it) { return it.line == line_; });
    return {};
  }

 private:
  static constexpr std::size_t least_points = 8;
  static constexpr int most_steps = 4000;

  struct Mark {
    dvec2 pixel;
    int line;
    int step;
  };

  [[nodiscard]] std::optional<dvec2> direction_at(const dvec2& pixel) const {
    const auto [way, length] = view_->at(pixel);
    const double speed = glm::length(way);
    // A vector that is nearly upright on the slice has no direction in it.
    return speed > std::max(least_speed_, length / 1000) ? std::optional(way / speed)
                                                         : std::nullopt;
  }

  [[nodiscard]] std::size_t cell_of(const dvec2& pixel) const {
    return (static_cast<std::size_t>(pixel.y / gap_) + 1) * columns_ +
           static_cast<std::size_t>(pixel.x / gap_) + 1;
  }

  /// The present line's own points around this step do not count.
  [[nodiscard]] bool is_near(const dvec2& pixel, double reach, std::optional<int> step) const {
    const auto is_in_the_way = [&](const Mark& mark) {
      const bool is_neighbour = step && mark.line == line_ && std::abs(mark.step - *step) < 8;
      return !is_neighbour && distance(mark.pixel, pixel) < reach;
    };
    for (std::size_t k = 0; k < 9; ++k) {
      if (std::ranges::any_of(cells_[cell_of(pixel) + k / 3 * columns_ + k % 3 - columns_ - 1],
                              is_in_the_way))
        return true;
    }
    return false;
  }

  /// By the midpoint rule.
  std::vector<dvec2> follow(const dvec2& seed, int sign) {
    std::vector<dvec2> points;
    is_closed_ = false;
    dvec2 pixel = seed;
    std::optional<dvec2> first = direction_at(seed);
    for (int step = sign; std::abs(step) < most_steps; step += sign) {
      const std::optional<dvec2> middle = direction_at(pixel + *first * (sign * step_ / 2));
      if (!middle || dot(*first, *middle) < 0.5) break;
      pixel += *middle * (sign * step_);
      first = direction_at(pixel);
      if (!first) break;
      is_closed_ = step > 12 && distance(pixel, seed) < 0.75 * step_;
      // On its way back to its start, a loop comes near itself.
      const bool may_close =
          step > 12 && distance(pixel, seed) < gap_ && dot(seed - pixel, *first) > 0;
      if (!is_closed_ && !may_close && is_near(pixel, 0.45 * gap_, step)) break;
      cells_[cell_of(pixel)].push_back({pixel, line_, step});
      points.push_back(is_closed_ ? seed : pixel);
      if (is_closed_) break;
    }
    return points;
  }

  const FieldInView* view_;
  double least_speed_;
  double gap_;
  double step_;
  std::size_t columns_;
  std::vector<std::vector<Mark>> cells_;
  int line_ = 0;
  bool is_closed_ = false;
};

void add_streamlines(const FieldInView& view, const VectorSettings& settings, double usual,
                     std::vector<Stroke>& strokes, Progress& progress) {
  constexpr std::size_t points_between_heads = 40;
  Streamlines lines(view, usual);
  // The first lines, from seeds far apart, get to be long.
  for (const double step : {4.0, 1.0, 0.3}) {
    for (const dvec2& seed : view.lattice(step * view.spacing())) {
      progress.check();
      const std::vector<dvec2> line = lines.line_through(seed);
      if (line.empty()) continue;
      Stroke& stroke = strokes.emplace_back(Stroke{.colour = settings.colour});
      for (const dvec2& pixel : line) stroke.points.push_back(view.position_at(pixel));
      for (std::size_t i = line.size() / 2 % points_between_heads; i < line.size();
           i += points_between_heads)
        stroke.heads.push_back(std::max<std::size_t>(i, 1));
    }
  }
}

/// From components to a direction in the layer's own positions.
dmat3 to_positions(VectorAxes axes, const ShownLayer& layer, std::size_t components) {
  if (axes == VectorAxes::world) return inverse(layer.grid.axes) * layer.volume().vector_axes;
  dmat3 matrix(0);
  for (std::size_t i = 0; i < components; ++i) {
    const std::size_t axis = axes == VectorAxes::xyz ? i : components - 1 - i;
    matrix[i][axis] = 1 / layer.grid.spacing()[axis];
  }
  return matrix;
}

}  // namespace

StrokeJob stroke_job(const Scene& scene, const Shown& shown, const PlacedSlice& slice) {
  StrokeJob job{
      {}, slice.viewport, slice.space.to_world(), slice.request.size, slice.request.scale};
  for (std::size_t i = 0; i < scene.layers.size() && !shown.launch; ++i) {
    const Layer& layer = scene.layers[i];
    const ShownLayer& values = shown.layers[i];
    if (!layer.visible || layer.vectors.style == VectorStyle::none) continue;
    const std::vector<VoxelView> components = values.data->vector_views(values.frame);
    if (components.empty()) continue;
    VectorField& field =
        job.fields.emplace_back(components, values.from_reference,
                                inverse(values.from_reference.linear) *
                                    to_positions(layer.vectors.axes, values, components.size()),
                                std::nullopt, layer.vectors);
    // One length then means the same in every view and slice.
    if (const double top = window_of(layer.contrast, *values.statistics).high;
        values.data->recipe.source.derived == Derived::magnitude && top > 0)
      field.usual_length = top;
  }
  return job;
}

std::vector<Stroke> trace_strokes(const StrokeJob& job, Progress& progress) {
  std::vector<Stroke> strokes;
  for (const VectorField& field : job.fields) {
    const FieldInView view(job, field);
    const double usual = field.usual_length ? *field.usual_length : usual_length(view);
    (field.settings.style == VectorStyle::arrows ? add_arrows : add_streamlines)(
        view, field.settings, usual, strokes, progress);
  }
  return strokes;
}

}  // namespace voxscope
