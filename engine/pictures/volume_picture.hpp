// The picture that the 3D view of a scene shows.
#pragma once

#include <map>

#include "engine/pictures/picture.hpp"
#include "engine/shown.hpp"

namespace voxscope {

/// `regions` stand in for the values of the layers with those indices.
PictureJob volume_picture(const Scene& scene, const Shown& shown, const dvec2& size,
                          const std::map<std::size_t, LayerValues>& regions = {});

/// How much a layer hides in 3D. Unless the user has set it, a layer is see-through if another lies
/// inside it.
double opacity_in_3d(const Scene& scene, const Shown& shown, std::size_t index);

}  // namespace voxscope
