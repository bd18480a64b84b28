// Changes to a scene's list of layers, and comparing two of them.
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

/// Copies what twins share, from the one that is chosen, and else from the lower one.
void keep_twins_alike(Scene& scene);

/// A twin of this layer, which shows their difference.
Layer other_volume_of(const Layer& layer, Source source);
/// A hidden twin with exact interpolation.
Layer other_sampler_of(const Layer& layer);

/// The Compare tab and its keys act on two layers, A and B: the chosen one and its neighbour.
enum class CompareMode : std::uint8_t { off, flip, split, difference };
constexpr auto enum_names(CompareMode /*tag*/) {
  return name_list("off", "flip", "split", "difference");
}

/// B's index; A is just below it. Empty if there is only one layer.
std::optional<std::size_t> compared_layer(const Scene& scene);
CompareMode compare_mode(const Scene& scene);
/// With only one layer, B is made by other_sampler_of(). Flipping to B chooses it.
void set_compare_mode(Scene& scene, CompareMode mode);

/// Of the layer with this id.
std::optional<std::size_t> index_of(const Scene& scene, int id);

}  // namespace voxscope
