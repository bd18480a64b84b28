// The text of a figure that depends on what it shows.
#pragma once

#include "app/views/legends.hpp"
#include "engine/pictures/view_pictures.hpp"

namespace voxscope {

/// "z = 12.5 mm" if the slice lies across an axis of the world, and else its number.
std::string position_text(const PlacedSlice& slice, const Grid& grid);

/// Of the labels that are shown, and are in one of the slices if any are given.
std::vector<Swatch> label_key(const Scene& scene, const Shown& shown,
                              std::span<const Drawn* const> slices);

}  // namespace voxscope
