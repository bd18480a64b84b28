// The views show a volume with uneven steps by repeating its slices: see repeat_to_scale(). What is
// measured, told to the user or saved is of the file's own voxels.
#pragma once

#include "scene/scene.hpp"
#include "scene/world.hpp"
#include "volume/volume.hpp"

namespace voxscope {

struct UnevenSlices {
  Volume volume;  ///< As its file has it.
  Grid in_file;
  Grid shown;

  [[nodiscard]] dvec3 file_position(const dvec3& position) const {
    return in_file.position(shown.world(position));
  }
  [[nodiscard]] dvec3 shown_position(const dvec3& position) const {
    return shown.position(in_file.world(position));
  }
};

/// The crosshair and the measures, from one grid of the reference layer to the other.
Scene with_positions_moved(Scene scene, const Grid& from, const Grid& to);

/// A mask that is drawn on an uneven scan is saved with even steps, since its format has no others.
/// If the volume has the scan's number of slices, from the same end, it gets the scan's steps.
void take_steps_of(const Scan& scan, Volume& volume);

}  // namespace voxscope
