#pragma once

#include "engine/shown.hpp"

namespace voxscope {

/// Writes what each of a program's arrays shows into a new .npy file beside the scene's, and makes
/// the scene name those. Returns their paths. For any thread. Throws InputError.
std::vector<Path> save_arrays_beside(const Path& path, Scene& scene, const Shown& shown);

}  // namespace voxscope
