// A Zarr store: which of its images and arrays it offers.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "volume/axes.hpp"
#include "volume/readers/reader.hpp"
#include "volume/zarr/ome.hpp"

namespace voxscope {
namespace {

using namespace zarr;

Volume read_array(const std::shared_ptr<Store>& store, const Node& node) {
  const Array array = describe(node);
  std::string roles;
  for (const std::string& name : array.axis_names) roles += role_named(name);
  const bool are_roles_usable =
      roles.size() == array.grid.lengths.size() && roles.find_first_of("xyz?") != std::string::npos;
  Volume volume = volume_for(array, are_roles_usable ? roles : "");
  volume.storage = storage_of(open_array(store, array));
  // As in netCDF.
  const auto number = [&](const char* name, double otherwise) {
    const Json& value = member(node.attributes, name);
    return value.is_number() && value != 0 ? value.get<double>() : otherwise;
  };
  volume.scale = {.slope = number("scale_factor", 1), .intercept = number("add_offset", 0)};
  return volume;
}

/// Images, or else volumes, or else flat arrays. What lies inside an image is part of that.
std::vector<Choice> choices_among(const std::vector<Node>& nodes) {
  std::vector<std::string> images;
  for (const Node& node : nodes) {
    if (is_ome_image(node)) images.push_back(node.path + "/");
  }
  std::vector<Choice> choices;
  for (const std::size_t least_rank : {3U, 2U}) {
    for (const Node& node : nodes) {
      const Json& shape = member(node.metadata, "shape");
      if (std::ranges::any_of(images, [&](const auto& it) { return node.path.starts_with(it); }))
        continue;
      if (is_ome_image(node)) choices.push_back({node.path, "OME-Zarr image"});
      if (!node.is_array || shape.size() < least_rank) continue;
      const std::string type = text_in(node.metadata, node.version == 2 ? "dtype" : "data_type");
      std::string sizes;
      for (auto size = shape.rbegin(); size != shape.rend(); ++size)
        sizes += (sizes.empty() ? "" : "×") + (size->is_number() ? size->dump() : "?");
      choices.push_back({node.path, fmt::format("{} {}", sizes, type.substr(0, 12))});
    }
    if (!choices.empty()) break;
  }
  return choices;
}

std::vector<Choice> choices_in(Store& store, const Node& group, const Progress& progress) {
  std::vector<Choice> choices;
  for (const std::string& path : ome_members(group)) choices.push_back({path, "Well or field"});
  if (!choices.empty()) return choices;
  if (!ome_attributes(group).contains("bioformats2raw.layout"))
    return choices_among(nodes_below(store, group, progress));
  // Its images are numbered.
  constexpr int most_series = 1000;
  for (int series = 0; series < most_series; ++series) {
    const Expected next{joined(group.path, std::to_string(series)), group.version, false, true};
    if (!is_ome_image(read_nodes(store, {&next, 1}, progress)[0])) break;
    choices.push_back({next.path, "OME-Zarr image"});
  }
  return choices;
}

}  // namespace

std::optional<Volume> read_zarr(const ReadRequest& request) try {
  const Progress& progress = *request.progress;
  const std::shared_ptr<Store> store = open_store(request.path);
  const auto node_at = [&](const std::string& path, int version) {
    return std::move(read_nodes(*store, std::array{Expected{path, version}}, progress)[0]);
  };
  const Node root = node_at("", 0);
  if (root.version == 0) return std::nullopt;
  const std::string wanted = path_below("", request.dataset);
  if (root.is_array && !wanted.empty()) refuse("it has no datasets or series to choose from");
  Node node = wanted.empty() ? root : node_at(wanted, root.version);

  int level = request.level;
  if (const auto own = node.is_array ? level_in(root, node.path) : std::nullopt;
      own && level == 0) {
    // Only the pyramid says where its level lies.
    node = root;
    level = *own;
  }

  std::vector<Choice> choices;
  if (node.version == 0) {
    choices = is_ome_image(root) ? choices : choices_in(*store, root, progress);
    if (!choices.empty()) choose(choices, wanted, "arrays");
    refuse("it has no array or image {}", excerpt(wanted));
  }
  while (!node.is_array && !is_ome_image(node)) {
    choices = choices_in(*store, node, progress);
    if (choices.empty()) {
      refuse("it is a Zarr group {}", store->is_remote()
                                          ? "that does not list its arrays; name one with --dataset"
                                          : "without an array of two or more axes");
    }
    const std::string& path = choices[choose(choices, "", "arrays")].key;
    // A group that lists itself would never end.
    node = path == node.path ? Node{} : node_at(path, root.version);
    if (node.version == 0) refuse("it has no array or image {}", excerpt(path));
  }
  Volume volume =
      node.is_array ? read_array(store, node) : read_ome_image(store, node, level, progress);
  if (volume.meaning == Meaning::labels && !node.path.empty())
    volume.name = Path(node.path).filename();
  if (!wanted.empty() && !store->is_remote() && !is_ome_image(root))
    choices = choices_in(*store, root, progress);
  if (is_ome_image(root) && (!wanted.empty() || !volume.label_datasets.empty()))
    choices.push_back({"/", "OME-Zarr image"});
  if (!node.path.empty() && std::ranges::count(choices, node.path, &Choice::key) == 0)
    choices.push_back({node.path, describe(volume.layout)});
  for (const std::string& path : volume.label_datasets) choices.push_back({path, "Labels"});
  if (choices.empty() && !request.dataset.empty())
    choices.push_back({"/", describe(volume.layout)});
  volume.choices = choices;
  if (!store->is_remote() && is_directory(request.path)) volume.files = {request.path / node.path};
  return volume;
} catch (const Json::exception& error) {
  const std::string_view message = error.what();
  refuse("its metadata is not as Zarr has it: {}", message.substr(message.find(']') + 2, 120));
}

}  // namespace voxscope
