#pragma once

#include <cmath>

#include "volume/geometry.hpp"

namespace voxscope::vector_math {

inline double dot(const Double3& a, const Double3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length(const Double3& a) { return std::sqrt(dot(a, a)); }
inline Double3 scaled(const Double3& a, double factor) {
  return {a[0] * factor, a[1] * factor, a[2] * factor};
}
inline Double3 minus(const Double3& a, const Double3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline Double3 cross(const Double3& a, const Double3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline Double3 unit_normal(const Double3& a, const Double3& b) {
  return scaled(cross(a, b), 1 / length(cross(a, b)));
}
inline Double3 plus(const Double3& a, const Double3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Double3 applied(const Affine& affine, const Double3& at) {
  const auto row = [&](std::size_t i) {
    return dot({affine[i][0], affine[i][1], affine[i][2]}, at) + affine[i][3];
  };
  return {row(0), row(1), row(2)};
}
/// Of its first three columns.
inline double determinant(const Affine& affine) {
  const auto row = [&](std::size_t i) { return Double3{affine[i][0], affine[i][1], affine[i][2]}; };
  return dot(row(0), cross(row(1), row(2)));
}

/// The index, with its fraction, that an affine takes to this place.
inline Double3 index_at(const Geometry& geometry, const Double3& place) {
  const Double3 offset = minus(place, geometry.origin());
  const auto along = [&](std::size_t j) {
    return dot(offset, cross(geometry.column((j + 1) % 3), geometry.column((j + 2) % 3))) /
           determinant(geometry.affine);
  };
  return {along(0), along(1), along(2)};
}

}  // namespace voxscope::vector_math
