// The volumes and jobs that `voxscope bench` and the benchmarks share.
#pragma once

#include "engine/pictures/picture.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// A cube of uint16 or float32 noise.
Volume noise_volume(std::int64_t side, DType dtype);
/// A cube of uint8 with a tree of thin vessels in it, like an angiogram.
Volume vessel_volume(std::int64_t side);
/// A cube of uint8 that is faintly visible everywhere, so that nothing can be skipped.
Volume fog_volume(std::int64_t side);

/// A cube of uint8 that is full of folded sheets, which differ with the number.
Volume dense_volume(std::int64_t side, int number);

/// A uint16 scan of this side, a float32 map with both signs on a grid a third as fine, and uint8
/// labels on one half as fine again. Their spacings make them fill the same box.
std::vector<Volume> three_layers(std::int64_t side);
/// Those three along the oblique moving_slice() at 1920×1080, blended.
PictureJob moving_layers(std::span<const Volume> volumes, std::span<const Textures> textures,
                         int frame);

/// A linear slice at 0.22 voxel a pixel for a side of 512 in 1920×1080, and in proportion. It moves
/// through the centre as `frame` grows.
SliceJob moving_slice(const VoxelView& view, bool oblique, int width, int height, int frame);

/// The 3D view at 1920×1080, turning as `frame` grows, without its skip grid.
RayJob orbiting_rays(const Volume& volume, const Statistics& statistics, bool shaded, int frame);

}  // namespace voxscope
