// The metadata of a store's arrays and groups, in either version of Zarr, or in N5.
#pragma once

#include <nlohmann/json.hpp>

#include "volume/readers/zarr/zarr_array.hpp"

namespace voxscope::zarr {

using Json = nlohmann::json;

enum class StoreFormat : std::uint8_t { none, zarr_2, zarr_3, n5 };

struct Node {
  std::string path;
  StoreFormat format = StoreFormat::none;  ///< None if there is nothing at that path.
  bool is_array = false;
  Json metadata;
  Json attributes;
};

/// Null if `object` is none, or lacks the key.
const Json& member(const Json& object, const char* key);
/// Empty if it is not text.
std::string text_in(const Json& object, const char* key);

/// Throws InputError for text that is not JSON, but takes the NaN that Python writes.
Json parse_metadata(std::string_view text);

/// A path that metadata or a user gives. Throws InputError if it leads out of the store.
std::string path_below(const std::string& group, const std::string& relative);

/// What a node is expected to be, which saves requests.
struct Expected {
  std::string path;
  StoreFormat format = StoreFormat::none;  ///< None: any.
  std::optional<bool> is_array;
  bool is_optional = false;       ///< Then it counts as absent if a server denies it.
  bool needs_attributes = false;  ///< Even if it is an array.
};

/// From a server, they are fetched side by side.
std::vector<Node> read_nodes(Store& store, std::span<const Expected> expected,
                             const Progress& progress);

/// All below a group, as far as the store or its consolidated metadata lists them.
std::vector<Node> nodes_below(Store& store, const Node& group, const Progress& progress);

/// Throws InputError for metadata that is wrong, or that names what is not supported.
ZarrArray describe(const Node& node);
/// Slowest first. Null if it is no array.
Json shape_of(const Node& node);

}  // namespace voxscope::zarr
