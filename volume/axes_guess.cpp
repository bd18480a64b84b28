// Which axis of an array is which, when its file does not say.
#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "volume/axes.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t most_likely_channels = 4;

bool is_spatial(char role) { return role == 'x' || role == 'y' || role == 'z'; }
bool may_be_spatial(const Axis& axis) { return is_spatial(axis.role) || axis.role == unnamed_role; }
bool has_role(const std::vector<Axis>& axes, char role) {
  return std::ranges::count(axes, role, &Axis::role) > 0;
}

/// Whether the last axis is short enough to be colours or a vector's components.
bool may_end_in_channels(const std::vector<Axis>& axes) {
  if (axes.size() < 3 || axes.back().role != unnamed_role || has_role(axes, 'c')) return false;
  const std::int64_t last = axes.back().length;
  const std::int64_t before = axes[axes.size() - 2].length;
  return last <= most_likely_channels && before > (axes.size() == 3 ? most_likely_channels : last);
}

/// Gives out x, y and z from the fastest axis on. What is left becomes t, then c, then n.
std::vector<Axis> with_roles(std::vector<Axis> axes) {
  // Machine learning adds axes of length 1 for the batch and the channel.
  auto excess = std::ranges::count_if(axes, may_be_spatial) - 4;
  for (Axis& axis : axes) {
    if (axis.role == unnamed_role && axis.length == 1 && excess-- > 0) axis.role = 'n';
  }
  auto spare = 3 - std::ranges::count_if(axes, is_spatial, &Axis::role);
  std::string_view spatial = "xyz";
  for (Axis& axis : std::views::reverse(axes)) {
    if (spatial.empty() && is_spatial(axis.role)) axis.role = unnamed_role;
    if (!is_spatial(axis.role) && (axis.role != unnamed_role || spare-- <= 0)) continue;
    axis.role = spatial.front();
    spatial.remove_prefix(1);
  }
  auto left = std::ranges::count(axes, unnamed_role, &Axis::role);
  for (Axis& axis : std::views::reverse(axes)) {
    if (axis.role != unnamed_role) continue;
    const bool time_is_taken = has_role(axes, 't');
    const bool takes_channel = (left-- > 1 || time_is_taken) && !has_role(axes, 'c');
    axis.role = takes_channel ? 'c' : (time_is_taken ? 'n' : 't');
  }
  return axes;
}

std::vector<Axis> with_channels_last(std::vector<Axis> axes) {
  axes.back().role = 'c';
  return with_roles(axes);
}

/// Another likely reading of an array of five or more axes that is read as `guess`.
std::string other_reading(const std::vector<Axis>& guess) {
  std::string roles = roles_of(guess);
  const std::size_t rank = roles.size();
  if (roles.ends_with("czyx")) return roles.replace(rank - 4, 2, "zc");
  if (roles.ends_with("tzyx")) return roles.replace(rank - 4, 1, "c");
  return "";
}

}  // namespace

char role_named(std::string_view name) {
  const std::string lower = lower_case(trimmed(name));
  if (lower.size() == 1 && axis_roles.find(lower[0]) != std::string_view::npos) return lower[0];
  if (lower == "time") return 't';
  if (lower == "channel" || lower == "channels") return 'c';
  return lower == "batch" ? 'n' : unnamed_role;
}

std::string roles_of_vectors(const Volume& stored) {
  const std::vector<Axis> axes = stored.axes.empty() ? axes_of_layout(stored) : stored.axes;
  const auto may_be_vector = [](const Axis& axis) { return axis.length == 2 || axis.length == 3; };
  if (axes.size() < 3 || axes.size() > 4 || stored.layout.components > 1) return "";
  const std::string spatial = axes.size() == 4 ? "zyx" : "yx";
  if (may_be_vector(axes.back())) return spatial + "c";
  return may_be_vector(axes.front()) ? "c" + spatial : "";
}

void guess_roles(Volume& volume) {
  const std::vector<Axis> given = volume.axes;
  const auto open = std::ranges::count_if(given, may_be_spatial);
  const auto open_and_long = std::ranges::count_if(
      given, [](const Axis& axis) { return may_be_spatial(axis) && axis.length > 1; });
  const bool channels_may_be_last = may_end_in_channels(given);
  const bool ends_in_one =
      open > 4 && given.back().role == unnamed_role && given.back().length == 1;
  const bool channels_are_last = ends_in_one || (open_and_long > 4 && channels_may_be_last);
  volume.axes = channels_are_last ? with_channels_last(given) : with_roles(given);

  std::string other;
  if (channels_may_be_last && !channels_are_last) {
    other = roles_of(with_channels_last(given));
  } else if (open_and_long > 4) {
    other = channels_are_last ? roles_of(with_roles(given)) : other_reading(volume.axes);
  } else if (given.size() == 5 && roles_of(given) == "?????" && given[0].length == 1 &&
             given[1].length > 1 && given[1].length <= most_likely_channels) {
    other = other_reading(volume.axes);
  }
  if (other.empty() && open_and_long <= 4) return;
  volume.axes_doubt = {.reason = "The file does not name its axes.", .other_roles = other};
}

}  // namespace voxscope
