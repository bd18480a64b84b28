// A user's kernel on a plain volume.
#pragma once

#include "replay/saved_launch.hpp"

namespace voxscope::replay {

inline constexpr capture::Id volume_texture = 1;
inline constexpr capture::Id volume_output = 2;

/// A kernel that copies a texture of this type.
std::string kernel_template(TexelType type);

/// It has no code yet. Its output is a float for each voxel.
SavedLaunch launch_on(const VoxelView& view);

/// For that launch's kernel.
std::string arguments_for(const Int3& dims, bool is_normalized);

}  // namespace voxscope::replay
