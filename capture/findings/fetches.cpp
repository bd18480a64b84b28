// What the coordinates of traced fetches give away.
#include <cmath>

#include "capture/findings/checks.hpp"

namespace voxscope::capture {
namespace {

/// The different coordinates that a launch passed for one axis, in order.
struct AxisCoordinates {
  char letter;
  double length;
  std::vector<double> values;

  [[nodiscard]] bool are_whole(double scale, double shift = 0) const {
    return std::ranges::all_of(values, [&](double value) {
      const double position = value * scale + shift;
      return std::abs(position - std::round(position)) < 2e-7 * std::abs(position) + 1e-4;
    });
  }
  [[nodiscard]] std::string range() const {
    return values.size() == 1
               ? fmt::format("{} is {:g}", letter, values[0])
               : fmt::format("{} runs from {:g} to {:g}", letter, values[0], values.back());
  }
};

/// Those along which the texture has more than one texel.
std::vector<AxisCoordinates> axes_of(const std::vector<TracedFetch>& fetches,
                                     const TextureObject& texture, unsigned count) {
  std::vector<AxisCoordinates> axes;
  for (unsigned axis = 0; axis < count; ++axis) {
    AxisCoordinates it{axis_letters[axis], static_cast<double>(texture.extent[axis])};
    for (const TracedFetch& fetch : fetches) {
      const float value = std::array{fetch.arguments.x, fetch.arguments.y, fetch.arguments.z}[axis];
      if (std::isfinite(value) && coordinate_count(fetch.function) == count)
        it.values.push_back(value);
    }
    std::ranges::sort(it.values);
    it.values.erase(std::ranges::unique(it.values).begin(), it.values.end());
    if (it.length > 1 && !it.values.empty()) axes.push_back(std::move(it));
  }
  return axes;
}

/// Tiling by wrap or mirror also goes beyond 1, but not by steps of a half, or as far as the size.
bool are_in_texels(const AxisCoordinates& axis) {
  const double most = axis.values.back();
  if (axis.values[0] < -2 || most > axis.length + 2 || most <= 1) return false;
  const bool are_indices = axis.are_whole(1) || axis.are_whole(1, 0.5);
  return (are_indices && (most >= 2 || most >= axis.length - 0.5)) ||
         (axis.length >= 16 && most > axis.length / 2);
}

std::optional<std::string> wrong_units(const std::vector<AxisCoordinates>& axes, bool is_normalized,
                                       const Int3& extent) {
  if (is_normalized) {
    const auto axis = std::ranges::find_if(axes, are_in_texels);
    if (axis == axes.end()) return std::nullopt;
    return fmt::format(
        "normalizedCoords is 1, so the texture spans 0 to 1, but {}, as if in texels. Divide the "
        "coordinates by the size, {}, or clear normalizedCoords.",
        axis->range(), dims_text(extent));
  }
  const bool stay_within_one = std::ranges::all_of(
      axes, [](const auto& it) { return it.values[0] >= -0.25 && it.values.back() <= 1.25; });
  const auto axis = std::ranges::find_if(axes, [](const AxisCoordinates& it) {
    return it.length >= 4 && it.values.size() >= 4 && it.values[0] < 0.3 && it.values.back() > 0.7;
  });
  if (!stay_within_one || axis == axes.end()) return std::nullopt;
  return fmt::format(
      "normalizedCoords is 0, so the texture spans {}, but {}, and only its corner is read. Set "
      "normalizedCoords, or multiply the coordinates by the size.",
      dims_text(extent), axis->range());
}

void check_half_texel(Examination& examination, const Item& item, Finding finding,
                      const std::vector<AxisCoordinates>& axes, bool is_normalized) {
  std::string letters;
  bool starts_at_zero = false;
  bool has_both_ends = false;
  for (const AxisCoordinates& axis : axes) {
    const double scale = is_normalized ? axis.length : 1;
    // Sampling between each pair of texels is how to halve a texture.
    const bool halves = axis.length > 2 && axis.are_whole(scale / 2, 0.5) &&
                        (axis.values.size() > 1 || axes.size() > 1);
    // One normalized coordinate such as 0.5 lands on an edge by chance.
    const bool is_chance = is_normalized && axis.values.size() == 1 && axis.values[0] != 0;
    if (!axis.are_whole(scale) || halves || is_chance) continue;
    letters += axis.letter;
    const bool is_from_zero = std::abs(axis.values[0]) < 1e-6;
    starts_at_zero |= is_from_zero;
    // A staggered grid or a gradient reads faces at both ends. An index stops short of the second.
    has_both_ends |= is_from_zero && axis.values.back() * scale > axis.length - 0.5;
  }
  if (letters.empty()) return;
  finding.kind = FindingKind::half_texel;
  finding.level = (starts_at_zero || letters.size() == axes.size()) && !has_both_ends
                      ? Level::warning
                      : Level::note;
  finding.lesson = "half-texel";
  finding.text += fmt::format(
      "every traced {} lies on the edge between two texels, so the linear filter mixes them half "
      "and half. Texel i is centred on i + 0.5: add 0.5 to the index{}.",
      letters == "xyz" ? "x, y and z" : fmt::format("{}", fmt::join(letters, " and ")),
      is_normalized ? " before dividing by the size" : "");
  examination.add(examination.origin_of(examination.capture.events[item.event]) + item.name,
                  finding);
}

}  // namespace

void find_fetch_mistakes(Examination& examination) {
  const Capture& capture = examination.capture;
  examination.for_each_event([&](std::size_t index, const Event& event) {
    const KernelLaunch* launch = event.as<KernelLaunch>();
    if (launch == nullptr || launch->fetches.empty()) return;
    for (const Item& item : items_of(capture, index)) {
      const TextureObject& texture = capture.texture(item.use.texture);
      const Sampler sampler = sampler_of(capture, texture);
      const std::vector<TracedFetch> fetches = fetches_of(capture, item);
      const auto axes = axes_of(fetches, texture, coordinate_count(sampler.kind));
      if (axes.empty() || !texture.is_modelled) continue;
      Finding finding{
          .kind = FindingKind::coordinate_units,
          .level = Level::warning,
          .event = index,
          .text = fmt::format("Where {} reads {}, ", actor_of(capture, event), item.name),
          .lesson = "coordinate-units",
          .subject = texture.id};
      const bool is_normalized = sampler.normalized || (is_mipmapped(sampler.kind) &&
                                                        capture.memory(texture.memory).levels > 1);
      if (const auto problem = wrong_units(axes, is_normalized, texture.extent)) {
        finding.text += *problem;
        examination.add(examination.origin_of(event) + item.name, finding);
      } else if (sampler.filter == Filter::linear &&
                 std::ranges::none_of(fetches, [](const TracedFetch& it) {
                   return it.function == TextureKind::gather || it.arguments.lod > 0;
                 })) {
        check_half_texel(examination, item, finding, axes, is_normalized);
      }
    }
  });
}

}  // namespace voxscope::capture
