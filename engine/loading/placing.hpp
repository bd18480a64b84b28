// Where the layers that a load brings go in the scene.
#pragma once

#include "engine/loading/opening.hpp"

namespace voxscope {

/// For an opening that replaces all layers. Those that could not be read are left out.
Scene scene_of(const Opening& opening, const std::vector<LoadedLayer>& layers);

/// Puts the layers where the opening says, or throws InputError and changes nothing.
void insert_layers(Scene& target, const Opening& opening, const std::vector<LoadedLayer>& layers);

}  // namespace voxscope
