#include "volume/readers/zarr/xarray.hpp"

#include <itksys/Base64.h>

#include "base/text.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/readers/cf_conventions.hpp"
#include "volume/readers/zarr/ome.hpp"

namespace voxscope::zarr {
namespace {

Attribute attribute_of(const Json& json) {
  Attribute attribute;
  if (json.is_string()) attribute.text = json.get<std::string>();
  if (json.is_boolean()) attribute.text = json.dump();
  for (const Json& it : json.is_array() ? json : Json::array({json})) {
    attribute.is_float |= it.is_number_float();
    if (it.is_number()) attribute.numbers.push_back(it.get<long double>());
  }
  return attribute;
}

Attributes attributes_of(const Node& node) {
  return [node](const char* name) {
    const bool is_fill = std::string_view(name) == "_FillValue";
    // In version 2 that is the array's own fill value.
    const bool is_own = is_fill && node.format == StoreFormat::zarr_2 &&
                        node.attributes.contains("_ARRAY_DIMENSIONS") &&
                        !node.attributes.contains(name);
    Attribute attribute =
        attribute_of(is_own ? member(node.metadata, "fill_value") : member(node.attributes, name));
    if (!is_fill) return attribute;
    // In version 3, a float is the bytes of a float64 in base64.
    if (const auto number = parse_number<double>(attribute.text)) {
      attribute.numbers = {*number};
    } else if (std::array<std::byte, 9> bytes{};
               attribute.text.size() == 12 &&
               itksysBase64_Decode(reinterpret_cast<const unsigned char*>(attribute.text.data()), 0,
                                   reinterpret_cast<unsigned char*>(bytes.data()),
                                   12) == sizeof(double)) {
      attribute.numbers = {load<double>(bytes.data())};
    }
    return attribute;
  };
}

std::vector<double> read_coordinates(const std::shared_ptr<Store>& store, const Node& node,
                                     const Progress& progress) {
  constexpr std::int64_t most_chunks = 4096;
  const ZarrArray array = describe(node);
  Volume volume = volume_for(array, "x");
  const std::shared_ptr<ChunkedArray> chunks = open_array(store, array);
  if (array.grid.count() > most_chunks) refuse("they are over the limit of {} chunks", most_chunks);
  chunks->path = node.path;
  wish_for_whole(chunks, Urgency::view).wait(progress);
  volume.storage = chunks->whole();
  std::vector<double> values(static_cast<std::size_t>(array.grid.lengths[0]));
  volume.view().read_real({}, values);
  return values;
}

}  // namespace

Volume read_array(const std::shared_ptr<Store>& store, const Node& node, const Progress& progress) {
  const ZarrArray array = describe(node);
  const std::size_t rank = array.grid.lengths.size();
  std::vector<cf::Dimension> dimensions(rank);
  std::vector<Expected> beside;
  for (std::size_t i = 0; array.axis_names.size() == rank && i < rank; ++i) {
    const std::string& name = dimensions[i].name = array.axis_names[i];
    const bool may_be_there =
        !node.path.empty() && name != ".." && name.find('/') == std::string::npos;
    beside.push_back(
        {may_be_there ? joined(Path(node.path).parent_path().native(), name) : node.path,
         node.format, true, true, true});
  }
  Diagnostics notices;
  const std::vector<Node> variables =
      node.path.empty() ? std::vector<Node>() : read_nodes(*store, beside, progress);
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (shape_of(variables[i]) != Json::array({array.grid.lengths[i]})) continue;
    dimensions[i].attributes = attributes_of(variables[i]);
    dimensions[i].read = [&, i] {
      try {
        return read_coordinates(store, variables[i], progress);
      } catch (const InputError& error) {
        notices.warn(Code::geometry, "Its coordinates {} are ignored: {}.",
                     excerpt(dimensions[i].name), error.what());
        return std::vector<double>();
      }
    };
  }
  Volume volume = volume_for(array, cf::roles_of(dimensions));
  volume.storage = storage_of(open_array(store, array));
  cf::place(volume, dimensions);
  cf::read_coding(volume, attributes_of(node));
  volume.notices.add(notices);
  return volume;
}

}  // namespace voxscope::zarr
