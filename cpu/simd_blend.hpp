#pragma once

#include <span>

#include "sampling/slices/blend_job.hpp"

namespace voxscope {

/// The blend kernel for one row of the picture, on the widest vectors that this processor has.
void blend_row(const BlendSettings& settings, std::span<const BoundLayer> layers, int row,
               std::uint32_t* picture);

}  // namespace voxscope
