// An array by itself, with what xarray keeps in its attributes and in the arrays beside it.
#pragma once

#include "volume/readers/zarr/nodes.hpp"
#include "volume/volume.hpp"

namespace voxscope::zarr {

Volume read_array(const std::shared_ptr<Store>& store, const Node& node, const Progress& progress);

}  // namespace voxscope::zarr
