#include "volume/readers/cf_conventions.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/readers/file_geometry.hpp"

namespace voxscope::cf {
namespace {

std::string unit_of(const Dimension& dimension) {
  const std::string unit = standard_unit(dimension.attributes("units").text);
  if (lower_case(unit).starts_with("degree")) return "degrees";
  return unit == "1" ? "" : unit;
}

/// 'x', 'y', 'z' or 't', or else what its name suggests.
char direction_of(const Dimension& dimension) {
  const std::string axis = lower_case(dimension.attributes("axis").text);
  if (axis.size() == 1 && std::string_view("xyzt").find(axis[0]) != std::string_view::npos)
    return axis[0];
  const std::string units = lower_case(dimension.attributes("units").text);
  const std::string name = lower_case(dimension.name);
  if (holds_any(units, {" since "})) return 't';
  if (holds_any(units, {"_e"}) || name == "lon" || name == "longitude") return 'x';
  if (holds_any(units, {"_n"}) || name == "lat" || name == "latitude") return 'y';
  return dimension.attributes("positive").text.empty() ? role_named(name) : 'z';
}

/// Where an axis's voxels lie, in the unit that it names.
struct Coordinates {
  const Dimension* dimension = nullptr;
  std::vector<double> values;  ///< Empty if there are none to use.
  double rounding = 0;
  std::string unit;
};

Coordinates coordinates_of(const Dimension& dimension, std::int64_t length, Volume& volume) {
  Coordinates found{.dimension = &dimension, .values = dimension.read()};
  std::vector<double>& values = found.values;
  if (values.empty()) return found;
  const ValueCoding coding = coding_in(dimension.attributes, DType::float64);
  const bool are_floats = std::ranges::all_of(
      values, [](double it) { return std::abs(it) < 1e38 && it == static_cast<float>(it); });
  for (double& value : values) value = value * coding.slope + coding.intercept;
  const auto goes = [&](auto order) {
    return std::ranges::adjacent_find(values, std::not_fn(order)) == values.end();
  };
  if (std::ssize(values) != length || !std::isfinite(values.back() - values[0]) ||
      !(goes(std::less()) || goes(std::greater()))) {
    volume.notices.warn(Code::geometry,
                        "Its coordinates {} do not rise or fall along their axis, and are ignored.",
                        excerpt(dimension.name));
    return {.dimension = &dimension};
  }
  found.rounding =
      are_floats ? 0x1p-23 * std::max(std::abs(values[0]), std::abs(values.back())) : 0;
  found.unit = unit_of(dimension);
  return found;
}

Times times_along(const Dimension& dimension) {
  Times times{dimension.read(), time_unit(dimension.attributes("units").text)};
  const ValueCoding coding = coding_in(dimension.attributes, DType::float64);
  for (double& time : times.values) time = time * coding.slope + coding.intercept;
  return times;
}

/// The world's axis for each stored one. Those that do not say take what is left, in order.
std::array<std::size_t, 3> world_axes(const std::array<Coordinates, 3>& all) {
  std::array<std::size_t, 3> axes{3, 3, 3};
  const auto is_free = [&](std::size_t axis) { return std::ranges::count(axes, axis) == 0; };
  for (std::size_t i = 0; i < 3; ++i) {
    const char direction = all[i].dimension == nullptr ? '?' : direction_of(*all[i].dimension);
    const auto axis = static_cast<std::size_t>(direction - 'x');
    if (axis < 3 && is_free(axis)) axes[i] = axis;
  }
  for (std::size_t& axis : axes) {
    for (std::size_t next = 0; axis == 3; ++next) axis = is_free(next) ? next : 3;
  }
  return axes;
}

void note_uneven_steps(const std::array<Coordinates, 3>& all, Volume& volume) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < 3; ++i) {
    if (!volume.geometry.steps[i].is_even()) names.push_back(excerpt(all[i].dimension->name));
  }
  if (names.empty()) return;
  volume.notices.warn(Code::geometry, "Its steps along {} are uneven. The spacing is their mean.",
                      fmt::join(names, " and "));
}

}  // namespace

std::string roles_of(std::span<const Dimension> dimensions) {
  std::string roles;
  for (const Dimension& dimension : dimensions) {
    const char role = direction_of(dimension);
    roles += role == 't' && roles.find('t') != std::string::npos ? 'n' : role;
  }
  return roles.find_first_of("xyz?") == std::string::npos ? std::string(roles.size(), unnamed_role)
                                                          : roles;
}

void place(Volume& volume, std::span<const Dimension> dimensions) {
  std::array<Coordinates, 3> all;
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    if (volume.axes[i].role == 't' && direction_of(dimensions[i]) == 't')
      volume.times = times_along(dimensions[i]);
    if (const Axis& axis = volume.axes[i]; axis.role >= 'x')
      all[static_cast<std::size_t>(axis.role - 'x')] =
          coordinates_of(dimensions[i], axis.length, volume);
  }
  const std::array<std::size_t, 3> world = world_axes(all);
  // The others are measured against the first axis of the world that has steps.
  const auto rank = [&](std::size_t i) { return std::pair(all[i].values.size() < 2, world[i]); };
  const Coordinates& leader = all[std::ranges::min({0UL, 1UL, 2UL}, {}, rank)];
  if (leader.values.size() < 2) return;
  const auto mean_step = [](const std::vector<double>& values) {
    return (values.back() - values[0]) / static_cast<double>(values.size() - 1);
  };
  const double usual_step = std::abs(mean_step(leader.values));
  Geometry& geometry = volume.geometry;
  geometry = {
      .kind = leader.unit == "degrees" ? Geometry::Kind::geographic : Geometry::Kind::placed,
      .affine = {},
      .unit = leader.unit};
  for (std::size_t i = 0; i < 3; ++i) {
    const auto& [dimension, values, rounding, unit] = all[i];
    const bool converts =
        !values.empty() && (!unit.empty() || leader.unit.empty()) && unit_ratio(unit, leader.unit);
    const double ratio = converts ? unit_ratio(unit, leader.unit).value_or(1) : 1;
    const double step = (values.size() > 1 ? mean_step(values) : 1) * ratio;
    geometry.affine[world[i]][i] = step;
    geometry.affine[world[i]][3] = values.empty() ? 0 : values[0] * ratio;
    geometry.steps[i] = steps_through(values, 2e-3 * std::abs(step) / ratio + rounding);
    if (converts || volume.layout.dims[i] == 1) continue;
    geometry.stretch[world[i]] = usual_step / std::abs(step);
    volume.notices.warn(Code::geometry,
                        "Its axis {} {}, so the views make its steps as long as those of {}.",
                        excerpt(dimension->name),
                        values.empty() ? "has no coordinates"
                                       : "is in " + (unit.empty() ? "no unit" : excerpt(unit)),
                        excerpt(leader.dimension->name));
  }
  note_uneven_steps(all, volume);
}

void read_coding(Volume& volume, const Attributes& attributes) {
  const ValueCoding coding = coding_in(attributes, volume.layout.dtype);
  volume.layout.dtype = coding.dtype;
  volume.scale = {.slope = coding.slope, .intercept = coding.intercept};
  volume.missing = coding.missing;
}

Attributes with_default_fill(Attributes attributes, DType dtype) {
  // Those of bytes and of unsigned types are values that real data reaches.
  static const std::map<DType, long double> fills{{DType::int16, -32767},
                                                  {DType::int32, -2147483647},
                                                  {DType::int64, -9223372036854775806},
                                                  {DType::float32, 0x1.ep122},
                                                  {DType::float64, 0x1.ep122}};
  const bool has_own =
      !attributes("_FillValue").numbers.empty() || !attributes("_Unsigned").text.empty();
  if (has_own || !fills.contains(dtype)) return attributes;
  return [attributes = std::move(attributes), fill = fills.at(dtype)](const char* name) {
    return std::string_view(name) == "_FillValue" ? Attribute{{fill}} : attributes(name);
  };
}

}  // namespace voxscope::cf
