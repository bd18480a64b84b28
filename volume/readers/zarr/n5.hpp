// What the programs that write N5 say about an array's place and its pyramid.
#pragma once

#include "volume/readers/zarr/nodes.hpp"

namespace voxscope::zarr {

/// An N5 array, or a group with arrays named s0, s1 and so on, gets the attributes of OME-Zarr that
/// say the same. Any other node is returned as it is.
Node as_ome_image(Store& store, Node node, const Progress& progress);

}  // namespace voxscope::zarr
