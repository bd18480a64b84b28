#include "scene/space.hpp"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include <algorithm>

namespace voxscope {
namespace {

dvec3 unit(std::size_t axis) { return to_vec(along(axis, 1)); }

/// Which of a voxel's three sides runs most along a direction.
std::size_t axis_along(const dvec3& direction, const dmat3& sides) {
  return std::ranges::max({0UL, 1UL, 2UL}, {}, [&](std::size_t axis) {
    return std::abs(dot(direction, normalize(sides[axis])));
  });
}

}  // namespace

double Stack::index_of(const dvec3& position) const { return dot(gradient, position) + offset; }

Space::Space(const Grid& grid, const ViewSettings& view)
    : dims_(grid.dims),
      kind_(view.orientation == Orientation::storage ? Grid::Kind::unknown : grid.kind),
      between_slices_(view.between_slices),
      show_outside_(view.show_outside) {
  for (std::size_t j = 0; j < 3; ++j) {
    const dvec3 step = grid.axes[j] * grid.stretch;
    to_world_[j] = kind_ == Grid::Kind::unknown ? to_world_[j] * length(step) : step;
  }
  unit_length_ = std::cbrt(std::abs(determinant(to_world_)));
  to_world_ /= unit_length_;
  to_positions_ = inverse(to_world_);
  if (grid.kind == Grid::Kind::anatomical) to_ras_ = grid.axes * to_positions_;
  crosshair_ = view.crosshair ? to_vec(*view.crosshair) : floor(to_vec(dims_) / 2.0) + 0.5;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    stacks_[axis] = make_stack(axis, view);
    indices_[axis] = {.low = stacks_[axis].first, .high = stacks_[axis].last};
  }
}

Range Space::indices_in(std::size_t axis, const Int3& dims, const Mapping& to_reference) const {
  const double middle = stacks_[axis].index_of(to_reference(to_vec(dims) / 2.0));
  const double reach =
      dot(abs(stacks_[axis].gradient * to_reference.linear), to_vec(dims) - 1.0) / 2;
  const auto whole = [](double index) {
    return std::round(std::clamp(index, -farthest, farthest));
  };
  return {.low = whole(middle - reach), .high = whole(middle + reach)};
}

void Space::include(const Int3& dims, const Mapping& to_reference) {
  for (unsigned k = 0; k < 8; ++k)
    reach_ = std::max(reach_, length(world(to_reference(corner_of(dims, k)))));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Range own = indices_in(axis, dims, to_reference);
    indices_[axis] = {.low = std::min(indices_[axis].low, own.low),
                      .high = std::max(indices_[axis].high, own.high)};
  }
}

Stack Space::make_stack(std::size_t axis, const ViewSettings& view) const {
  const auto [across, down] = slice_axes(axis);
  Stack stack{.right = unit(across), .down = unit(down), .normal = unit(axis)};
  if (is_geographic() && axis == 2) stack.down = -stack.down;
  if (is_anatomical()) {
    // Superior or anterior is up. Anterior is left in a sagittal view; in the others, radiologists
    // put the patient's right there.
    stack.down = -stack.down;
    if (axis == 0 || view.orientation == Orientation::radiological) stack.right = -stack.right;
  }
  const glm::dquat tilt(radians(to_vec(view.tilt)));
  stack.right = tilt * stack.right;
  stack.down = tilt * stack.down;
  stack.normal = tilt * stack.normal;

  stack.nearest_axis = axis_along(stack.normal, to_world_);
  const double thickness = dot(stack.normal, to_world_[stack.nearest_axis]);
  stack.step = to_positions_ * stack.normal * thickness;
  stack.gradient = stack.normal * to_world_ / thickness;
  const double middle = static_cast<double>(dims_[stack.nearest_axis] - 1) / 2;
  stack.offset = middle - dot(stack.gradient, to_vec(dims_) / 2.0);
  const double reach = dot(abs(stack.gradient), to_vec(dims_) - 1.0) / 2;
  stack.first = std::round(middle - reach);
  stack.last = std::round(middle + reach);
  return stack;
}

dvec3 Space::voxel_size(const Mapping& from_reference) const {
  const dmat3 sides = to_world_ * inverse(from_reference.linear);
  return {length(sides[0]), length(sides[1]), length(sides[2])};
}

double Space::half_extent(const dvec3& direction) const {
  return dot(abs(direction * to_world_), to_vec(dims_)) / 2;
}

double Space::shown_index(std::size_t axis) const {
  const double index = stacks_[axis].index_of(crosshair_);
  return between_slices_ ? index : std::floor(index + 0.5);
}

void Space::number_slices_by(std::function<dvec3(const dvec3&)> to_file,
                             std::function<dvec3(const dvec3&)> from_file) {
  to_file_ = std::move(to_file);
  from_file_ = std::move(from_file);
}

double Space::slice_number(std::size_t axis, double index) const {
  if (!to_file_) return index;
  const double position = to_file_(dvec3(index + 0.5))[stacks_[axis].nearest_axis];
  return between_slices_ ? position - 0.5 : std::floor(position);
}

double Space::slice_index(std::size_t axis, double number) const {
  if (!from_file_) return number;
  if (!between_slices_) number = std::round(number);
  const double position = from_file_(dvec3(number + 0.5))[stacks_[axis].nearest_axis];
  if (between_slices_) return position - 0.5;
  // A slice's centre may lie just on the edge of its only copy.
  const double index = std::floor(position);
  return index + std::clamp(number - slice_number(axis, index), -1.0, 1.0);
}

std::size_t Space::depth_axis(std::size_t axis, const Mapping& from_reference) const {
  return axis_along(stack(axis).normal, to_world_ * inverse(from_reference.linear));
}

double Space::stored_index(std::size_t layer_axis, const Mapping& from_reference) const {
  const double position = from_reference(crosshair_)[layer_axis];
  return between_slices_ ? position - 0.5 : std::floor(position);
}

Range Space::index_range(std::size_t axis) const {
  const Stack& slices = stacks_[axis];
  const double margin = show_outside_ ? slices.last - slices.first + 1 : 0;
  return {.low = std::min(slices.first - margin, indices_[axis].low),
          .high = std::max(slices.last + margin, indices_[axis].high)};
}

std::string Space::direction_label(const dvec3& direction) const {
  const dvec3 heading = normalize(to_ras_ ? *to_ras_ * direction : direction);
  std::array<std::size_t, 3> axes{0, 1, 2};
  std::ranges::stable_sort(axes, {}, [&](std::size_t axis) { return -std::abs(heading[axis]); });
  std::string label;
  for (const std::size_t axis : axes) {
    const double share = heading[axis];
    if (std::abs(share) < 0.35) break;
    if (to_ras_) {
      label += (share > 0 ? "RAS" : "LPI")[axis];
    } else if (is_geographic() && axis < 2) {
      label.insert(axis == 1 ? 0 : label.size(), 1, (share > 0 ? "EN" : "WS")[axis]);
    } else {
      label += fmt::format("{}{}", share > 0 ? "+" : "−", axis_letters[axis]);
    }
  }
  return label;
}

std::string Space::view_name(std::size_t axis) const {
  return is_anatomical() ? std::array{"Sagittal", "Coronal", "Axial"}[axis]
                         : std::string(1, axis_letters[axis]);
}

std::vector<dvec3> Space::cut(std::size_t axis, double index, const Int3& dims,
                              const Mapping& to_reference) const {
  const Stack& slices = stacks_[axis];
  std::vector<dvec3> points;
  dvec3 sum(0);
  for (const auto& edge : edges_of(dims)) {
    const dvec3 from = to_reference(edge[0]);
    const dvec3 to = to_reference(edge[1]);
    const double a = slices.index_of(from) - index;
    const double b = slices.index_of(to) - index;
    if ((a <= 0) != (b <= 0)) sum += points.emplace_back(from + (to - from) * (a / (a - b)));
  }
  std::ranges::sort(points, {}, [&](const dvec3& point) {
    const dvec3 outward = to_world_ * (point - sum / static_cast<double>(points.size()));
    return std::atan2(dot(outward, slices.down), dot(outward, slices.right));
  });
  return points;
}

Viewport::Viewport(const Space& space, const ViewSettings& view, std::size_t axis, double index,
                   const dvec2& size) {
  const Stack& stack = space.stack(axis);
  const double margin = view.show_outside ? 1.8 : 1.06;
  pixel_size =
      2 * margin / view.zoom[axis] *
      std::max(space.half_extent(stack.right) / size.x, space.half_extent(stack.down) / size.y);
  right = space.to_positions() * stack.right * pixel_size;
  down = space.to_positions() * stack.down * pixel_size;
  const dvec3 centre =
      space.position(stack.right * view.pan[axis][0] + stack.down * view.pan[axis][1]);
  corner = stack.moved_to(centre, index) - right * (size.x / 2) - down * (size.y / 2);
  x_gradient = stack.right * space.to_world() / pixel_size;
  y_gradient = stack.down * space.to_world() / pixel_size;
}

dvec2 Viewport::pixel_at(const dvec3& position) const {
  return {dot(x_gradient, position - corner), dot(y_gradient, position - corner)};
}

Plane Viewport::plane(const Mapping& from_reference) const {
  return {.origin = to_float3(from_reference(position_at({0.5, 0.5}))),
          .right = to_float3(from_reference.linear * right),
          .down = to_float3(from_reference.linear * down)};
}

}  // namespace voxscope
