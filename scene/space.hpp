// Where the views' slices lie. Positions here are the reference layer's.
#pragma once

#include "scene/scene.hpp"
#include "scene/world.hpp"

namespace voxscope {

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

/// The views' world has the reference layer's centre at its origin, and a unit about the size of
/// its voxels. Its axes are those of that layer's world, such as right, anterior and superior,
/// unless the view is in storage order.
class Space {
 public:
  Space(const Grid& grid, const ViewSettings& view);

  /// Lets the slices and rays reach another layer.
  void include(const Int3& dims, const Mapping& to_reference);
  /// If the reference layer repeats its file's slices: from its positions to the file's, and back.
  void number_slices_by(std::function<dvec3(const dvec3&)> to_file,
                        std::function<dvec3(const dvec3&)> from_file);

  [[nodiscard]] const Int3& dims() const { return dims_; }
  [[nodiscard]] bool is_anatomical() const { return kind_ == Grid::Kind::anatomical; }
  [[nodiscard]] bool is_geographic() const { return kind_ == Grid::Kind::geographic; }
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
  /// The lengths, in the world, of the sides of a layer's voxel.
  [[nodiscard]] dvec3 voxel_size(const Mapping& from_reference) const;
  /// How far the volume reaches from its centre along a direction.
  [[nodiscard]] double half_extent(const dvec3& direction) const;
  /// And how far any layer does, in any direction.
  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] const Stack& stack(std::size_t axis) const { return stacks_[axis]; }

  [[nodiscard]] dvec3 crosshair() const { return crosshair_; }
  /// The index of the slice that a view shows.
  [[nodiscard]] double shown_index(std::size_t axis) const;
  /// What the user calls the slice with this index, which differs if slices are repeated; and back.
  [[nodiscard]] double slice_number(std::size_t axis, double index) const;
  [[nodiscard]] double slice_index(std::size_t axis, double number) const;
  /// The crosshair's index along one of a layer's axes. It has a fraction if slices may.
  [[nodiscard]] double stored_index(std::size_t layer_axis, const Mapping& from_reference) const;
  /// The axis of a layer that runs most along a view's normal.
  [[nodiscard]] std::size_t depth_axis(std::size_t axis, const Mapping& from_reference) const;
  /// How far it may be scrubbed: beyond the ends if the outside is shown.
  [[nodiscard]] Range index_range(std::size_t axis) const;

  /// "L", "PS" and so on if the file has an orientation; else "+x".
  [[nodiscard]] std::string direction_label(const dvec3& direction) const;
  /// "Axial" or "z".
  [[nodiscard]] std::string view_name(std::size_t axis) const;
  /// The whole indices between which a layer lies.
  [[nodiscard]] Range indices_in(std::size_t axis, const Int3& dims,
                                 const Mapping& to_reference) const;
  /// The corners, as positions, of the polygon in which a slice cuts a layer.
  [[nodiscard]] std::vector<dvec3> cut(std::size_t axis, double index, const Int3& dims,
                                       const Mapping& to_reference = {}) const;

 private:
  [[nodiscard]] Stack make_stack(std::size_t axis, const ViewSettings& view) const;

  Int3 dims_;
  Grid::Kind kind_;  ///< Unknown in storage order.
  bool between_slices_;
  bool show_outside_;
  std::optional<dmat3> to_ras_;
  dmat3 to_world_{1};
  dmat3 to_positions_{1};
  double unit_length_ = 1;
  dvec3 crosshair_{};
  std::array<Stack, 3> stacks_{};
  std::array<Range, 3> indices_{};  ///< That any layer has.
  double reach_ = 0;
  std::function<dvec3(const dvec3&)> to_file_;
  std::function<dvec3(const dvec3&)> from_file_;
};

/// One view's pixels, laid over a slice.
struct Viewport {
  Viewport(const Space& space, const ViewSettings& view, std::size_t axis, double index,
           const dvec2& size);

  /// Pixels count from the top left corner, so a pixel's centre is at a half.
  [[nodiscard]] dvec3 position_at(const dvec2& pixel) const {
    return corner + right * pixel.x + down * pixel.y;
  }
  [[nodiscard]] dvec2 pixel_at(const dvec3& position) const;
  /// In a layer's positions.
  [[nodiscard]] Plane plane(const Mapping& from_reference = {}) const;

  double pixel_size;  ///< In the world.
  dvec3 right;        ///< In positions, for one pixel.
  dvec3 down;
  dvec3 corner;
  dvec3 x_gradient;
  dvec3 y_gradient;

  bool operator==(const Viewport&) const = default;
};

}  // namespace voxscope
