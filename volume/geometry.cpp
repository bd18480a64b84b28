#include "volume/geometry.hpp"

#include <algorithm>

namespace voxscope {

double AxisSteps::even_index(double index) const {
  if (is_even()) return index;
  const double low = std::fmin(std::fmax(std::floor(index), 0), double(centres.size() - 2));
  const auto i = static_cast<std::size_t>(low);
  return centres[i] + (index - low) * (centres[i + 1] - centres[i]);
}

double AxisSteps::stored_index(double even) const {
  if (is_even()) return even;
  const auto high = std::upper_bound(centres.begin() + 1, centres.end() - 1, even);
  return static_cast<double>(high - centres.begin() - 1) + (even - high[-1]) / (*high - high[-1]);
}

double AxisSteps::width(std::int64_t first, std::int64_t count) const {
  if (is_even()) return static_cast<double>(count);
  return even_index(static_cast<double>(first + count) - 0.5) -
         even_index(static_cast<double>(first) - 0.5);
}

Geometry Geometry::of_spacing(const Double3& spacing, std::string unit) {
  Geometry geometry{.kind = Kind::sized, .unit = std::move(unit)};
  for (std::size_t i = 0; i < 3; ++i) geometry.affine[i][i] = spacing[i];
  return geometry;
}

Double3 Geometry::spacing() const {
  return {length(column(0)), length(column(1)), length(column(2))};
}

bool Geometry::is_upright() const {
  const Double3 sizes = spacing();
  const auto runs_along = [&](std::size_t i) { return affine[i][i] >= sizes[i] * (1 - 1e-9); };
  return runs_along(0) && runs_along(1) && runs_along(2);
}

}  // namespace voxscope
