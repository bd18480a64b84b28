// Where a volume's voxels lie in the world: one affine and a unit, whatever the format.
#pragma once

#include <glm/mat3x3.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace voxscope {

using glm::dmat3;
using glm::dvec3;

/// As scenes and files keep a vector.
using Double3 = std::array<double, 3>;

inline dvec3 to_vec(const Double3& v) { return {v[0], v[1], v[2]}; }
inline Double3 to_array(const dvec3& v) { return {v.x, v.y, v.z}; }

/// The top three rows of a matrix that acts on [i, j, k, 1].
using Affine = std::array<std::array<double, 4>, 3>;

inline constexpr Affine identity_affine{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

/// An axis whose voxels need not be evenly spaced. An "even index" counts mean steps from the first
/// voxel, and is what an affine takes. A voxel reaches halfway to each of its neighbours.
struct AxisSteps {
  std::vector<double> centres;  ///< The even index of each voxel. Empty if that is its own index.

  [[nodiscard]] bool is_even() const { return centres.empty(); }
  /// Both take fractions. Beyond the ends, the outermost steps go on.
  [[nodiscard]] double even_index(double index) const;
  [[nodiscard]] double stored_index(double even) const;
  /// Of `count` voxels from `first` on, in mean steps.
  [[nodiscard]] double width(std::int64_t first, std::int64_t count = 1) const;
  bool operator==(const AxisSteps&) const = default;
};

using Steps3 = std::array<AxisSteps, 3>;

inline bool are_even(const Steps3& steps) {
  return steps[0].is_even() && steps[1].is_even() && steps[2].is_even();
}

struct Geometry {
  enum class Kind : std::uint8_t {
    unknown,     ///< Voxels are cubes of 1, from the origin.
    sized,       ///< The file gives a spacing, and no position.
    placed,      ///< The world's axes are x, y and z,
    geographic,  ///< or longitude, latitude and a level,
    anatomical   ///< or right, anterior and superior.
  };

  static Geometry of_spacing(const Double3& spacing, std::string unit = "");

  Kind kind = Kind::unknown;
  Affine affine = identity_affine;  ///< From a voxel's even index to its centre.
  std::string unit;                 ///< Empty if there is none.
  bool is_unit_assumed = false;     ///< The file names none, and this is its format's custom.
  Steps3 steps;
  /// How much the views stretch each axis of the world, if those are in units that do not convert.
  Double3 stretch{1, 1, 1};

  [[nodiscard]] bool is_known() const { return kind != Kind::unknown; }
  /// The mean step along each axis, and then the first voxel's centre.
  [[nodiscard]] dvec3 column(std::size_t j) const {
    return {affine[0][j], affine[1][j], affine[2][j]};
  }
  void set_column(std::size_t j, const dvec3& entries) {
    for (std::size_t i = 0; i < 3; ++i) affine[i][j] = entries[i];
  }
  [[nodiscard]] dmat3 axes() const { return {column(0), column(1), column(2)}; }
  [[nodiscard]] dvec3 origin() const { return column(3); }
  /// From an even index, with its fraction, to a place in the world, and back.
  [[nodiscard]] dvec3 place_of(const dvec3& index) const { return axes() * index + origin(); }
  [[nodiscard]] dvec3 index_at(const dvec3& place) const {
    return inverse(axes()) * (place - origin());
  }
  [[nodiscard]] Double3 spacing() const;
  /// Whether each stored axis runs along the world's axis of the same name.
  [[nodiscard]] bool is_upright() const;
  bool operator==(const Geometry&) const = default;
};

}  // namespace voxscope
