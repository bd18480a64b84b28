// Which labels show, and in what colours.
#pragma once

#include "scene/layer.hpp"

namespace voxscope {

/// The user's, or else its table's, or else one from the palette.
std::uint32_t colour_of_label(Label label, const Segments& segments, const LabelSettings& settings,
                              std::uint32_t palette);

/// For kernels. Null if all labels have the palette's colours.
std::shared_ptr<const LabelColours> colours_of(const Segments& segments,
                                               const LabelSettings& settings,
                                               std::uint32_t palette);

bool is_shown(Label label, const LabelSettings& settings);
/// While one is shown alone, this first makes it the only one of `all` that is not hidden.
void set_shown(Label label, bool shows, std::span<const Label> all, LabelSettings& settings);
void set_colour(Label label, const Colour& colour, LabelSettings& settings);

}  // namespace voxscope
