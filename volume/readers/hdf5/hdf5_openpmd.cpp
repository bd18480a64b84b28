// openPMD's meshes: a group for each iteration, and in it a dataset for each component of a field.
#include <algorithm>

#include "base/text.hpp"
#include "volume/readers/hdf5/hdf5_conventions.hpp"

namespace voxscope::hdf5 {
namespace {

bool is_dataset(const Handle& object) { return object && H5Iget_type(object.get()) == H5I_DATASET; }

/// A component whose values are all the same is a group with that value and a shape.
PerAxis shape_of(const Handle& component) {
  if (is_dataset(component)) return lengths_of(component.get());
  PerAxis shape;
  for (const double length : numbers_of(component, "shape"))
    shape.push_back(length >= 1 && length <= max_axis_length ? std::llround(length) : 0);
  return shape;
}

double number_or(const Handle& object, const char* name, double otherwise) {
  const std::vector<double> numbers = numbers_of(object, name);
  return numbers.empty() ? otherwise : numbers[0];
}

/// The folder of meshes in each iteration, in the order of their numbers.
std::vector<std::string> mesh_folders(hid_t file, const Handle& root) {
  std::vector<std::pair<std::uint64_t, std::string>> found;
  const std::string meshes = attribute_of(root, "meshesPath").text;
  for (const std::string& name : members_of(open_object(file, "/data"))) {
    if (const auto number = parse_number<std::uint64_t>(name))
      found.emplace_back(
          *number, fmt::format("/data/{}/{}{}", name, meshes, meshes.ends_with('/') ? "" : "/"));
  }
  std::ranges::sort(found);
  std::vector<std::string> folders;
  folders.reserve(found.size());
  for (const auto& [number, folder] : found) folders.push_back(folder);
  return meshes.empty() ? std::vector<std::string>() : folders;
}

/// What follows a record's path in that of each component: nothing for a scalar.
std::vector<std::string> components_of(const Handle& record) {
  if (!shape_of(record).empty()) return {""};
  std::vector<std::string> names = members_of(record);
  for (std::string& name : names) name.insert(0, "/");
  return names;
}

/// Its attributes are of the last axes, since the modes of a cylindrical mesh come first.
Geometry geometry_of(const Handle& record, const Handle& component, std::size_t rank) {
  const bool is_reversed = attribute_of(record, "dataOrder").text == "F";
  const auto fastest_first = [&](auto values) {
    if (!is_reversed) std::ranges::reverse(values);
    return values;
  };
  const std::vector<std::string> labels = fastest_first(texts_of(record, "axisLabels"));
  const std::vector<double> spacing = fastest_first(numbers_of(record, "gridSpacing"));
  if (spacing.empty() || spacing.size() > std::min<std::size_t>(rank, 3)) return {};
  const auto entry = [&](const Handle& object, const char* name, std::size_t i, double otherwise) {
    const std::vector<double> values = fastest_first(numbers_of(object, name));
    return values.empty() ? otherwise : values[std::min(i, values.size() - 1)];
  };
  std::string order;
  for (const std::string& label : labels) {
    if (label.size() == 1 && label[0] >= 'x' && order.find(label[0]) == std::string::npos)
      order += label;
  }
  // An image lies in the plane of x and y, whichever two it has.
  if (order.size() == 2 && spacing.size() == 2) order = order[0] < order[1] ? "xyz" : "yxz";
  if (!std::ranges::is_permutation(order, std::string_view("xyz"))) order = "xyz";
  Geometry geometry{.kind = Geometry::Kind::placed, .affine = {}, .unit = "m"};
  for (std::size_t i = 0; i < 3; ++i) {
    const double metres = entry(record, "gridUnitSI", i, 1);
    auto& row = geometry.affine[static_cast<std::size_t>(order[i] - 'x')];
    row[i] = spacing[i < spacing.size() ? i : 0] * metres;
    if (i >= spacing.size()) continue;
    row[3] = entry(record, "gridGlobalOffset", i, 0) * metres +
             entry(component, "position", i, 0) * row[i];
  }
  return geometry;
}

Plan plan_record(hid_t file, const std::vector<std::string>& folders, const std::string& name,
                 const std::vector<std::string>& components, Plan plan) {
  Volume& volume = plan.volume;
  DatasetStack::Level level;
  std::string mesh;
  bool is_staggered = false;
  bool moves = false;
  for (const std::string& folder : folders) {
    const Handle record = open_object(file, folder + name);
    const Handle iteration =
        open_object(file, folder.substr(0, folder.find('/', std::size("/data"))));
    if (record)
      volume.times.values.push_back(
          (number_or(iteration, "time", NAN) + number_or(record, "timeOffset", 0)) *
          number_or(iteration, "timeUnitSI", 1));
    for (std::size_t i = 0; record && i < components.size(); ++i) {
      const std::string path = folder + name + components[i];
      const Handle component = open_object(file, path);
      const PerAxis shape = shape_of(component);
      if (shape.empty() || shape.size() > 3) refuse("its mesh {} is missing or damaged", path);
      const Geometry geometry = geometry_of(record, component, shape.size());
      if (level.parts.empty()) {
        level.lengths = shape;
        volume.geometry = geometry;
        mesh = attribute_of(record, "geometry").text;
      }
      if (shape != level.lengths)
        refuse("its meshes {} differ in size. Name one, as in --dataset {}", name, path);
      (i == 0 ? moves : is_staggered) |= geometry != volume.geometry && !moves;
      const double unit = number_or(component, "unitSI", 1);
      level.parts.push_back(
          is_dataset(component)
              ? DatasetStack::Part{path, {.slope = unit}}
              : DatasetStack::Part{"", {.intercept = unit * number_or(component, "value", 0)}});
    }
  }
  if (level.parts.empty()) refuse("it has no mesh {}", excerpt(name));
  const bool has_modes = mesh == "thetaMode" && level.lengths.size() == 3;
  const std::string roles = has_modes ? "cyx" : std::string("zyx").substr(3 - level.lengths.size());
  plan_stack(file,
             {.outer = {std::ssize(level.parts) / std::ssize(components), std::ssize(components)},
              .roles = "tc" + roles,
              .levels = {level}},
             0, plan);
  volume.times.unit = "s";
  volume.meaning = Meaning::parts;
  for (std::size_t i = 0; components.size() > 1 && !has_modes && i < components.size(); ++i)
    volume.channels.push_back({name + components[i]});
  const auto note = [&](bool applies, const std::string& text) {
    if (applies) volume.notices.warn(Code::geometry, "{}", text);
  };
  note(!mesh.empty() && mesh != "cartesian",
       fmt::format("Its mesh is {}, and is shown as a plain grid{}.", excerpt(mesh),
                   has_modes ? " whose components are the modes" : ""));
  note(moves, "Its grid moves with time, and every frame is shown where the first lies.");
  note(is_staggered,
       fmt::format(
           "Its components are staggered, and are shown where the first lies. --dataset {}{} "
           "opens one in its own place.",
           name, components.back()));
  return plan;
}

}  // namespace

std::optional<Plan> plan_openpmd(hid_t file, const ReadRequest& request) {
  const Handle root = open_object(file, "/");
  if (attribute_of(root, "openPMD").text.empty()) return std::nullopt;
  std::vector<std::string> folders = mesh_folders(file, root);
  Plan plan;
  std::vector<Choice>& choices = plan.volume.choices;
  std::map<std::string, std::vector<std::string>> records;
  for (const std::string& folder : folders) {
    for (const std::string& name : members_of(open_object(file, folder))) {
      if (records.contains(name)) continue;
      const auto& components = records[name] = components_of(open_object(file, folder + name));
      choices.push_back({name, components.size() > 1 ? "Vector field" : "Scalar field"});
    }
  }
  if (records.empty()) return std::nullopt;
  // A key is a record, a component of one, or either in one iteration.
  std::string key = request.dataset.substr(request.dataset.empty() ? 0 : 1);
  const auto own =
      std::ranges::find_if(folders, [&](auto& it) { return request.dataset.starts_with(it); });
  if (own != folders.end()) {
    key = request.dataset.substr(own->size());
    folders = {std::string(*own)};
  } else if (key.starts_with("data/")) {
    return std::nullopt;
  }
  const std::size_t slash = std::min(key.find('/'), key.size());
  const std::string name = choices[choose(choices, key.substr(0, slash), "meshes")].key;
  const std::vector<std::string> components =
      slash < key.size() ? std::vector{key.substr(slash)} : records.at(name);
  return plan_record(file, folders, name, components, std::move(plan));
}

}  // namespace voxscope::hdf5
