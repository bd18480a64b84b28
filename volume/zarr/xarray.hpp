// An array by itself, with what xarray keeps in its attributes and in the arrays beside it.
#pragma once

#include "volume/volume.hpp"
#include "volume/zarr/nodes.hpp"

namespace voxscope::zarr {

Volume read_array(const std::shared_ptr<Store>& store, const Node& node, const Progress& progress);

}  // namespace voxscope::zarr
