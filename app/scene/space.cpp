#include "app/scene/space.hpp"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include <algorithm>

namespace voxscope {
namespace {

dmat3 linear_part(const Affine& affine) {
  dmat3 matrix;
  for (std::size_t j = 0; j < 3; ++j)
    matrix[static_cast<int>(j)] = {affine[0][j], affine[1][j], affine[2][j]};
  return matrix;
}

dvec3 unit(std::size_t axis) { return to_vec(along(axis, 1)); }

}  // namespace

Int3 voxel_of(const dvec3& position) {
  const auto whole = [](double value) {
    return static_cast<std::int64_t>(std::floor(std::fmax(-farthest, std::fmin(value, farthest))));
  };
  return {whole(position.x), whole(position.y), whole(position.z)};
}

double Stack::index_of(const dvec3& position) const { return dot(gradient, position) + offset; }

Space::Space(const Volume& volume, const ViewSettings& view)
    : dims_(volume.layout.dims),
      anatomical_(volume.geometry.ras_affine && view.orientation != Orientation::storage),
      between_slices_(view.between_slices),
      show_outside_(view.show_outside) {
  const auto& [spacing, affine, origin] = volume.geometry;
  for (int j = 0; j < 3; ++j) {
    if (spacing) to_world_[j][j] = to_vec(*spacing)[j];
    if (affine) to_world_[j][j] = length(linear_part(*affine)[j]);
  }
  if (affine && anatomical_) to_world_ = linear_part(*affine);
  unit_length_ = std::cbrt(std::abs(determinant(to_world_)));
  to_world_ /= unit_length_;
  to_positions_ = inverse(to_world_);
  if (affine) to_ras_ = linear_part(*affine) * to_positions_;
  crosshair_ = view.crosshair ? to_vec(*view.crosshair) : floor(to_vec(dims_) / 2.0) + 0.5;
  for (std::size_t axis = 0; axis < 3; ++axis) stacks_[axis] = make_stack(axis, view);
}

Stack Space::make_stack(std::size_t axis, const ViewSettings& view) const {
  const auto [across, down] = slice_axes(axis);
  Stack stack{.right = unit(across), .down = unit(down), .normal = unit(axis)};
  if (anatomical_) {
    // Superior or anterior is up. Anterior is left in a sagittal view; in the others, radiologists
    // put the patient's right there.
    stack.down = -stack.down;
    if (axis == 0 || view.orientation == Orientation::radiological) stack.right = -stack.right;
  }
  const glm::dquat tilt(radians(to_vec(view.tilt)));
  stack.right = tilt * stack.right;
  stack.down = tilt * stack.down;
  stack.normal = tilt * stack.normal;

  const auto column = [this](std::size_t j) { return to_world_[static_cast<int>(j)]; };
  const auto alignment = [&](std::size_t j) {
    return std::abs(dot(stack.normal, normalize(column(j))));
  };
  stack.nearest_axis = std::ranges::max({0UL, 1UL, 2UL}, {}, alignment);
  const double thickness = dot(stack.normal, column(stack.nearest_axis));
  stack.step = to_positions_ * stack.normal * thickness;
  stack.gradient = stack.normal * to_world_ / thickness;
  const double middle = static_cast<double>(dims_[stack.nearest_axis] - 1) / 2;
  stack.offset = middle - dot(stack.gradient, to_vec(dims_) / 2.0);
  const double reach = dot(abs(stack.gradient), to_vec(dims_) - 1.0) / 2;
  stack.first = std::round(middle - reach);
  stack.last = std::round(middle + reach);
  return stack;
}

double Space::half_extent(const dvec3& direction) const {
  return dot(abs(direction * to_world_), to_vec(dims_)) / 2;
}

double Space::shown_index(std::size_t axis) const {
  const double index = stacks_[axis].index_of(crosshair_);
  return between_slices_ ? index : std::floor(index + 0.5);
}

std::pair<std::size_t, double> Space::stored_slice(std::size_t axis) const {
  const std::size_t nearest = stack(axis).nearest_axis;
  return {nearest, std::floor(component(crosshair(), nearest))};
}

Range Space::index_range(std::size_t axis) const {
  const Stack& slices = stacks_[axis];
  const double margin = show_outside_ ? slices.last - slices.first + 1 : 0;
  return {.low = slices.first - margin, .high = slices.last + margin};
}

std::string Space::direction_label(const dvec3& direction) const {
  const dvec3 heading = normalize(to_ras_ ? *to_ras_ * direction : direction);
  std::array<std::size_t, 3> axes{0, 1, 2};
  std::ranges::stable_sort(axes, {},
                           [&](std::size_t axis) { return -std::abs(component(heading, axis)); });
  std::string label;
  for (const std::size_t axis : axes) {
    const double share = component(heading, axis);
    if (std::abs(share) < 0.35) break;
    if (to_ras_) {
      label += (share > 0 ? "RAS" : "LPI")[axis];
    } else {
      label += fmt::format("{}{}", share > 0 ? "+" : "−", axis_letters[axis]);
    }
  }
  return label;
}

std::string Space::view_name(std::size_t axis) const {
  return anatomical_ ? std::array{"Sagittal", "Coronal", "Axial"}[axis]
                     : std::string(1, axis_letters[axis]);
}

std::vector<std::array<dvec3, 2>> Space::edges() const {
  std::vector<std::array<dvec3, 2>> found;
  const auto corner = [this](unsigned k) {
    return dvec3(k & 1U, (k >> 1) & 1U, k >> 2) * to_vec(dims_);
  };
  for (unsigned k = 0; k < 8; ++k) {
    for (const unsigned bit : {1U, 2U, 4U}) {
      if ((k & bit) == 0) found.push_back({corner(k), corner(k | bit)});
    }
  }
  return found;
}

std::vector<dvec3> Space::cut(std::size_t axis, double index) const {
  const Stack& slices = stacks_[axis];
  std::vector<dvec3> points;
  dvec3 sum(0);
  for (const auto& [from, to] : edges()) {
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

std::optional<dvec3> file_position(const Volume& volume, const dvec3& position) {
  const auto& [spacing, affine, origin] = volume.geometry;
  const dvec3 index = position - 0.5;
  if (affine)
    return linear_part(*affine) * index + dvec3((*affine)[0][3], (*affine)[1][3], (*affine)[2][3]);
  if (!spacing) return std::nullopt;
  return index * to_vec(*spacing) + to_vec(origin.value_or(Double3{}));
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

Plane Viewport::plane(const dvec2& coarseness) const {
  return {.origin = to_float3(position_at(coarseness / 2.0)),
          .right = to_float3(right * coarseness.x),
          .down = to_float3(down * coarseness.y)};
}

}  // namespace voxscope
