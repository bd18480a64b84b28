// Changes to a scene's list of layers.
#pragma once

#include "scene/scene.hpp"

namespace voxscope {

/// These keep `chosen` and `reference` on their layers. The first chooses the new one, and throws
/// InputError if there are too many.
void insert_layer(Scene& scene, std::size_t index, const Layer& layer);
void move_layer(Scene& scene, std::size_t from, std::size_t to);
/// Not the reference layer.
void remove_layer(Scene& scene, std::size_t index);

/// A blend that compares also makes the layer solid, and gives it the colours of the one below.
void set_blend(Scene& scene, std::size_t index, Blend blend);

/// The nearest visible layer below.
std::optional<std::size_t> layer_below(const Scene& scene, std::size_t index);

/// Of the layer with this id.
std::optional<std::size_t> index_of(const Scene& scene, int id);

}  // namespace voxscope
