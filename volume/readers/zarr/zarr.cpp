// A Zarr or N5 store: which of its images and arrays it offers.
#include <algorithm>
#include <cmath>

#include "base/net/web.hpp"
#include "base/text.hpp"
#include "volume/readers/reader.hpp"
#include "volume/readers/zarr/n5.hpp"
#include "volume/readers/zarr/ome.hpp"
#include "volume/readers/zarr/xarray.hpp"

namespace voxscope {
namespace {

using namespace zarr;

bool is_n5_level(const Node& node) {
  return node.format == StoreFormat::n5 && node.is_array && Path(node.path).filename() == "s0";
}

/// Images, or else volumes, or else flat arrays. What lies inside an image is part of that.
std::vector<Choice> choices_among(const std::vector<Node>& nodes) {
  std::vector<std::string> images;
  std::vector<Choice> pyramids;
  for (const Node& node : nodes) {
    if (is_ome_image(node)) images.push_back(node.path + "/");
    if (!is_n5_level(node)) continue;
    images.push_back(Path(node.path).parent_path() / "");
    pyramids.push_back({Path(node.path).parent_path(), "N5 pyramid"});
  }
  std::vector<Choice> choices = pyramids;
  for (const std::size_t least_rank : {3U, 2U}) {
    for (const Node& node : nodes) {
      const Json shape = shape_of(node);
      if (std::ranges::any_of(images, [&](const auto& it) { return node.path.starts_with(it); }))
        continue;
      if (is_ome_image(node)) choices.push_back({node.path, "OME-Zarr image"});
      if (!node.is_array || shape.size() < least_rank) continue;
      const std::string type = text_in(node.metadata, "dtype") +
                               text_in(node.metadata, "data_type") +
                               text_in(node.metadata, "dataType");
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
    const Expected next{joined(group.path, std::to_string(series)), group.format, false, true};
    if (!is_ome_image(read_nodes(store, {&next, 1}, progress)[0])) break;
    choices.push_back({next.path, "OME-Zarr image"});
  }
  return choices;
}

Node read_node(Store& store, const std::string& path, StoreFormat format,
               const Progress& progress) {
  return std::move(read_nodes(store, std::array{Expected{path, format}}, progress)[0]);
}

/// Its format is none if there is no store.
Node read_root(Store& store, const Path& path, const Progress& progress) try {
  Node root = read_node(store, "", StoreFormat::none, progress);
  const bool is_named_n5 = (path / "").parent_path().extension() == ".n5";
  // Other programs write files named attributes.json too.
  if (root.format == StoreFormat::n5 && !root.is_array && !root.attributes.contains("n5") &&
      !read_node(store, "s0", StoreFormat::n5, progress).is_array)
    root.format = StoreFormat::none;
  if (root.format == StoreFormat::none && is_named_n5 && !store.is_remote())
    root.format = StoreFormat::n5;
  return root;
} catch (const AccessDenied&) {
  throw;
} catch (const Unreachable&) {
  throw;
} catch (const InputError& error) {
  throw NoStore(error.what());
}

/// An array's coordinates are in the group above it.
std::optional<Volume> read_as_member(const Node& array, const ReadRequest& request) {
  const bool has_names =
      array.attributes.contains("_ARRAY_DIMENSIONS") || array.metadata.contains("dimension_names");
  if (!has_names || !is_directory(request.path) || request.level > 0) return std::nullopt;
  const Path own = canonical(request.path);
  const std::shared_ptr<Store> store = open_store(own.parent_path());
  const Node group = read_node(*store, "", array.format, *request.progress);
  if (group.format == StoreFormat::none || group.is_array) return std::nullopt;
  Node member = array;
  member.path = own.filename();
  // Early OME-Zarr names its axes as xarray does, and its fill value is a value like any other.
  if (is_ome_image(group) && member.attributes.is_object())
    member.attributes["_FillValue"] = nullptr;
  Volume volume = read_array(store, member, *request.progress);
  volume.files = {request.path};
  return volume;
}

}  // namespace

std::optional<Volume> read_zarr(const ReadRequest& request) try {
  const Progress& progress = *request.progress;
  const std::shared_ptr<Store> store = open_store(request.path);
  const auto node_at = [&](const std::string& path, StoreFormat format) {
    Node node = read_node(*store, path, format, progress);
    if (format != StoreFormat::n5) return node;
    // Its groups need no attributes.
    const bool is_absent = std::exchange(node.format, format) == StoreFormat::none;
    node = as_ome_image(*store, node, progress);
    if (is_absent && !is_ome_image(node) && nodes_below(*store, node, progress).empty())
      node.format = StoreFormat::none;
    return node;
  };
  Node root = read_root(*store, request.path, progress);
  if (root.format == StoreFormat::none) return std::nullopt;
  if (root.is_array && request.dataset.empty() && !store->is_remote()) {
    if (std::optional<Volume> volume = read_as_member(root, request)) return volume;
  }
  root = as_ome_image(*store, root, progress);
  const std::string wanted = path_below("", request.dataset);
  if (root.is_array && !wanted.empty()) refuse("it has no datasets or series to choose from");
  Node node = wanted.empty() ? root : node_at(wanted, root.format);

  int level = request.level;
  if (const auto own = node.is_array ? level_in(root, node.path) : std::nullopt;
      own && level == 0) {
    // Only the pyramid says where its level lies.
    node = root;
    level = *own;
  }

  std::vector<Choice> choices;
  if (node.format == StoreFormat::none) {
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
    node = path == node.path ? Node{} : node_at(path, root.format);
    if (node.format == StoreFormat::none) refuse("it has no array or image {}", excerpt(path));
  }
  Volume volume = node.is_array ? read_array(store, node, progress)
                                : read_ome_image(store, node, level, progress);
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
