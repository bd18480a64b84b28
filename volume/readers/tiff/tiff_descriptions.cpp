// The descriptions that ImageJ and tifffile put on a first page.
#include <tiff.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/dtype_visit.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/tiff/tiff_stack.hpp"

namespace voxscope {
namespace {

/// Lines of key=value.
class Fields {
 public:
  explicit Fields(std::string_view description) {
    for (const std::string_view line : words(description, "\r\n")) {
      const std::size_t equals = line.find('=');
      if (equals != std::string_view::npos)
        values_.emplace(line.substr(0, equals), trimmed(line.substr(equals + 1)));
    }
  }

  [[nodiscard]] std::string_view text(std::string_view key, std::string_view otherwise = "") const {
    const auto found = values_.find(key);
    return found == values_.end() ? otherwise : found->second;
  }
  [[nodiscard]] std::int64_t count(std::string_view key) const {
    const auto number = parse_number<std::int64_t>(text(key, "1"));
    if (!number || *number < 1) refuse("its description gives {} for {}", excerpt(text(key)), key);
    return *number;
  }
  [[nodiscard]] double number(std::string_view key, double otherwise) const {
    const double value = text(key).empty() ? otherwise : decimal_in(text(key), key);
    return std::isfinite(value) ? value : otherwise;
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

void read_imagej_axes(const Fields& fields, TiffStack& stack) {
  // It names the fastest first.
  std::string order = lower_case(fields.text("order", "czt"));
  if (order.starts_with("xy")) order = order.substr(2, 3);
  if (order == "default") order = "czt";
  if (!std::ranges::is_permutation(order, std::string_view("czt")))
    refuse("its description gives {} for the order of pages", excerpt(order));
  std::ranges::reverse(order);

  std::int64_t slices = fields.count("slices");
  std::int64_t channels = fields.count("channels");
  const std::int64_t frames = fields.count("frames");
  const std::int64_t images = std::max(fields.count("images"), std::ssize(stack.pages));
  if (channels == stack.shape.samples && checked_product({slices, channels, frames}) > images)
    channels = 1;
  if (slices == 1 && channels == 1 && frames == 1) slices = images;
  stack.set_axes(order, slices, channels, frames);
}

void read_imagej_geometry(const Fields& fields, TiffStack& stack) {
  Volume& volume = stack.volume;
  volume.geometry.unit = standard_unit(fields.text("unit"));
  const auto [across, down] = stack.details.resolution;
  const double depth = std::abs(fields.number("spacing", 1));
  const bool has_unit = !volume.geometry.unit.empty() && !volume.geometry.unit.starts_with("pixel");
  if (!has_unit) volume.geometry.unit.clear();
  if (!has_unit && depth == 1) return;
  const dvec3 spacing{across > 0 ? 1 / across : 1,
                      in_unit_of(volume, down > 0 ? 1 / down : 1, fields.text("yunit")),
                      in_unit_of(volume, depth, fields.text("zunit"))};
  // ImageJ's origin is the pixel at which a coordinate is zero.
  dvec3 origin{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    origin[axis] =
        0 - spacing[axis] * fields.number(fmt::format("{}origin", axis_letters[axis]), 0);
  place_on_grid(volume, spacing, origin,
                origin == dvec3{} ? Geometry::Kind::sized : Geometry::Kind::placed);
}

void read_imagej_calibration(const Fields& fields, TiffStack& stack) {
  constexpr std::string_view straight_line = "0";
  const std::string_view function = fields.text("cf");
  if (function.empty()) return;
  const ValueScale scale{.slope = fields.number("c1", 0), .intercept = fields.number("c0", 0)};
  if (function == straight_line && scale.slope != 0 && kind_of(stack.shape.dtype) == 'u') {
    stack.volume.scale = scale;
    return;
  }
  stack.volume.notices.warn(
      Code::values, "Its ImageJ calibration (function {}) is not applied: values are as stored.",
      excerpt(function));
}

/// The first block lists the kinds and counts of the others. A colour map is 256 reds, greens and
/// blues.
void read_imagej_colours(TiffStack& stack) {
  const std::string& bytes = stack.details.imagej_metadata;
  const std::vector<std::uint32_t>& sizes = stack.details.imagej_block_sizes;
  if (sizes.empty() || sizes[0] > bytes.size()) return;
  const ByteOrder order = bytes.starts_with("IJIJ") ? ByteOrder::big : ByteOrder::little;
  const auto word = [&](std::size_t at) {
    return load<std::uint32_t>(reinterpret_cast<const std::byte*>(&bytes[at]), order);
  };
  constexpr std::uint32_t colour_maps = 0x6C757473;  // "luts"
  std::size_t block = 1;
  std::size_t end = sizes[0];
  for (std::size_t entry = 4; entry + 8 <= sizes[0]; entry += 8) {
    for (std::uint32_t left = word(entry + 4); left > 0 && block < sizes.size(); --left, ++block) {
      end += sizes[block];
      if (word(entry) != colour_maps || sizes[block] != 768 || end > bytes.size()) continue;
      const auto top = [&](std::size_t back) {
        return std::uint32_t{static_cast<std::uint8_t>(bytes[end - 1 - back])};
      };
      stack.volume.channels.push_back(
          {.colour = colour_of(top(512) << 16 | top(256) << 8 | top(0))});
    }
  }
}

/// What follows a key in tifffile's JSON, up to the end of a list or text.
std::string_view json_value(std::string_view json, std::string_view key) {
  const std::size_t start = json.find(fmt::format("\"{}\"", key));
  if (start == std::string_view::npos) return "";
  json.remove_prefix(start + key.size() + 2);
  json.remove_prefix(std::min(json.find_first_not_of(": [\""), json.size()));
  return json.substr(0, json.find_first_of("]\"}"));
}

std::vector<std::int64_t> shape_in(std::string_view description) {
  // Before 2015 it was shape=(5, 6, 7).
  const std::string_view list = description.starts_with("shape=(")
                                    ? description.substr(7, description.find(')') - 7)
                                    : json_value(description, "shape");
  std::vector<std::int64_t> shape;
  for (const std::string_view word : words(list, ", "))
    shape.push_back(std::max<std::int64_t>(parse_number<std::int64_t>(word).value_or(0), 0));
  return shape;
}

}  // namespace

bool read_imagej(std::string_view description, TiffStack& stack) {
  if (!description.starts_with("ImageJ=") && !description.starts_with("SCIFIO=")) return false;
  const Fields fields(description);
  read_imagej_axes(fields, stack);
  read_imagej_geometry(fields, stack);
  stack.volume.times = Times::evenly(fields.count("frames"), 0,
                                     parse_number<double>(fields.text("finterval")).value_or(0),
                                     time_unit(fields.text("tunit", "s")));
  read_imagej_calibration(fields, stack);
  read_imagej_colours(stack);
  // ImageJ keeps its colour map as a palette, and the values are the data.
  if (stack.details.photometric == PHOTOMETRIC_PALETTE)
    stack.details.photometric = PHOTOMETRIC_MINISBLACK;
  stack.may_be_unlisted = true;
  return true;
}

bool read_tifffile_shape(std::string_view description, TiffStack& stack) {
  if (!description.starts_with('{') && !description.starts_with("shape=(")) return false;
  std::vector<std::int64_t> shape = shape_in(description);
  const std::string_view names = json_value(description, "axes");
  std::string roles(shape.size(), unnamed_role);
  for (std::size_t i = 0; names.size() == shape.size() && i < names.size(); ++i)
    roles[i] = names[i] == 'S' ? 'c' : role_named(names.substr(i, 1));

  // The last axes are those of a page, to which a last length of 1 adds nothing.
  const TiffShape& page = stack.shape;
  std::vector<std::int64_t> own{page.height, page.width};
  if (page.samples > 1) own.insert(stack.details.is_planar ? own.begin() : own.end(), page.samples);
  const auto ends_in_page = [&] {
    return shape.size() >= own.size() && std::equal(own.rbegin(), own.rend(), shape.rbegin());
  };
  while (!ends_in_page() && !shape.empty() && shape.back() == 1) shape.pop_back();
  if (!ends_in_page()) return false;
  const std::size_t leading = shape.size() - own.size();
  TiffStack described = stack;
  described.lengths.assign(shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(leading));
  described.roles = roles.substr(0, leading);
  described.page_roles = roles.substr(leading, own.size());
  described.may_be_unlisted = json_value(description, "truncated").starts_with("true");
  // A grey stack of three or four slices is stored as one planar colour page.
  const bool samples_are_slices = leading == 0 && stack.details.is_planar;
  if (page.samples > 1 && !samples_are_slices) {
    char& role =
        stack.details.is_planar ? described.page_roles.front() : described.page_roles.back();
    if (role == unnamed_role) role = 'c';
  }
  const std::int64_t wanted = described.wanted_pages();
  if (wanted < std::ssize(stack.pages)) {
    if (wanted <= 1) return false;
    stack.volume.notices.warn(
        Code::axes,
        "It was written as several arrays. Their pages are shown one after another along z.");
    return false;
  }
  stack = described;
  return true;
}

}  // namespace voxscope
