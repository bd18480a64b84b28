#include "engine/scene/world.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/vector_relational.hpp>

#include "base/text.hpp"
#include "volume/readers/geometry.hpp"

namespace voxscope {
namespace {

dmat3 diagonal(const dvec3& entries) {
  return {{entries.x, 0, 0}, {0, entries.y, 0}, {0, 0, entries.z}};
}

dvec3 column_of(const Affine& affine, std::size_t j) {
  return {affine[0][j], affine[1][j], affine[2][j]};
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

dvec3 Grid::position(const dvec3& world) const { return inverse(axes) * (world - origin) + 0.5; }

std::string Grid::unit_name() const {
  if (kind == Kind::unknown) return "voxels";
  return unit.empty() || is_unit_in_doubt ? "units" : unit_symbol(unit);
}

dvec3 Grid::spacing() const { return {length(axes[0]), length(axes[1]), length(axes[2])}; }

Geometry corrected(Geometry geometry, const Placement& placement) {
  if (!placement.spacing) return geometry;
  geometry.spacing = placement.spacing;
  for (std::size_t j = 0; geometry.ras_affine && j < 3; ++j) {
    const double factor = (*placement.spacing)[j] / length(column_of(*geometry.ras_affine, j));
    for (auto& row : *geometry.ras_affine) row[j] *= factor;
  }
  return geometry;
}

Grid grid_of(const Volume& volume, const Placement& placement) {
  const auto [spacing, affine, origin] = corrected(volume.geometry, placement);
  Grid grid{.dims = volume.layout.dims,
            .unit = placement.unit.empty() ? volume.unit : standard_unit(placement.unit)};
  grid.is_unit_in_doubt = grid.unit == "inch" && placement.unit.empty();
  if (affine) {
    grid.kind = Grid::Kind::anatomical;
    grid.axes = {column_of(*affine, 0), column_of(*affine, 1), column_of(*affine, 2)};
    grid.origin = column_of(*affine, 3);
  } else if (spacing) {
    grid.kind = Grid::Kind::plain;
    grid.axes = diagonal(to_vec(*spacing));
    grid.origin = to_vec(origin.value_or(Double3{}));
  }
  return grid;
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
  for (int i = 0; i < 3; ++i)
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
    return {.doubt = fmt::format(
                "It is {} and not {}, and {} no geometry, so they are laid voxel on voxel.",
                dims_text(grid.dims), dims_text(reference.dims),
                grid.kind == Grid::Kind::unknown ? "it has" : "the first layer has")};
  }
  Placed placed;
  const std::optional<double> ratio = unit_ratio(reference.unit, grid.unit);
  const dmat3 to_indices = inverse(grid.axes);
  placed.from_reference = snapped(
      {.linear = to_indices * reference.axes * ratio.value_or(1),
       .offset = to_indices * (reference.world(dvec3(0)) * ratio.value_or(1) - grid.origin) + 0.5},
      reference.dims);
  placed.overlaps = reaches(reference.dims, placed.from_reference, grid.dims) &&
                    reaches(grid.dims, placed.from_reference.inverse(), reference.dims);
  if (!placed.overlaps) {
    placed.doubt = "It does not overlap the first layer.";
  } else if (!ratio) {
    placed.doubt = fmt::format("It is measured in {}, and is placed as if in {}.",
                               excerpt(grid.unit), excerpt(reference.unit));
  } else if (grid.kind != reference.kind) {
    placed.doubt = fmt::format(
        "{} no orientation, so its x, y and z are taken to run right, to the front and up.",
        grid.kind == Grid::Kind::plain ? "It has" : "The first layer has");
  }
  return placed;
}

}  // namespace voxscope
