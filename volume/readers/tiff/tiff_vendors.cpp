// What microscope makers keep in tags of their own. libtiff cannot give these, since their counts
// are not those of their values. All are in classic, little-endian files.
#include "volume/dtype_visit.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/tiff/tiff_stack.hpp"

namespace voxscope {
namespace {

constexpr std::uint16_t molecular_dynamics_tag = 33445;
constexpr std::uint16_t metamorph_settings_tag = 33628;
constexpr std::uint16_t metamorph_planes_tag = 33629;
constexpr std::uint16_t fluoview_tag = 34361;
constexpr std::uint16_t lsm_tag = 34412;

template <class T = std::uint32_t>
T number_at(const MappedFile& file, std::int64_t offset) {
  if (offset + std::int64_t{sizeof(T)} > file.size())
    refuse("truncated: one of its tags lies past its end");
  return load<T>(file.data() + offset);
}

double fraction_at(const MappedFile& file, std::int64_t offset) {
  const std::uint32_t denominator = number_at(file, offset + 4);
  return denominator == 0 ? 0 : static_cast<double>(number_at(file, offset)) / denominator;
}

struct Entry {
  std::uint16_t type;
  std::int64_t count;
  std::int64_t offset;
};

std::optional<Entry> find_tag(const MappedFile& file, const TiffStack& stack, std::uint16_t tag) {
  if (!file.text().starts_with("II*")) return std::nullopt;
  const std::int64_t directory = stack.pages[0].directory;
  for (std::int64_t i = 0; i < number_at<std::uint16_t>(file, directory); ++i) {
    const std::int64_t at = directory + 2 + 12 * i;
    if (number_at<std::uint16_t>(file, at) != tag) continue;
    return Entry{number_at<std::uint16_t>(file, at + 2), number_at(file, at + 4),
                 number_at(file, at + 8)};
  }
  return std::nullopt;
}

/// The settings are pairs of a key and a value or its offset.
void read_metamorph_spacing(const MappedFile& file, double depth, TiffStack& stack) {
  constexpr std::uint16_t long_type = 4;
  enum Key : std::uint8_t { is_calibrated = 3, pixel_width, pixel_height, unit };
  const std::optional<Entry> settings = find_tag(file, stack, metamorph_settings_tag);
  if (!settings || settings->type != long_type) return;
  std::array<std::int64_t, unit + 1> values{};
  for (std::int64_t i = 0; i < settings->count; ++i) {
    const std::uint32_t key = number_at(file, settings->offset + 8 * i);
    if (key < values.size()) values[key] = number_at(file, settings->offset + 8 * i + 4);
  }
  if (values[is_calibrated] == 0 || values[pixel_width] == 0 || values[pixel_height] == 0) return;
  stack.volume.geometry =
      Geometry::of_spacing({fraction_at(file, values[pixel_width]),
                            fraction_at(file, values[pixel_height]), depth > 0 ? depth : 1});
  if (values[unit] == 0) return;
  const std::size_t length = std::min(number_at(file, values[unit]), 32U);
  stack.volume.geometry.unit =
      standard_unit(file.text().substr(static_cast<std::size_t>(values[unit]) + 4, length));
}

}  // namespace

bool read_metamorph(const MappedFile& file, TiffStack& stack) {
  const std::optional<Entry> planes = find_tag(file, stack, metamorph_planes_tag);
  if (!planes || planes->count < 1 || stack.pages.size() > 1) return false;
  if (planes->count > 1 && !stack.details.raw_offset)
    refuse("a compressed MetaMorph stack is not supported");
  stack.set_axes("z", planes->count, 1, 1);
  stack.may_be_unlisted = true;
  read_metamorph_spacing(file, fraction_at(file, planes->offset), stack);
  return true;
}

bool read_lsm(const MappedFile& file, TiffStack& stack) {
  const std::optional<Entry> info = find_tag(file, stack, lsm_tag);
  if (!info) return false;
  if (file.size() > UINT32_MAX) refuse("an LSM file of over 4 GiB is not supported");
  const std::int64_t slices = number_at(file, info->offset + 16);
  const std::int64_t frames = number_at(file, info->offset + 24);
  if (checked_product({slices, frames}) != std::ssize(stack.pages)) {
    stack.volume.notices.warn(
        Code::axes,
        "It is a line scan, or has several positions. Its pages are run together along z.");
    return false;
  }
  stack.set_axes("tz", slices, 1, frames);
  Double3 spacing{};
  for (std::int64_t axis = 0; axis < 3; ++axis) {
    const auto metres = number_at<double>(file, info->offset + 40 + 8 * axis);
    spacing[static_cast<std::size_t>(axis)] = metres == 0 ? 1 : metres * 1e6;
  }
  stack.volume.geometry = Geometry::of_spacing(spacing, "um");
  return true;
}

void note_foreign_metadata(const MappedFile& file, std::string_view description, TiffStack& stack) {
  Diagnostics& notices = stack.volume.notices;
  const bool is_scanimage = stack.details.software.starts_with("SI.") ||
                            description.starts_with("state.") ||
                            description.starts_with("scanimage.");
  if (stack.pages.size() > 1 && (is_scanimage || find_tag(file, stack, fluoview_tag))) {
    notices.warn(Code::axes,
                 "It is a {} file. Any channels and time points in it are run together along z.",
                 is_scanimage ? "ScanImage" : "FluoView");
  }
  if (find_tag(file, stack, molecular_dynamics_tag))
    notices.warn(Code::values,
                 "It is a gel scan whose scale is not applied: values are as stored.");
}

}  // namespace voxscope
