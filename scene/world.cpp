#include "scene/world.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/vector_relational.hpp>

#include "base/text.hpp"
#include "volume/readers/file_geometry.hpp"

namespace voxscope {
namespace {

dmat3 diagonal(const dvec3& entries) {
  return {{entries.x, 0, 0}, {0, entries.y, 0}, {0, 0, entries.z}};
}

/// Whether the box of `dims` reaches into that of `other` along each of the other's axes.
bool reaches(const Int3& dims, const Mapping& mapping, const Int3& other) {
  dvec3 low(farthest);
  dvec3 high(-farthest);
  for (unsigned k = 0; k < 8; ++k) {
    low = min(low, mapping(corner_of(dims, k)));
    high = max(high, mapping(corner_of(dims, k)));
  }
  return all(lessThan(low, to_vec(other))) && all(greaterThan(high, dvec3(0)));
}

/// Two headers of one grid differ by their rounding, which must not blur it.
Mapping snapped(const Mapping& mapping, const Int3& dims) {
  constexpr double rounding = 2e-3;  // In voxels, at the farthest corner.
  const dmat3& linear = mapping.linear;
  const Mapping whole{.linear = {round(linear[0]), round(linear[1]), round(linear[2])},
                      .offset = round(2.0 * mapping.offset) / 2.0};
  for (unsigned k = 0; k < 8; ++k) {
    if (length(whole(corner_of(dims, k)) - mapping(corner_of(dims, k))) > rounding) return mapping;
  }
  return determinant(whole.linear) == 0 ? mapping : whole;
}

/// `ratio` of the grid's units make one of the reference's.
bool has_same_voxels(const Grid& grid, const Grid& reference, double ratio) {
  const dvec3 change = abs(grid.spacing() / (reference.spacing() * ratio) - 1.0);
  return grid.dims == reference.dims &&
         all(lessThan(change * min(to_vec(grid.dims) - 1.0, 1.0), dvec3(1e-3)));
}

/// Programs that save a mask often lose its scan's unit, and keep the numbers.
bool means_same_unit(const Grid& grid, const Grid& reference, double ratio) {
  if (!grid.is_unit_assumed && !reference.is_unit_assumed)
    return has_same_voxels(grid, reference, 1);
  const double larger = std::cbrt(std::abs(determinant(grid.axes) / determinant(reference.axes)));
  return std::abs(std::log(larger)) < std::abs(std::log(larger / ratio));
}

}  // namespace

Int3 voxel_of(const dvec3& position) {
  const auto whole = [](double value) {
    return static_cast<std::int64_t>(std::floor(std::fmax(-farthest, std::fmin(value, farthest))));
  };
  return {whole(position.x), whole(position.y), whole(position.z)};
}

dvec3 corner_of(const Int3& dims, unsigned k) {
  return dvec3(k & 1U, (k >> 1) & 1U, k >> 2) * to_vec(dims);
}

std::vector<std::array<dvec3, 2>> edges_of(const Int3& dims) {
  std::vector<std::array<dvec3, 2>> found;
  for (unsigned k = 0; k < 8; ++k) {
    for (const unsigned bit : {1U, 2U, 4U}) {
      if ((k & bit) == 0) found.push_back({corner_of(dims, k), corner_of(dims, k | bit)});
    }
  }
  return found;
}

dvec3 Grid::even(const dvec3& position) const {
  if (are_even(steps)) return position;
  return 0.5 + dvec3(steps[0].even_index(position.x - 0.5), steps[1].even_index(position.y - 0.5),
                     steps[2].even_index(position.z - 0.5));
}

dvec3 Grid::stored(const dvec3& even_position) const {
  if (are_even(steps)) return even_position;
  const dvec3 index = even_position - 0.5;
  return 0.5 + dvec3(steps[0].stored_index(index.x), steps[1].stored_index(index.y),
                     steps[2].stored_index(index.z));
}

dvec3 Grid::position(const dvec3& world) const {
  return stored(inverse(axes) * (world - origin) + 0.5);
}

double Grid::distance(const dvec3& from, const dvec3& to) const {
  return length(axes * (even(to) - even(from)));
}

std::string Grid::unit_name() const {
  if (kind == Kind::unknown) return "voxels";
  return unit.empty() || is_unit_in_doubt ? "units" : unit_symbol(unit);
}

dvec3 Grid::spacing() const { return {length(axes[0]), length(axes[1]), length(axes[2])}; }

Geometry corrected(const Volume& volume, const Placement& placement) {
  Geometry geometry = volume.geometry;
  if (!placement.unit.empty()) {
    geometry.unit = standard_unit(placement.unit);
    geometry.is_unit_assumed = false;
  }
  if (!placement.spacing) return geometry;
  geometry.kind = std::max(geometry.kind, Geometry::Kind::sized);
  const Double3 stated =
      (volume.uneven_original ? *volume.uneven_original : volume).geometry.spacing();
  for (auto& row : geometry.affine) {
    for (std::size_t j = 0; j < 3; ++j) row[j] = row[j] / stated[j] * (*placement.spacing)[j];
  }
  return geometry;
}

Grid grid_of(const Volume& volume, const Placement& placement) {
  const Geometry geometry = corrected(volume, placement);
  return {.dims = volume.layout.dims,
          .kind = geometry.kind,
          .axes = {geometry.column(0), geometry.column(1), geometry.column(2)},
          .origin = geometry.origin(),
          .steps = geometry.steps,
          .stretch = to_vec(geometry.stretch),
          .is_upright = geometry.is_upright(),
          .unit = geometry.unit,
          .is_unit_assumed = geometry.is_unit_assumed,
          .is_unit_in_doubt = geometry.unit == "inch" && placement.unit.empty()};
}

Mapping Mapping::inverse() const {
  const dmat3 back = glm::inverse(linear);
  return {.linear = back, .offset = -(back * offset)};
}

Mapping Mapping::then(const Mapping& next) const {
  return {.linear = next.linear * linear, .offset = next(offset)};
}

Affine Mapping::of_indices(const Int3& dims) const {
  const Mapping exact = snapped(*this, dims);
  const dvec3 first = exact(dvec3(0.5)) - 0.5;
  Affine affine{};
  for (std::size_t i = 0; i < 3; ++i)
    affine[static_cast<std::size_t>(i)] = {exact.linear[0][i], exact.linear[1][i],
                                           exact.linear[2][i], first[i]};
  return affine;
}

Placed place(const Grid& grid, const Grid& reference, Alignment alignment) {
  if (alignment == Alignment::index) return {};
  if (alignment == Alignment::stretch)
    return {{.linear = diagonal(to_vec(grid.dims) / to_vec(reference.dims))}};
  if (grid.kind == Grid::Kind::unknown || reference.kind == Grid::Kind::unknown) {
    if (grid.dims == reference.dims) return {};
    return {.doubt = a_warning(
                Code::placement,
                "It is {} and not {}, and {} no geometry, so they are laid voxel on voxel.",
                dims_text(grid.dims), dims_text(reference.dims),
                grid.kind == Grid::Kind::unknown ? "it has" : "the first layer has")};
  }
  Placed placed;
  const std::optional<double> stated_ratio = unit_ratio(reference.unit, grid.unit);
  const bool keeps_numbers =
      !stated_ratio || (stated_ratio != 1 && means_same_unit(grid, reference, *stated_ratio));
  const double ratio = keeps_numbers ? 1 : *stated_ratio;
  const dmat3 to_indices = inverse(grid.axes);
  const dvec3 corner = reference.origin - reference.axes * dvec3(0.5);
  placed.from_reference = snapped({.linear = to_indices * reference.axes * ratio,
                                   .offset = to_indices * (corner * ratio - grid.origin) + 0.5},
                                  reference.dims);
  const bool is_same_grid = placed.from_reference == Mapping{} && grid.dims == reference.dims;
  const auto which = [&](bool is_own) { return is_own ? "It" : "The first layer"; };
  const bool lacks_position = grid.kind == Grid::Kind::sized;
  if (!is_same_grid && lacks_position != (reference.kind == Grid::Kind::sized) &&
      has_same_voxels(grid, reference, ratio)) {
    return {.doubt = a_warning(Code::placement,
                               "{} has no position, and their sizes and spacings agree, so they "
                               "are laid voxel on voxel.",
                               which(lacks_position))};
  }
  placed.overlaps = reaches(reference.dims, placed.from_reference, grid.dims) &&
                    reaches(grid.dims, placed.from_reference.inverse(), reference.dims);
  const bool is_anatomical = grid.kind == Grid::Kind::anatomical;
  if (!placed.overlaps) {
    placed.doubt = a_warning(Code::placement, "{}", "It does not overlap the first layer.");
  } else if (keeps_numbers && (grid.is_unit_assumed || reference.is_unit_assumed)) {
    if (!is_same_grid)
      placed.doubt = a_warning(Code::placement, "{} names no unit, so both are taken to be in {}.",
                               which(grid.is_unit_assumed),
                               excerpt((grid.is_unit_assumed ? reference : grid).unit));
  } else if (keeps_numbers) {
    placed.doubt = a_warning(Code::placement, "Its unit is {}, and it is placed as if in {}.",
                             excerpt(grid.unit), excerpt(reference.unit));
  } else if (is_anatomical != (reference.kind == Grid::Kind::anatomical)) {
    placed.doubt = a_warning(
        Code::placement,
        "{} has no orientation, so its x, y and z are taken to run right, to the front and up.",
        which(!is_anatomical));
  }
  return placed;
}

Matching matching_between(const Grid& a, const Mapping& a_to_b, const Grid& b) {
  Matching matching{.indices = a_to_b.of_indices(a.dims)};
  const bool is_voxel_on_voxel = matching.indices == identity_affine && a.dims == b.dims &&
                                 (are_even(a.steps) || are_even(b.steps) || a.steps == b.steps);
  if (is_voxel_on_voxel) return matching;
  matching.steps_of_a = a.steps;
  matching.steps_of_b = b.steps;
  return matching;
}

}  // namespace voxscope
