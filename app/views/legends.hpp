// What the colours mean. Legends have a strip of their own below the views, so they hide nothing.
#pragma once

#include "app/ui/pen.hpp"
#include "app/views/area.hpp"
#include "engine/pictures/picture.hpp"
#include "engine/shown.hpp"

namespace voxscope {

inline constexpr float legend_height = 22;

struct Swatch {
  std::uint32_t colour;
  std::string name;
};

/// A colour bar, or else swatches.
struct Legend {
  std::string name;
  ColourTable colours;
  Range range;
  std::vector<Swatch> swatches;
};

/// Of the difference that `drawn` shows, or else of each visible layer that has values, and of two
/// segmentations that are compared. `drawn` may be null.
std::vector<Legend> legends_of(const Scene& scene, const Shown& shown, const Drawn* drawn);
void draw_legends(ui::Pen& pen, const Area& strip, std::span<const Legend> legends);

/// How many rows of legend_height the swatches need in this width.
int rows_for(const ui::Pen& pen, std::span<const Swatch> swatches, float width);
/// In rows from the top left. Those that do not fit are counted in the last place.
void draw_swatches(ui::Pen& pen, const Area& area, std::span<const Swatch> swatches);

}  // namespace voxscope
