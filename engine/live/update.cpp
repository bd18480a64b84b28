#include "engine/live/update.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "volume/axes.hpp"

namespace voxscope::live {
namespace {

void require(bool is_so, std::string_view part) {
  if (!is_so) refuse("the program sent a message with a damaged {}", part);
}

void check_look(const Look& look) {
  require(look.name.back() == '\0' && look.axes.back() == '\0', "text");
  require(look.labels <= Labels::yes && look.is_update <= 1, "flag");
  require(is_usable_spacing(look.spacing), "spacing");
  const std::string_view roles = look.axes.data();
  if (const auto problem = roles.empty() ? std::nullopt : roles_problem(roles))
    refuse("the axes {} {}", excerpt(roles), *problem);
}

/// Returns the bytes that the values fill, which they must do without gaps or overlaps.
std::int64_t check_packed(std::vector<Axis> axes, std::int64_t value_size) {
  std::ranges::sort(axes, {}, &Axis::stride);
  std::int64_t bytes = value_size;
  for (const Axis& axis : axes) {
    require(axis.length >= 1 && axis.length <= longest_axis, "shape");
    require(axis.length == 1 || axis.stride == bytes, "stride");
    bytes = checked_product({bytes, axis.length});
  }
  return bytes;
}

DType dtype_of(const ValueType& type) {
  if (type.kind == 'B') return DType::float32;
  const bool is_complex = type.kind == 'c';
  return voxscope::dtype_of(is_complex ? 'f' : type.kind, type.size / (is_complex ? 2 : 1)).value();
}

/// Returns the bytes of all levels.
std::int64_t add_levels(Volume& volume, int levels, std::int64_t bytes) {
  const Layout& first = volume.layout;
  require(levels <= texture_unit::most_levels(first.dims), "count of levels");
  volume.coarser_levels.emplace();
  for (int level = 1; level < levels; ++level) {
    Layout& layout = volume.coarser_levels->emplace_back(packed_layout(
        texture_unit::level_extent(first.dims, level), first.dtype, 1, first.components));
    layout.offset = std::exchange(bytes, checked_sum({bytes, span_bytes(layout)}));
  }
  return bytes;
}

Sampler sampler_of(const TextureSettings& given, const Layout& layout) {
  const bool has_known_modes = given.kind <= TextureKind::mipmapped_3d && given.filter <= 1 &&
                               given.mip_filter <= 1 && std::ranges::max(given.address) <= 3;
  const bool has_texels = layout.components <= 4 && layout.components != 3 && layout.frames == 1 &&
                          !is_too_wide(layout.dtype);
  require(has_known_modes && has_texels, "texture");
  const bool normalizes = given.reads_integers == 0 && can_normalize(texel_type(layout.dtype));
  Sampler sampler{.filter = static_cast<Filter>(given.filter),
                  .normalized = given.has_normalized_coordinates != 0,
                  .read_mode = normalizes ? ReadMode::normalized_float : ReadMode::element,
                  .border = given.border[0],
                  .kind = given.kind,
                  .channels = static_cast<int>(layout.components),
                  .mip = {.filter = static_cast<Filter>(given.mip_filter),
                          .bias = given.mip_bias,
                          .min_level = given.min_level,
                          .max_level = given.max_level}};
  std::ranges::transform(given.address, sampler.address.begin(),
                         [](std::uint8_t mode) { return static_cast<Address>(mode); });
  std::copy(given.border.begin() + 1, given.border.end(), sampler.other_borders.begin());
  if (given.pitch > 0) sampler.pitch = given.pitch;
  return sampler;
}

}  // namespace

bool has_same_axes(const Volume& a, const Volume& b) {
  return roles_of(a.axes) == roles_of(b.axes) && a.layout.components == b.layout.components &&
         a.is_complex == b.is_complex;
}

double check_stamp(const Stamp& stamp, std::uint64_t update) {
  require(
      std::isfinite(stamp.time) && stamp.history <= longest_history && stamp.first_bad <= update,
      "stamp");
  return static_cast<double>(update - 1) + static_cast<double>(stamp.step_offset);
}

std::pair<Message, std::string> parse_message(std::string_view packet) {
  Message message;
  packet.copy(reinterpret_cast<char*>(&message), sizeof message);
  if (message.version != wire_version) {
    refuse("the program's messages are of version {}, and this viewer reads version {}",
           message.version, wire_version);
  }
  require(message.text_size <= longest_text && packet.size() == sizeof message + message.text_size,
          "size");
  const std::string text(packet.substr(sizeof message));
  require(message.type <= MessageType::set_look && message.layer < most_layers, "type or layer");
  require(text.find('\0') == std::string::npos, "path");
  if (message.type == MessageType::add_slot)
    require(message.number < slots_a_layer && message.gpu_bytes >= 0, "slot");
  check_look(message.look);
  return {message, text};
}

DescribedArray parse_description(const Description& description) {
  const Look& look = description.look;
  check_look(look);
  const ValueType& type = description.type;
  require(is_known(type) && description.caveat <= Caveat::texture_is_not_modelled, "type");
  const std::string_view roles = look.axes.data();
  const std::size_t rank = description.rank;
  require(rank >= 1 && rank <= most_axes && (roles.empty() || roles.size() == rank), "shape");

  DescribedArray array{.is_bfloat16 = type.kind == 'B'};
  Volume& volume = array.volume;
  for (std::size_t i = 0; i < rank; ++i) {
    volume.axes.push_back(
        {roles.empty() ? unnamed_role : roles[i], description.lengths[i], description.strides[i]});
  }
  array.sent_bytes = check_packed(volume.axes, type.size);
  check_fits_in_memory(array.sent_bytes);
  for (Axis& axis : volume.axes)
    axis.stride = (axis.length == 1 ? array.sent_bytes : axis.stride) * (array.is_bfloat16 ? 2 : 1);
  // Every array from C++ has an axis for its channels.
  if (volume.axes.back().role == 'c' && volume.axes.back().length == 1) volume.axes.pop_back();
  volume.name = look.name.data();
  volume.is_complex = type.kind == 'c';
  volume.layout.byte_order = type.is_big_endian != 0 ? ByteOrder::big : ByteOrder::little;
  if (look.spacing != Double3{}) volume.geometry = Geometry::of_spacing(look.spacing);
  if (roles.empty()) guess_roles(volume);
  if (volume.axes_doubt) volume.axes_doubt->reason = "The array does not name its axes.";
  count_voxels(volume, dtype_of(type));

  if (description.texture.kind != no_texture) {
    require(!array.is_bfloat16, "texture");
    array.sampler = sampler_of(description.texture, volume.layout);
    if (volume.layout.components > 1) volume.meaning = Meaning::parts;
    if (is_mipmapped(array.sampler->kind))
      array.sent_bytes = add_levels(volume, description.levels, array.sent_bytes);
  }
  if (description.caveat == Caveat::type_is_assumed)
    volume.notices.warn(
        Code::values,
        "A cudaPitchedPtr has no type, so this is read as float. To name the type, write "
        "show<T>(...).");
  if (description.caveat == Caveat::texture_is_not_modelled)
    volume.notices.warn(Code::texture, "{}", unmodelled_texture_notice);
  return array;
}

}  // namespace voxscope::live
