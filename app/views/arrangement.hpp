#pragma once

#include "app/views/slice_view.hpp"

namespace voxscope {

struct Cells {
  std::vector<SliceCell> slices;
  std::optional<Area> volume;
};

/// Divides the area among the views that the scene asks for.
Cells arrange(const Scene& scene, const Space& space, const Area& area, float gap);

/// Its sampler in the gallery, and else the index of its slice.
std::string tile_title(const SliceCell& cell, double index);

}  // namespace voxscope
