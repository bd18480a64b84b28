#include "volume/readers/zarr/ome.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/labels/tables.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/zarr/transforms.hpp"

namespace voxscope::zarr {
namespace {

constexpr std::size_t most_levels = 64;

/// An input or output is a name, or an object with one.
std::string system_name(const Json& transformation, const char* end) {
  const Json& system = member(transformation, end);
  return system.is_string() ? system.get<std::string>() : text_in(system, "name");
}

/// Since version 0.6 a pyramid may have several coordinate systems. Null if it lacks this one.
const Json& axes_in(const Json& pyramid, const std::string& name) {
  const Json& systems = member(pyramid, "coordinateSystems");
  for (const Json& system : systems) {
    if (name.empty() || text_in(system, "name") == name) return member(system, "axes");
  }
  return member(systems.is_null() ? pyramid : systems, "axes");
}

std::string name_of_axis(const Json& axis) {
  return axis.is_string() ? axis.get<std::string>() : text_in(axis, "name");
}

std::string roles_in(const Json& axes, std::size_t rank) {
  // Before version 0.3 they were always these.
  if (axes.is_null()) return rank == 5 ? "tczyx" : "";
  if (!axes.is_array() || axes.size() != rank)
    refuse("it names {} axes, and its arrays have {}", axes.size(), rank);
  std::string roles;
  for (const Json& axis : axes) {
    const std::string type = text_in(axis, "type");
    char role = role_named(name_of_axis(axis));
    if (type == "time" || type == "channel") role = type[0];
    if (type == "space") role = 'x';
    roles +=
        role == unnamed_role || (role == 't' && roles.find('t') != std::string::npos) ? 'n' : role;
  }
  if (roles.find_first_of("xyz") == std::string::npos) refuse("none of its axes is in space");
  return roles;
}

/// The anatomical axis that an axis runs along, from R, A and S, and which way.
std::optional<std::pair<std::size_t, double>> anatomy_of(const Json& axis) {
  constexpr std::array ways{"left-to-right",         "right-to-left",
                            "posterior-to-anterior", "anterior-to-posterior",
                            "inferior-to-superior",  "superior-to-inferior"};
  const auto index = static_cast<std::size_t>(
      std::ranges::find(ways, text_in(member(axis, "orientation"), "value")) - ways.begin());
  if (index == ways.size()) return std::nullopt;
  return std::pair(index / 2, index % 2 == 0 ? 1.0 : -1.0);
}

/// `axes` are those of the transform's world. Their names say which way each runs.
void set_geometry(Volume& volume, const Json& axes, const Transform& transform) {
  std::vector<std::size_t> spatial;  // The array's x, y and z.
  for (std::size_t i = volume.axes.size(); i-- > 0;) {
    if (volume.axes[i].role >= 'x') spatial.push_back(i);
  }
  const auto axis_at = [&](std::size_t i) { return axes.is_array() ? axes[i] : Json(); };
  if (const std::size_t t = roles_of(volume.axes).find('t'); t != std::string::npos) {
    const std::string unit = time_unit(text_in(axis_at(t), "unit"));
    // Writers that know no time give a step of 1.
    if (!unit.empty() || transform.scale(t) != 1)
      volume.times =
          Times::evenly(volume.axes[t].length, transform.translation(t), transform.scale(t), unit);
  }
  std::string names;
  std::string anatomy;
  for (const std::size_t i : spatial) {
    names += role_named(name_of_axis(axis_at(i)));
    if (const auto way = anatomy_of(axis_at(i))) anatomy += axis_letters[way->first];
  }
  const bool is_anatomical = std::ranges::is_permutation(anatomy, axis_letters);
  const std::string usual = std::string("xyz").substr(0, spatial.size());
  if (is_anatomical) names = anatomy;
  if (!std::ranges::is_permutation(names, usual)) names = usual;
  if (!transform.has_scale && names == usual) return;
  Geometry& geometry = volume.geometry;
  geometry.kind = is_anatomical ? Geometry::Kind::anatomical : Geometry::Kind::placed;
  for (std::size_t k = 0; k < spatial.size(); ++k) {
    const Json axis = axis_at(spatial[k]);
    if (geometry.unit.empty()) geometry.unit = standard_unit(text_in(axis, "unit"));
    const double factor =
        in_unit_of(volume, is_anatomical ? anatomy_of(axis)->second : 1, text_in(axis, "unit"));
    auto& row = geometry.affine[static_cast<std::size_t>(names[k] - 'x')];
    row = {0, 0, 0, transform.translation(spatial[k]) * factor};
    for (std::size_t j = 0; j < spatial.size(); ++j)
      row[j] = transform.rows[spatial[k]][spatial[j]] * factor;
  }
}

/// Goes on from the levels' common system to where the whole pyramid lies.
void place_pyramid(Volume& volume, const Json& pyramid, const std::string& system,
                   Transform transform) {
  const Json& steps = member(pyramid, "coordinateTransformations");
  if (!pyramid.contains("coordinateSystems")) {
    transform.apply(steps);
    return set_geometry(volume, axes_in(pyramid, system), transform);
  }
  for (const Json& step : steps) {
    const std::string output = system_name(step, "output");
    const Json& axes = axes_in(pyramid, output);
    if (system_name(step, "input") != system || !axes.is_array() ||
        axes.size() != transform.rows.size())
      continue;
    try {
      Transform whole = transform;
      whole.apply(step);
      volume.notices.warn(Code::geometry, "It is placed in its coordinate system {}.",
                          excerpt(system_name(step, "output")));
      return set_geometry(volume, axes, whole);
    } catch (const InputError& error) {
      volume.notices.warn(Code::geometry, "It is placed by its own scale alone: {}.", error.what());
    }
  }
  set_geometry(volume, axes_in(pyramid, system), transform);
}

/// Empty if it is not a smaller copy of the same array.
std::optional<ChunkedArray::Level> as_coarser(const ZarrArray& coarse, const Transform& own,
                                              const ZarrArray& fine, const Transform& of_fine) {
  if (coarse.element != fine.element) return std::nullopt;
  ChunkedArray::Level level;
  for (std::size_t i = 0; i < own.rows.size(); ++i) {
    const auto fine_length = static_cast<double>(fine.grid.lengths[i]);
    const auto length = static_cast<double>(coarse.grid.lengths[i]);
    double scale = own.scale(i) / of_fine.scale(i);
    double shift = (own.translation(i) - of_fine.translation(i)) / of_fine.scale(i);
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

LabelTable label_table_in(const Json& description) {
  const auto label_of = [](const Json& entry) -> std::optional<Label> {
    const Json& value = member(entry, "label-value");
    if (value.is_number_unsigned()) return value.get<std::uint64_t>();
    if (value.is_number() && std::abs(value.get<double>()) < 0x1p63)
      return value.get<std::int64_t>();
    return std::nullopt;
  };
  LabelTable table;
  for (const Json& entry : member(description, "colors")) {
    const Json& rgba = member(entry, "rgba");
    if (!label_of(entry) || !rgba.is_array() || rgba.size() < 3) continue;
    std::uint32_t rgb = 0;
    for (std::size_t i = 0; i < 3; ++i)
      rgb = rgb << 8 | (rgba[i].is_number_unsigned() ? rgba[i].get<std::uint8_t>() : 0);
    table[*label_of(entry)].colour = colour_of(rgb);
  }
  for (const Json& entry : member(description, "properties")) {
    for (const char* key : {"class", "name"}) {
      if (label_of(entry) && !text_in(entry, key).empty())
        table[*label_of(entry)].name = text_in(entry, key);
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
    volume.segments.table = label_table_in(member(attributes, "image-label"));
  }
}

/// The arrays of its levels, and last its group of labels.
std::vector<Node> read_parts(Store& store, const Node& image, const Json& datasets,
                             const Progress& progress) {
  std::vector<Expected> expected;
  for (const Json& dataset : datasets)
    expected.push_back({path_below(image.path, text_in(dataset, "path")), image.format, true});
  expected.push_back({joined(image.path, "labels"), image.format, false, true});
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

Volume volume_for(const ZarrArray& array, std::string_view roles) {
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
  const Json& first_steps = member(datasets[0], "coordinateTransformations");
  const std::string system = first_steps.is_array() && !first_steps.empty()
                                 ? system_name(first_steps.back(), "output")
                                 : "";
  const Json& axes = axes_in(pyramid, system);
  const auto read_level = [&](std::size_t i) {
    if (!parts[i].is_array) refuse("level {} has no array at {}", i, excerpt(parts[i].path));
    const ZarrArray described = describe(parts[i]);
    Transform transform(described.grid.lengths.size());
    transform.apply(member(datasets[i], "coordinateTransformations"));
    return std::pair(described, transform);
  };
  const auto [array, placing] = read_level(chosen);
  const std::string roles = roles_in(axes, array.grid.lengths.size());
  Volume volume = volume_for(array, roles);
  place_pyramid(volume, pyramid, system, placing);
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
      volume.notices.warn(Code::left_out, "Its level {} is not used: {}.", i, error.what());
    }
  }
  for (const Json& name : member(ome_attributes(parts.back()), "labels")) {
    if (name.is_string()) volume.label_datasets.push_back(path_below(parts.back().path, name));
  }
  if (ome_attributes(image)["multiscales"].size() > 1)
    volume.notices.warn(Code::dataset, "It describes several pyramids, and this is the first.");
  return volume;
}

}  // namespace voxscope::zarr
