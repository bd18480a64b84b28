#include "volume/readers/geometry.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "volume/readers/vector_math.hpp"

namespace voxscope {

using namespace vector_math;

std::string standard_unit(std::string_view unit) {
  const std::string lower = lower_case(trimmed(unit));
  // Micro as its own sign, as Greek mu, in Latin-1, and as ImageJ escapes it.
  for (const std::string_view spelling : {"µm", "μm", "\xB5m", "\\u00b5m"}) {
    if (lower == spelling) return "um";
  }
  if (lower.starts_with("micro")) return "um";
  if (lower.starts_with("milli")) return "mm";
  if (lower.starts_with("nano")) return "nm";
  for (const auto& [name, sign] : {std::pair("meter", "m"),
                                   {"kilometer", "km"},
                                   {"decimeter", "dm"},
                                   {"centimeter", "cm"},
                                   {"picometer", "pm"}}) {
    if (lower == name) return sign;
  }
  return std::string(trimmed(unit));
}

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
  if (const auto ratio = unit_ratio(unit, volume.unit)) return length * *ratio;
  volume.notices.push_back(fmt::format("One axis is measured in {}, and is shown as if in {}.",
                                       excerpt(standard_unit(unit)), excerpt(volume.unit)));
  return length;
}

Affine affine_from_lps(const std::array<Double3, 3>& steps, const Double3& origin) {
  Affine affine{};
  for (std::size_t row = 0; row < 3; ++row) {
    affine[row] = {steps[0][row], steps[1][row], steps[2][row], origin[row]};
    if (row == 2) continue;
    for (double& entry : affine[row]) entry = 0 - entry;
  }
  return affine;
}

void place_on_grid(Volume& volume, const std::array<Double3, 3>& steps, const Double3& origin) {
  Double3& spacing = volume.geometry.spacing.emplace();
  bool is_upright = true;
  for (std::size_t i = 0; i < 3; ++i) {
    spacing[i] = length(steps[i]);
    is_upright &= !(steps[i][i] < spacing[i] * (1 - 1e-9));
  }
  if (!is_upright) {
    volume.notices.emplace_back(
        "The file flips or turns its axes. The views show them as they are stored, and positions "
        "count from the first voxel.");
  } else if (origin != Double3{}) {
    volume.geometry.origin = origin;
  }
}

void place_on_grid(Volume& volume, const Double3& signed_spacing, const Double3& origin) {
  const auto [x, y, z] = signed_spacing;
  place_on_grid(volume, std::array<Double3, 3>{{{x, 0, 0}, {0, y, 0}, {0, 0, z}}}, origin);
}

void drop_unusable_geometry(Volume& volume) {
  const auto usable = [](double size) { return size > 1e-15 && size < 1e15; };
  auto& [spacing, affine, origin] = volume.geometry;
  if (spacing && !std::ranges::all_of(*spacing, usable)) {
    spacing.reset();
    volume.notices.emplace_back("The voxel size in the file is not usable, and is ignored.");
  }
  if (!spacing) volume.unit.clear();
  if (origin && (!spacing || !usable(length(*origin) + 1))) origin.reset();
  if (!affine) return;
  const Double3 sizes{column_length(*affine, 0), column_length(*affine, 1),
                      column_length(*affine, 2)};
  if (!std::ranges::all_of(sizes, usable) || !usable(column_length(*affine, 3) + 1) ||
      std::abs(determinant(*affine)) < 1e-4 * sizes[0] * sizes[1] * sizes[2]) {
    affine.reset();
    volume.notices.emplace_back("The orientation in the file is not usable, and is ignored.");
  }
}

}  // namespace voxscope
