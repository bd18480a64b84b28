#include "sampling/launch/paste/extent_names.hpp"

#include <array>

#include "base/text.hpp"
#include "sampling/launch/paste/tokens.hpp"

namespace voxscope::paste {
namespace {

/// What may stand before a stem.
constexpr std::string_view owners =
    "n num total m g image img im vol volume data tex texture array arr matrix mat vec vector "
    "input in "
    "output out src dst domain field";

std::optional<ExtentPart> part_of_stem(const std::string& stem) {
  constexpr std::array<std::string_view, 5> stems{
      "width w cols columns ni", "height h rows nj", "depth d slices nk",
      "size count numel elements elems length len voxels pixels cells total", "n"};
  for (std::size_t part = 0; part < stems.size(); ++part) {
    if (is_one_of(stem, stems[part])) return static_cast<ExtentPart>(part);
  }
  constexpr std::string_view measures = "n num dim dims size extent res len";
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const char letter = "xyz"[axis];
    if ((stem.starts_with(letter) && is_one_of(stem.substr(1), measures)) ||
        (stem.ends_with(letter) && is_one_of(stem.substr(0, stem.size() - 1), measures)))
      return static_cast<ExtentPart>(axis);
  }
  return std::nullopt;
}

}  // namespace

std::optional<ExtentPart> extent_part_named(std::string_view name) {
  if (name.starts_with("len(")) return ExtentPart::count;
  if (name.ends_with("()")) name.remove_suffix(2);
  std::string path = lower_case(name);
  std::erase(path, '_');
  const std::vector<std::string_view> members = words(path, ".->:");
  if (members.empty()) return std::nullopt;
  std::string last(members.back());
  if (is_one_of(last, "x y z") && members.size() > 1) last.insert(0, members[members.size() - 2]);
  if (const auto part = part_of_stem(last)) return part;
  for (const std::string_view owner : words(owners)) {
    // Or "min" and "nd" would be sizes.
    if (!last.starts_with(owner) || (owner.size() < 3 && last.size() < owner.size() + 2)) continue;
    if (const auto part = part_of_stem(last.substr(owner.size()))) return part;
  }
  return std::nullopt;
}

}  // namespace voxscope::paste
