#include "volume/zarr/ome.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/readers/geometry.hpp"

namespace voxscope::zarr {
namespace {

constexpr std::size_t most_levels = 64;

/// From a level's indices to the world, where a voxel's centre is at its index.
struct Placing {
  explicit Placing(std::size_t rank) : scale(rank, 1), translation(rank) {}

  void apply(const Json& transformations) {
    for (const Json& step : transformations) {
      const std::string type = text_in(step, "type");
      if (type == "identity") continue;
      const Json& numbers = member(step, type.c_str());
      if ((type != "scale" && type != "translation") || !numbers.is_array() ||
          numbers.size() != scale.size() ||
          !std::all_of(numbers.begin(), numbers.end(), std::mem_fn(&Json::is_number))) {
        refuse("its transformation {} is no scale or translation with a number for each axis",
               excerpt(type));
      }
      for (std::size_t i = 0; i < scale.size(); ++i) {
        const double number = numbers[i];
        if (type == "scale") scale[i] *= number;
        translation[i] = type == "scale" ? translation[i] * number : translation[i] + number;
      }
      has_scale |= type == "scale";
    }
  }

  std::vector<double> scale;
  std::vector<double> translation;
  bool has_scale = false;
};

std::string roles_in(const Json& axes, std::size_t rank) {
  // Before version 0.3 they were always these.
  if (axes.is_null()) return rank == 5 ? "tczyx" : "";
  if (!axes.is_array() || axes.size() != rank)
    refuse("it names {} axes, and its arrays have {}", axes.size(), rank);
  std::string roles;
  for (const Json& axis : axes) {
    const std::string type = text_in(axis, "type");
    char role = role_named(axis.is_string() ? axis.get<std::string>() : text_in(axis, "name"));
    if (type == "time" || type == "channel") role = type[0];
    if (type == "space") role = 'x';
    roles +=
        role == unnamed_role || (role == 't' && roles.find('t') != std::string::npos) ? 'n' : role;
  }
  if (roles.find_first_of("xyz") == std::string::npos) refuse("none of its axes is in space");
  return roles;
}

void set_geometry(Volume& volume, const Json& axes, const Placing& placing) {
  if (!placing.has_scale) return;
  Double3 spacing{1, 1, 1};
  Double3 origin{};
  for (std::size_t i = volume.axes.size(); i-- > 0;) {
    if (volume.axes[i].role < 'x') continue;
    const std::string unit = axes.is_array() ? text_in(axes[i], "unit") : "";
    if (volume.unit.empty()) volume.unit = standard_unit(unit);
    const double ratio = in_unit_of(volume, 1, unit);
    const auto axis = static_cast<std::size_t>(volume.axes[i].role - 'x');
    spacing[axis] = placing.scale[i] * ratio;
    origin[axis] = placing.translation[i] * ratio;
  }
  place_on_grid(volume, spacing, origin);
}

/// Empty if it is not a smaller copy of the same array.
std::optional<ChunkedArray::Level> as_coarser(const Array& coarse, const Placing& own,
                                              const Array& fine, const Placing& of_fine) {
  if (coarse.element != fine.element) return std::nullopt;
  ChunkedArray::Level level;
  for (std::size_t i = 0; i < own.scale.size(); ++i) {
    const auto fine_length = static_cast<double>(fine.grid.lengths[i]);
    const auto length = static_cast<double>(coarse.grid.lengths[i]);
    double scale = own.scale[i] / of_fine.scale[i];
    double shift = (own.translation[i] - of_fine.translation[i]) / of_fine.scale[i];
    // Some writers give each level the same scale, or none.
    const auto fits = [&] { return std::abs(length * scale - fine_length) < 2 * scale; };
    if (!fits() || length == fine_length)
      std::tie(scale, shift) = std::pair(fine_length / length, 0);
    if (length < 1 || length > fine_length || !(std::abs(shift) < fine_length)) return std::nullopt;
    level.scale.push_back(scale);
    // Those that give no translation have shrunk the same box, and did not keep the first centre.
    level.offset.push_back(shift == 0 ? 0 : shift + (1 - scale) / 2);
  }
  return level;
}

std::optional<Colour> colour_named(std::string_view hex) {
  if (hex.starts_with('#')) hex.remove_prefix(1);
  std::uint32_t rgb = 0;
  const char* end = hex.data() + hex.size();
  const bool is_hex = hex.size() == 6 && std::from_chars(hex.data(), end, rgb, 16).ptr == end;
  return is_hex ? std::optional(colour_of(rgb)) : std::nullopt;
}

LabelTable label_table_in(const Json& description) {
  LabelTable table;
  for (const Json& entry : member(description, "colors")) {
    const Json& rgba = member(entry, "rgba");
    if (!member(entry, "label-value").is_number_integer() || !rgba.is_array() || rgba.size() < 3)
      continue;
    std::uint32_t rgb = 0;
    for (std::size_t i = 0; i < 3; ++i)
      rgb = rgb << 8 | (rgba[i].is_number_unsigned() ? rgba[i].get<std::uint8_t>() : 0);
    table[entry["label-value"].get<std::int64_t>()].colour = colour_of(rgb);
  }
  for (const Json& entry : member(description, "properties")) {
    for (const char* key : {"class", "name"}) {
      if (member(entry, "label-value").is_number_integer() && !text_in(entry, key).empty())
        table[entry["label-value"].get<std::int64_t>()].name = text_in(entry, key);
    }
  }
  return table;
}

void describe_content(Volume& volume, const Node& image) {
  const Json& attributes = ome_attributes(image);
  volume.meaning = Meaning::channels;
  for (const Json& channel : member(member(attributes, "omero"), "channels"))
    volume.channels.push_back({text_in(channel, "label"), colour_named(text_in(channel, "color"))});
  if (attributes.contains("image-label") || Path(image.path).parent_path().filename() == "labels") {
    volume.meaning = Meaning::labels;
    volume.label_table = label_table_in(member(attributes, "image-label"));
  }
}

/// The arrays of its levels, and last its group of labels.
std::vector<Node> read_parts(Store& store, const Node& image, const Json& datasets,
                             const Progress& progress) {
  std::vector<Expected> expected;
  for (const Json& dataset : datasets)
    expected.push_back({path_below(image.path, text_in(dataset, "path")), image.version, true});
  expected.push_back({joined(image.path, "labels"), image.version, false, true});
  return read_nodes(store, expected, progress);
}

}  // namespace

const Json& ome_attributes(const Node& node) {
  const Json& nested = member(node.attributes, "ome");
  return nested.is_object() ? nested : node.attributes;
}

bool is_ome_image(const Node& node) {
  const Json& pyramids = member(ome_attributes(node), "multiscales");
  return !node.is_array && pyramids.is_array() && !pyramids.empty();
}

std::optional<int> level_in(const Node& image, const std::string& path) {
  if (!is_ome_image(image)) return std::nullopt;
  for (int level = 0;
       const Json& dataset : member(ome_attributes(image)["multiscales"][0], "datasets")) {
    if (path_below(image.path, text_in(dataset, "path")) == path) return level;
    ++level;
  }
  return std::nullopt;
}

std::vector<std::string> ome_members(const Node& group) {
  const Json& attributes = ome_attributes(group);
  std::vector<std::string> paths;
  const auto add = [&](const std::string& path) { paths.push_back(path_below(group.path, path)); };
  for (const Json& well : member(member(attributes, "plate"), "wells")) add(text_in(well, "path"));
  for (const Json& field : member(member(attributes, "well"), "images"))
    add(text_in(field, "path"));
  return paths;
}

Volume volume_for(const Array& array, std::string_view roles) {
  Volume volume{.is_complex = array.element.is_complex};
  volume.layout.byte_order = array.element.order;
  describe_array(volume, array.grid.lengths, array.element.dtype, roles);
  return volume;
}

Volume read_ome_image(const std::shared_ptr<Store>& store, const Node& image, int level,
                      const Progress& progress) {
  const Json& pyramid = ome_attributes(image)["multiscales"][0];
  const Json& datasets = member(pyramid, "datasets");
  if (!datasets.is_array() || datasets.empty() || datasets.size() > most_levels)
    refuse("its pyramid must have 1 to {} levels", most_levels);
  const auto chosen = static_cast<std::size_t>(level);
  if (chosen >= datasets.size())
    refuse("there is no level {}; they run from 0 to {}", level, datasets.size() - 1);
  const std::vector<Node> parts = read_parts(*store, image, datasets, progress);
  const Json& axes = member(pyramid, "axes");
  const auto read_level = [&](std::size_t i) {
    if (!parts[i].is_array) refuse("level {} has no array at {}", i, excerpt(parts[i].path));
    std::pair result(describe(parts[i]), Placing(member(parts[i].metadata, "shape").size()));
    result.second.apply(member(datasets[i], "coordinateTransformations"));
    result.second.apply(member(pyramid, "coordinateTransformations"));
    return result;
  };
  const auto [array, placing] = read_level(chosen);
  const std::string roles = roles_in(axes, array.grid.lengths.size());
  Volume volume = volume_for(array, roles);
  set_geometry(volume, axes, placing);
  describe_content(volume, image);

  const std::shared_ptr<ChunkedArray> chunks = open_array(store, array);
  volume.storage = storage_of(chunks);
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    try {
      const auto [other, of_other] = read_level(i);
      if (other.grid.lengths.size() != array.grid.lengths.size()) refuse("it has other axes");
      volume.pyramid.push_back(volume_for(other, roles).layout.dims);
      if (i <= chosen) continue;
      std::optional<ChunkedArray::Level> coarser = as_coarser(other, of_other, array, placing);
      if (!coarser) refuse("it is not a smaller copy of the same type");
      coarser->array = open_array(store, other);
      chunks->coarser.push_back(std::move(*coarser));
    } catch (const InputError& error) {
      volume.pyramid.resize(i + 1);
      volume.notices.push_back(fmt::format("Its level {} is not used: {}.", i, error.what()));
    }
  }
  for (const Json& name : member(ome_attributes(parts.back()), "labels")) {
    if (name.is_string()) volume.label_datasets.push_back(path_below(parts.back().path, name));
  }
  if (ome_attributes(image)["multiscales"].size() > 1)
    volume.notices.emplace_back("It describes several pyramids, and this is the first.");
  return volume;
}

}  // namespace voxscope::zarr
