#include "session/workspaces.hpp"

#include <algorithm>

namespace voxscope {
namespace {

/// Null for an example, a lesson or a capture.
Workspace* remembered_workspace(UiState& state, const Scene& scene, const Shown& shown) {
  if (state.lesson || state.capture || shown.layers.empty()) return nullptr;
  const auto is_own = [](const Layer& layer) { return layer.source.is_users_own(); };
  if (std::ranges::none_of(scene.layers, is_own)) return nullptr;
  const Grid& grid = shown.reference(scene).grid;
  const bool is_scan = grid.kind == Grid::Kind::anatomical || !grid.unit.empty();
  return is_scan || std::ranges::count(scene.layers, Twin::none, &Layer::twin) > 1
             ? &state.preferences.workspace_for_scans
             : &state.preferences.workspace_for_arrays;
}

}  // namespace

Workspace usual_workspace(UiState& state, const Scene& scene, const Shown& shown) {
  const Workspace* remembered = remembered_workspace(state, scene, shown);
  return state.pinned_workspace.value_or(remembered != nullptr ? *remembered : Workspace::cuda);
}

void fit_arrangement(Workspace workspace, Scene& scene, const Shown& shown) {
  Arrangement& arrangement = scene.view.arrangement;
  if (shown.layers.empty() ||
      (arrangement != Arrangement::single && arrangement != Arrangement::four))
    return;
  const bool has_depth = std::ranges::min(shown.reference(scene).grid.dims) > 1;
  arrangement = workspace == Workspace::view && has_depth ? Arrangement::four : Arrangement::single;
}

void switch_workspace(Workspace workspace, UiState& state, Scene& scene, const Shown& shown) {
  state.workspace = workspace;
  state.pinned_workspace.reset();
  state.panels_hidden = false;
  if (Workspace* remembered = remembered_workspace(state, scene, shown)) *remembered = workspace;
  if (!state.lesson) fit_arrangement(workspace, scene, shown);
}

}  // namespace voxscope
