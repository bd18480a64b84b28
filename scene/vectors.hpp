// Showing the components of a volume as one vector.
#pragma once

#include "scene/layer.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// Whether it has two or three components, or a short axis that could be those. `stored` is as
/// read_stored() gives it.
bool may_be_vectors(const Volume& stored);

/// Gives the layer this style, over its magnitude. Throws InputError unless may_be_vectors().
void show_vectors(Layer& layer, const Volume& stored, VectorStyle style);

/// Chooses what is made of the components, and drops the settings that were about other values.
void show_derived(Layer& layer, Derived derived, std::int64_t component);

}  // namespace voxscope
