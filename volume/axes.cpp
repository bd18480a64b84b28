#include "volume/axes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "volume/chunks/whole.hpp"

namespace voxscope {
namespace {

/// The roles that make x, y, z, the frames and the components.
constexpr std::array<std::string_view, 5> dimension_roles{"x", "y", "z", "nt", "c"};

std::string lengths_text(const std::vector<Axis>& axes) {
  return fmt::format("({})", fmt::join(std::views::transform(axes, &Axis::length), ", "));
}

/// The axes with one of these roles, slowest first. A complex number's two parts count as one.
std::vector<Axis> axes_with(const Volume& volume, std::string_view roles) {
  std::vector<Axis> found;
  for (const char role : roles) {
    std::ranges::copy_if(volume.axes, std::back_inserter(found),
                         [role](const Axis& axis) { return axis.role == role; });
  }
  if (volume.is_complex && roles == "c") found.push_back({'c', 2, size_of(volume.layout.dtype)});
  return found;
}

std::array<std::int64_t, 5> lengths_by_role(const Volume& volume) {
  std::array<std::int64_t, 5> lengths{1, 1, 1, 1, 1};
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    for (const Axis& axis : axes_with(volume, dimension_roles[i]))
      lengths[i] = checked_product({lengths[i], axis.length});
  }
  return lengths;
}

/// The one stride that steps through all of these axes, if there is one. 0 if they are all of
/// length 1, when any would do.
std::optional<std::int64_t> common_stride(const std::vector<Axis>& axes) {
  std::int64_t first = 0;
  std::int64_t next = 0;
  for (const Axis& axis : std::views::reverse(axes)) {
    if (axis.length == 1) continue;
    if (first == 0) first = next = axis.stride;
    if (axis.stride != next) return std::nullopt;
    next *= axis.length;
  }
  return first;
}

/// Copies the values in the order of `axes`, slowest first. Returns the end of the copy.
std::byte* gather(const std::byte* from, std::span<const Axis> axes, std::size_t size,
                  std::byte* to, const Progress& progress) {
  if (axes.size() == 2) progress.check();
  for (std::int64_t i = 0; i < axes[0].length; ++i, from += axes[0].stride) {
    to = axes.size() == 1 ? std::copy_n(from, size, to)
                          : gather(from, axes.subspan(1), size, to, progress);
  }
  return to;
}

void copy_in_order(Volume& volume, Progress& progress) {
  volume = read_whole(std::move(volume), progress);
  std::vector<Axis> order;
  for (const std::string_view roles : {"c", "nt", "z", "y", "x"})
    std::ranges::copy(axes_with(volume, roles), std::back_inserter(order));
  const Layout& old = volume.layout;
  Layout layout = planar_layout(old.dims, old.dtype, old.frames, old.components);
  layout.byte_order = old.byte_order;
  const auto copy = allocate(span_bytes(layout));
  gather(volume.storage->data() + old.offset, order, static_cast<std::size_t>(size_of(old.dtype)),
         copy->data(), progress);
  volume.storage->check_intact();
  volume.storage = copy;
  volume.layout = layout;
}

void lay_out(Volume& volume, Progress& progress) {
  count_voxels(volume, volume.layout.dtype);
  std::array<std::int64_t, 5> strides{};
  for (std::size_t i = 0; i < strides.size(); ++i) {
    const auto stride = common_stride(axes_with(volume, dimension_roles[i]));
    if (!stride) return copy_in_order(volume, progress);
    strides[i] = *stride;
  }
  Layout& layout = volume.layout;
  std::int64_t packed = size_of(layout.dtype);
  for (std::size_t i = 0; i < 3; ++i) {
    layout.stride[i] = strides[i] != 0 ? strides[i] : packed;
    packed = layout.stride[i] * layout.dims[i];
  }
  layout.frame_stride = strides[3];
  layout.component_stride = strides[4];
}

/// Axes of length 1 need no letter.
void assign_roles(std::vector<Axis>& axes, std::string_view roles) {
  if (const auto problem = roles_problem(roles)) refuse("the axes {} {}", excerpt(roles), *problem);
  const auto is_long = [](const Axis& axis) { return axis.length > 1; };
  const bool names_all = roles.size() == axes.size();
  if (!names_all && std::ssize(roles) != std::ranges::count_if(axes, is_long)) {
    refuse("--axes {} names {} axes, but it has {}: {}, slowest first", roles, roles.size(),
           axes.size(), lengths_text(axes));
  }
  const char* next = roles.data();
  for (Axis& axis : axes) axis.role = names_all || is_long(axis) ? *next++ : 'n';
}

/// A voxel's size stays with the spatial axes in their stored order, whatever they are called. So
/// does its place, unless other axes have become the spatial ones.
void move_geometry(Volume& volume, const std::string& before) {
  const std::string after = roles_of(volume.axes);
  std::vector<std::size_t> to;  // Of the old x, y and z.
  bool same_axes = true;
  for (std::size_t i = after.size(); i-- > 0;) {
    if (after[i] >= 'x') to.push_back(static_cast<std::size_t>(after[i] - 'x'));
    same_axes &= (after[i] >= 'x') == (before[i] >= 'x') || volume.axes[i].length == 1;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (std::ranges::count(to, axis) == 0) to.push_back(axis);
  }
  Geometry& geometry = volume.geometry;
  const auto move = [&](auto& values) {
    const auto old = values;
    for (std::size_t i = 0; i < 3; ++i) values[to[i]] = old[i];
  };
  // Without a position there is no world to keep, and the spacing alone moves.
  Double3 spacing = geometry.spacing();
  move(spacing);
  if (same_axes && geometry.kind > Geometry::Kind::sized) {
    std::ranges::for_each(geometry.affine, move);
    return move(geometry.steps);
  }
  const bool had_place = !geometry.is_upright() || geometry.origin() != dvec3(0) ||
                         geometry.kind == Geometry::Kind::anatomical;
  if (geometry.is_known()) geometry = Geometry::of_spacing(spacing, geometry.unit);
  if (!had_place) return;
  volume.notices.warn(
      Code::geometry,
      "The position and orientation in the file are of other axes than these, and are ignored.");
}

std::string doubt_notice(Volume volume) {
  const auto [reason, other] = *volume.axes_doubt;
  const std::string present = fmt::format("{} Its shape, {}, is read as {}.", reason,
                                          lengths_text(volume.axes), roles_of(volume.axes));
  const bool is_from_show = volume.program_run > 0;
  if (other.empty())
    return fmt::format("{} {} or the View tab changes that.", present,
                       is_from_show ? "The argument axes" : "--axes");
  assign_roles(volume.axes, other);
  std::array<std::int64_t, 5> lengths = lengths_by_role(volume);
  const Layout layout{.dims = {lengths[0], lengths[1], lengths[2]},
                      .dtype = volume.layout.dtype,
                      .frames = lengths[3],
                      .components = lengths[4]};
  return fmt::format("{} With {} it is {}.", present,
                     is_from_show ? "axes=\"" + other + "\"" : "--axes " + other, describe(layout));
}

}  // namespace

std::vector<Axis> axes_of_layout(const Volume& volume) {
  const Layout& layout = volume.layout;
  std::vector<Axis> axes;
  if (layout.frames > 1) axes.push_back({'t', layout.frames, layout.frame_stride});
  for (std::size_t i = 3; i-- > 0;)
    axes.push_back({axis_letters[i], layout.dims[i], layout.stride[i]});
  if (layout.components > 1 && !volume.is_complex)
    axes.push_back({'c', layout.components, layout.component_stride});
  std::ranges::stable_sort(axes, std::greater(), &Axis::stride);
  return axes;
}

std::string roles_of(const std::vector<Axis>& axes) {
  std::string roles;
  for (const Axis& axis : axes) roles += axis.role;
  return roles;
}

std::optional<std::string> roles_problem(std::string_view roles) {
  if (roles.find_first_not_of(axis_roles) != std::string_view::npos)
    return "must be made of the letters n, t, c, z, y and x";
  for (const char role : std::string_view("tzyx")) {
    if (std::ranges::count(roles, role) > 1) return fmt::format("must not have {} twice", role);
  }
  if (roles.find('x') == std::string_view::npos) return "must include x";
  return std::nullopt;
}

std::string with_role(std::string roles, std::size_t axis, char role) {
  const std::size_t holder = role == 'n' ? std::string::npos : roles.find(role);
  if (holder != std::string::npos) roles[holder] = roles[axis];
  roles[axis] = role;
  while (std::ranges::count(roles, 't') > 1) roles[roles.find('t')] = 'n';
  // If x has gone, the others move up to take its place.
  for (std::string_view order = "xyztn"; order.size() > 1; order.remove_prefix(1)) {
    if (roles.find(order[0]) != std::string::npos) break;
    const std::size_t next = roles.rfind(order[1]);
    if (next == std::string::npos || next == axis) break;
    roles[next] = order[0];
  }
  return roles;
}

std::vector<Axis> packed_axes(const std::vector<std::int64_t>& lengths, std::int64_t value_size,
                              std::string_view roles) {
  std::vector<Axis> axes(lengths.size());
  std::int64_t stride = value_size;
  for (std::size_t i = axes.size(); i-- > 0;) {
    if (lengths[i] < 1) refuse("the shape ({}) holds no voxels", fmt::join(lengths, ", "));
    axes[i] = {roles.empty() ? unnamed_role : roles[i], lengths[i], stride};
    stride = checked_product({stride, lengths[i]});
  }
  return axes;
}

void count_voxels(Volume& volume, DType dtype) {
  const std::array<std::int64_t, 5> lengths = lengths_by_role(volume);
  Layout layout =
      packed_layout({lengths[0], lengths[1], lengths[2]}, dtype, lengths[3], lengths[4]);
  layout.byte_order = volume.layout.byte_order;
  layout.offset = volume.layout.offset;
  volume.layout = layout;
}

void describe_array(Volume& volume, const std::vector<std::int64_t>& lengths, DType dtype,
                    std::string_view roles) {
  constexpr std::size_t most_axes = 64;
  if (lengths.empty()) refuse("it holds a single number, not an array");
  if (lengths.size() > most_axes) refuse("it is over the limit of {} axes", most_axes);
  volume.axes = packed_axes(lengths, size_of(dtype) * (volume.is_complex ? 2 : 1), roles);
  guess_roles(volume);
  count_voxels(volume, dtype);
}

Volume arrange_axes(Volume volume, std::string_view roles, Progress& progress) {
  const bool is_laid_out = volume.axes.empty();
  if (is_laid_out) volume.axes = axes_of_layout(volume);
  if (roles.empty()) {
    if (volume.axes_doubt) volume.notices.warn(Code::axes_in_doubt, "{}", doubt_notice(volume));
    if (is_laid_out) return volume;
  } else {
    const std::string before = roles_of(volume.axes);
    assign_roles(volume.axes, roles);
    move_geometry(volume, before);
    volume.axes_doubt.reset();
    if (before.find('t') != roles_of(volume.axes).find('t')) volume.times = {};
    if (before.find('c') != roles_of(volume.axes).find('c') && volume.meaning >= Meaning::rgb) {
      volume.meaning = Meaning::unknown;
      volume.channels.clear();
    }
    if (volume.is_column_major) {
      volume.notices.warn(
          Code::axes, "It is stored in Fortran order, so {} stands for {}: its shape in reverse.",
          roles_of(volume.axes), lengths_text(volume.axes));
    }
  }
  lay_out(volume, progress);
  if (std::ssize(volume.times.values) != volume.layout.frames) volume.times = {};
  return volume;
}

}  // namespace voxscope
