// OME-Zarr: a group whose attributes make a pyramid of some arrays, and say what they show.
#pragma once

#include "volume/readers/zarr/nodes.hpp"
#include "volume/volume.hpp"

namespace voxscope::zarr {

/// Version 0.5 keeps them under "ome".
const Json& ome_attributes(const Node& node);
bool is_ome_image(const Node& node);

/// Which level of an image the array at this path is, if any.
std::optional<int> level_in(const Node& image, const std::string& path);

/// The paths of the images that a plate, a well or a converted file has.
std::vector<std::string> ome_members(const Node& group);

/// With this level as its finest. Its label images are in `label_datasets`.
Volume read_ome_image(const std::shared_ptr<Store>& store, const Node& image, int level,
                      const Progress& progress);

/// Without storage. `roles` may be empty.
Volume volume_for(const ZarrArray& array, std::string_view roles);

}  // namespace voxscope::zarr
