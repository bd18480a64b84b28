// Where a volume and its slices lie.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "app/scene/scene.hpp"

namespace voxscope {

using glm::dmat3;
using glm::dvec2;
using glm::dvec3;

inline dvec3 to_vec(const Double3& v) { return {v[0], v[1], v[2]}; }
inline dvec3 to_vec(const Int3& v) { return {v[0], v[1], v[2]}; }
inline dvec3 to_vec(Float3 v) { return {v.x, v.y, v.z}; }
inline Double3 to_array(const dvec3& v) { return {v.x, v.y, v.z}; }
inline Float3 to_float3(const dvec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}
inline double component(const dvec3& v, std::size_t axis) { return v[static_cast<int>(axis)]; }
/// The voxel that holds a position; it may be outside the volume.
Int3 voxel_of(const dvec3& position);

/// The stack of slices that one view looks through.
struct Stack {
  dvec3 right;  ///< Unit vectors in the world.
  dvec3 down;
  dvec3 normal;
  dvec3 step;      ///< From one slice to the next, in positions.
  dvec3 gradient;  ///< The index is dot(gradient, position) + offset.
  double offset;
  double first;  ///< The whole indices between which the volume lies.
  double last;
  std::size_t nearest_axis;  ///< The storage axis that it runs most along.

  [[nodiscard]] double index_of(const dvec3& position) const;
  [[nodiscard]] dvec3 moved_to(const dvec3& position, double index) const {
    return position + step * (index - index_of(position));
  }
};

/// The world has the volume's centre at its origin, and a unit about the size of a voxel. Its axes
/// are right, anterior and superior if the view is anatomical, and else those of storage.
class Space {
 public:
  Space(const Volume& volume, const ViewSettings& view);

  [[nodiscard]] const Int3& dims() const { return dims_; }
  [[nodiscard]] bool is_anatomical() const { return anatomical_; }
  [[nodiscard]] const dmat3& to_world() const { return to_world_; }
  [[nodiscard]] const dmat3& to_positions() const { return to_positions_; }
  [[nodiscard]] dvec3 world(const dvec3& position) const {
    return to_world_ * (position - to_vec(dims_) / 2.0);
  }
  [[nodiscard]] dvec3 position(const dvec3& world) const {
    return to_positions_ * world + to_vec(dims_) / 2.0;
  }
  /// The world's unit in the file's.
  [[nodiscard]] double unit_length() const { return unit_length_; }
  /// How far the volume reaches from its centre along a direction.
  [[nodiscard]] double half_extent(const dvec3& direction) const;
  [[nodiscard]] const Stack& stack(std::size_t axis) const { return stacks_[axis]; }

  [[nodiscard]] dvec3 crosshair() const { return crosshair_; }
  /// The index of the slice that a view shows.
  [[nodiscard]] double shown_index(std::size_t axis) const;
  /// The storage axis and index of the stored slice at the crosshair that is most like a view's.
  [[nodiscard]] std::pair<std::size_t, double> stored_slice(std::size_t axis) const;
  /// How far it may be scrubbed: beyond the ends if the outside is shown.
  [[nodiscard]] Range index_range(std::size_t axis) const;

  /// "L", "PS" and so on if the file has an orientation; else "+x".
  [[nodiscard]] std::string direction_label(const dvec3& direction) const;
  /// "Axial" or "z".
  [[nodiscard]] std::string view_name(std::size_t axis) const;
  /// The corners, as positions, of the polygon in which a slice cuts the volume.
  [[nodiscard]] std::vector<dvec3> cut(std::size_t axis, double index) const;
  /// The box's twelve edges, as positions.
  [[nodiscard]] std::vector<std::array<dvec3, 2>> edges() const;

 private:
  [[nodiscard]] Stack make_stack(std::size_t axis, const ViewSettings& view) const;

  Int3 dims_;
  bool anatomical_;
  bool between_slices_;
  bool show_outside_;
  std::optional<dmat3> to_ras_;
  dmat3 to_world_{1};
  dmat3 to_positions_{1};
  double unit_length_ = 1;
  dvec3 crosshair_{};
  std::array<Stack, 3> stacks_{};
};

/// Where a position is in the file's own world, if the file says.
std::optional<dvec3> file_position(const Volume& volume, const dvec3& position);

/// One view's pixels, laid over a slice.
struct Viewport {
  Viewport(const Space& space, const ViewSettings& view, std::size_t axis, double index,
           const dvec2& size);

  /// Pixels count from the top left corner, so a pixel's centre is at a half.
  [[nodiscard]] dvec3 position_at(const dvec2& pixel) const {
    return corner + right * pixel.x + down * pixel.y;
  }
  [[nodiscard]] dvec2 pixel_at(const dvec3& position) const;
  /// For an image with one pixel for each `coarseness` of the view's.
  [[nodiscard]] Plane plane(const dvec2& coarseness = {1, 1}) const;

  double pixel_size;  ///< In the world.
  dvec3 right;        ///< In positions, for one pixel.
  dvec3 down;
  dvec3 corner;
  dvec3 x_gradient;
  dvec3 y_gradient;
};

}  // namespace voxscope
