#include "volume/readers/zarr/nodes.hpp"

#include <deque>
#include <future>

#include "base/net/web.hpp"
#include "base/text.hpp"

namespace voxscope::zarr {
namespace {

constexpr std::int64_t longest_metadata = 64 << 20;
constexpr int deepest_json = 64;
constexpr std::size_t most_nodes = 20'000;

std::optional<Json> read_json(Store& store, const std::string& key, const Progress& progress) try {
  const auto bytes = store.get(key, ByteRange::all_up_to(longest_metadata), progress);
  if (!bytes) return std::nullopt;
  return parse_metadata({reinterpret_cast<const char*>(bytes->data()), bytes->size()});
} catch (const AccessDenied&) {
  throw;
} catch (const Unreachable& error) {
  throw Unreachable(fmt::format("{}: {}", key, error.what()));
} catch (const InputError& error) {
  refuse_file(key, "{}", error.what());
}

/// The files that one node may have.
class NodeFiles {
 public:
  NodeFiles(Store& store, const Expected& expected, const Progress& progress)
      : path_(expected.path), is_optional_(expected.is_optional) {
    const auto start = [&](const char* name, bool is_possible, bool is_likely = true) {
      if (!is_possible) return File();
      return std::async(store.is_remote() && is_likely ? std::launch::async : std::launch::deferred,
                        read_json, std::ref(store), joined(path_, name), std::cref(progress));
    };
    const auto may_be = [&](StoreFormat it) {
      return expected.format == StoreFormat::none || expected.format == it;
    };
    const bool may_be_old = may_be(StoreFormat::zarr_2);
    version_3_ = start("zarr.json", may_be(StoreFormat::zarr_3));
    array_ = start(".zarray", may_be_old && expected.is_array != false);
    attributes_ =
        start(".zattrs", may_be_old && (expected.is_array != true || expected.needs_attributes));
    group_ = start(".zgroup", may_be_old && !expected.is_array, false);
    n5_ = start("attributes.json", may_be(StoreFormat::n5), expected.format == StoreFormat::n5);
  }

  Node node() {
    if (std::optional<Json> json = take(version_3_)) {
      if (member(*json, "zarr_format") != 3)
        refuse_file(joined(path_, "zarr.json"), "it is not of Zarr's version 3");
      const bool is_array = text_in(*json, "node_type") == "array";
      Json attributes = member(*json, "attributes");
      return {path_, StoreFormat::zarr_3, is_array, std::move(*json), std::move(attributes)};
    }
    const std::optional<Json> array = take(array_);
    const std::optional<Json> attributes = take(attributes_);
    if (array || attributes || take(group_))
      return {path_, StoreFormat::zarr_2, array.has_value(), array.value_or(Json()),
              attributes.value_or(Json())};
    if (std::optional<Json> json = take(n5_))
      return {path_, StoreFormat::n5, json->contains("dimensions") && json->contains("blockSize"),
              *json, *json};
    if (denial_ && !is_optional_) std::rethrow_exception(denial_);
    return {path_};
  }

 private:
  using File = std::future<std::optional<Json>>;

  /// A bucket that cannot be listed denies what it lacks, which counts only if nothing is found.
  std::optional<Json> take(File& file) {
    try {
      return file.valid() ? file.get() : std::nullopt;
    } catch (const AccessDenied&) {
      denial_ = std::current_exception();
      return std::nullopt;
    }
  }

  std::string path_;
  bool is_optional_;
  File version_3_;
  File array_;
  File attributes_;
  File group_;
  File n5_;
  std::exception_ptr denial_;
};

std::vector<Node> consolidated_nodes(Store& store, const Node& group, const Progress& progress) {
  std::vector<Node> nodes;
  if (group.format == StoreFormat::zarr_3) {
    for (const auto& [path, json] :
         member(member(group.metadata, "consolidated_metadata"), "metadata").items()) {
      nodes.push_back({path_below(group.path, path), StoreFormat::zarr_3,
                       text_in(json, "node_type") == "array", json, member(json, "attributes")});
    }
    return nodes;
  }
  if (group.format == StoreFormat::n5) return nodes;
  const Json file = read_json(store, joined(group.path, ".zmetadata"), progress).value_or(Json());
  const Json& all = member(file, "metadata");
  for (const auto& [key, json] : all.items()) {
    const std::string path = Path(key).parent_path();
    if (path.empty() || (!key.ends_with(".zarray") && !key.ends_with(".zgroup"))) continue;
    nodes.push_back({path_below(group.path, path), StoreFormat::zarr_2, key.ends_with(".zarray"),
                     json, member(all, joined(path, ".zattrs").c_str())});
  }
  return nodes;
}

}  // namespace

const Json& member(const Json& object, const char* key) {
  static const Json& none = *new Json;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

std::string text_in(const Json& object, const char* key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

Json parse_metadata(std::string_view text) {
  std::string strict;
  int depth = 0;
  for (bool is_quoted = false; !text.empty();) {
    std::size_t length = is_quoted && text[0] == '\\' ? 2 : 1;
    std::string_view quote;
    for (const std::string_view bare : {"NaN", "Infinity", "-Infinity"}) {
      if (!is_quoted && text.starts_with(bare))
        std::tie(length, quote) = std::pair(bare.size(), "\"");
    }
    is_quoted ^= text[0] == '"';
    if (!is_quoted && (text[0] == '[' || text[0] == '{') && ++depth > deepest_json)
      refuse("it nests deeper than {}", deepest_json);
    if (!is_quoted && (text[0] == ']' || text[0] == '}')) --depth;
    strict.append(quote).append(text.substr(0, length)).append(quote);
    text.remove_prefix(std::min(length, text.size()));
  }
  try {
    return Json::parse(strict);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse("it is not valid JSON: {}", message.substr(message.find(']') + 2, 120));
  }
}

std::string path_below(const std::string& group, const std::string& relative) {
  std::string path = group;
  for (const std::string_view name : words(relative, "/")) {
    if (name == ".." || name.find('\0') != std::string_view::npos)
      refuse("the path {} leads out of the store", excerpt(relative));
    if (name != ".") path = joined(path, name);
  }
  return path;
}

std::vector<Node> read_nodes(Store& store, std::span<const Expected> expected,
                             const Progress& progress) {
  constexpr std::size_t most_at_once = 16;
  std::deque<NodeFiles> started;
  std::vector<Node> nodes;
  for (std::size_t next = 0; nodes.size() < expected.size(); started.pop_front()) {
    while (next < expected.size() && started.size() < most_at_once)
      started.emplace_back(store, expected[next++], progress);
    nodes.push_back(started.front().node());
  }
  return nodes;
}

std::vector<Node> nodes_below(Store& store, const Node& group, const Progress& progress) {
  if (store.is_remote()) return consolidated_nodes(store, group, progress);
  std::vector<Node> nodes;
  for (std::deque<std::string> groups{group.path}; !groups.empty(); groups.pop_front()) {
    progress.check();
    std::vector<Expected> children;
    for (const std::string& name : store.folders_in(groups.front()))
      children.push_back({joined(groups.front(), name), group.format});
    for (Node& node : read_nodes(store, children, progress)) {
      // In N5 every folder is a group.
      if (node.format == StoreFormat::none && group.format != StoreFormat::n5) continue;
      node.format = group.format;
      if (!node.is_array) groups.push_back(node.path);
      nodes.push_back(std::move(node));
    }
    if (nodes.size() > most_nodes)
      refuse("it has more than {} arrays and groups; name one with --dataset", most_nodes);
  }
  return nodes;
}

}  // namespace voxscope::zarr
