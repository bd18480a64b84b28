// Which workspace the window is in.
#pragma once

#include "engine/shown.hpp"
#include "session/ui_state.hpp"

namespace voxscope {

/// The one that the user last chose for data of this kind.
Workspace usual_workspace(UiState& state, const Scene& scene, const Shown& shown);

/// One slice becomes three and 3D in View, and the other way round in CUDA.
void fit_arrangement(Workspace workspace, Scene& scene, const Shown& shown);

/// The user's own choice, which is remembered.
void switch_workspace(Workspace workspace, UiState& state, Scene& scene, const Shown& shown);

}  // namespace voxscope
