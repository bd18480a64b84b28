#include "volume/readers/file_geometry.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace voxscope {

std::string standard_unit(std::string_view unit) {
  const std::string lower = lower_case(trimmed(unit));
  // Micro as its own sign, as Greek mu, in Latin-1, and as ImageJ escapes it.
  for (const std::string_view spelling : {"µm", "μm", "\xB5m", "\\u00b5m", "micron", "microns"}) {
    if (lower == spelling) return "um";
  }
  for (const auto& [prefix, sign] : {std::pair("", "m"),
                                     {"kilo", "km"},
                                     {"deci", "dm"},
                                     {"centi", "cm"},
                                     {"milli", "mm"},
                                     {"micro", "um"},
                                     {"nano", "nm"},
                                     {"pico", "pm"}}) {
    if (lower.starts_with(fmt::format("{}met", prefix))) return sign;
  }
  return std::string(trimmed(unit));
}

std::string time_unit(std::string_view unit) {
  const std::string lower = lower_case(trimmed(unit));
  for (const auto& [spellings, sign] : {std::pair("sec secs second seconds", "s"),
                                        {"msec millisecond milliseconds", "ms"},
                                        {"us usec microsecond microseconds", "µs"},
                                        {"nanosecond nanoseconds", "ns"},
                                        {"minute minutes", "min"},
                                        {"hr hour hours", "h"},
                                        {"1", ""}}) {
    if (std::ranges::count(words(spellings), lower) > 0) return sign;
  }
  return std::string(trimmed(unit).substr(0, 64));
}

double as_typed(float value) { return parse_number<double>(fmt::to_string(value)).value_or(value); }

std::optional<double> unit_ratio(std::string_view from, std::string_view to) {
  static const std::map<std::string, double> metres{
      {"km", 1e3},  {"m", 1},      {"dm", 1e-1}, {"cm", 1e-2},        {"mm", 1e-3},    {"um", 1e-6},
      {"nm", 1e-9}, {"pm", 1e-12}, {"Å", 1e-10}, {"angstrom", 1e-10}, {"inch", 0.0254}};
  const std::string own = standard_unit(from);
  const std::string other = standard_unit(to);
  if (own.empty() || other.empty() || own == other) return 1;
  if (!metres.contains(own) || !metres.contains(other)) return std::nullopt;
  return metres.at(own) / metres.at(other);
}

double in_unit_of(Volume& volume, double length, std::string_view unit) {
  if (const auto ratio = unit_ratio(unit, volume.geometry.unit)) return length * *ratio;
  volume.notices.warn(Code::geometry, "One axis is measured in {}, and is shown as if in {}.",
                      excerpt(standard_unit(unit)), excerpt(volume.geometry.unit));
  return length;
}

void place_on_grid(Volume& volume, const std::array<dvec3, 3>& steps, const dvec3& origin,
                   Geometry::Kind kind) {
  volume.geometry.kind = kind;
  for (std::size_t j = 0; j < 3; ++j) volume.geometry.set_column(j, steps[j]);
  volume.geometry.set_column(3, origin);
}

void place_on_grid(Volume& volume, const dvec3& signed_spacing, const dvec3& origin,
                   Geometry::Kind kind) {
  const auto [x, y, z] = to_array(signed_spacing);
  place_on_grid(volume, std::array<dvec3, 3>{{{x, 0, 0}, {0, y, 0}, {0, 0, z}}}, origin, kind);
}

Geometry geometry_from_lps(const std::array<dvec3, 3>& steps, const dvec3& origin,
                           std::string unit) {
  Geometry geometry{.kind = Geometry::Kind::anatomical, .unit = std::move(unit)};
  for (std::size_t j = 0; j < 4; ++j)
    geometry.set_column(j, flipped_lps(j < 3 ? steps[j] : origin));
  return geometry;
}

AxisSteps steps_through(std::span<const double> positions, double tolerance) {
  if (positions.size() < 3) return {};
  const double step = (positions.back() - positions[0]) / static_cast<double>(positions.size() - 1);
  AxisSteps steps;
  bool is_even = true;
  for (const double position : positions) {
    const auto index = static_cast<double>(steps.centres.size());
    const double centre = steps.centres.emplace_back((position - positions[0]) / step);
    is_even &= std::abs((centre - index) * step) <= tolerance;
  }
  return is_even ? AxisSteps{} : steps;
}

bool is_usable(const Geometry& geometry) {
  const Double3 sizes = geometry.spacing();
  // In metres, a galaxy's cells are that large.
  const auto is_size = [](double size) { return size > 1e-30 && size < 1e30; };
  return std::ranges::all_of(sizes, is_size) && is_size(length(geometry.origin()) + 1) &&
         std::abs(determinant(geometry.axes())) >= 1e-4 * sizes[0] * sizes[1] * sizes[2];
}

void drop_unusable_geometry(Volume& volume) {
  Geometry& geometry = volume.geometry;
  if (!geometry.is_known()) geometry = {};
  if (is_usable(geometry)) return;
  geometry = Geometry::of_spacing(geometry.spacing(), geometry.unit);
  volume.notices.warn(Code::geometry, "The {} in the file is not usable, and is ignored.",
                      is_usable(geometry) ? "orientation" : "voxel size");
  if (!is_usable(geometry)) geometry = {};
}

}  // namespace voxscope
