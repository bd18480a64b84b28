// Which workspace a session is in.
#include "session/session.hpp"

namespace voxscope {

/// Null for an example, a lesson or a capture.
Workspace* Session::remembered_workspace() {
  const Scene& scene = engine.scene();
  const auto is_own = [](const Layer& layer) { return layer.source.is_users_own(); };
  if (lesson() != nullptr || capture() != nullptr || !has_volume() ||
      std::ranges::none_of(scene.layers, is_own))
    return nullptr;
  const Grid& grid = engine.shown().reference(scene).grid;
  const bool is_scan = grid.kind == Grid::Kind::anatomical || !grid.unit.empty();
  return is_scan || std::ranges::count(scene.layers, Twin::none, &Layer::twin) > 1
             ? &state.preferences.workspace_for_scans
             : &state.preferences.workspace_for_arrays;
}

/// The one that the user last chose for data of this kind.
Workspace Session::usual_workspace() {
  const Workspace* remembered = remembered_workspace();
  return state.pinned_workspace.value_or(remembered != nullptr ? *remembered : Workspace::cuda);
}

/// One slice becomes three and 3D in View, and the other way round in CUDA.
void Session::fit_arrangement() {
  Arrangement& arrangement = engine.scene().view.arrangement;
  if (engine.shown().layers.empty() ||
      (arrangement != Arrangement::single && arrangement != Arrangement::four))
    return;
  const bool has_depth = std::ranges::min(engine.shown().reference(engine.scene()).grid.dims) > 1;
  arrangement =
      state.workspace == Workspace::view && has_depth ? Arrangement::four : Arrangement::single;
}

void Session::run(command::SwitchWorkspace to) {
  state.workspace = to.workspace;
  state.pinned_workspace.reset();
  state.panels_hidden = false;
  if (Workspace* remembered = remembered_workspace()) *remembered = to.workspace;
  if (lesson() == nullptr) fit_arrangement();
}

void Session::choose_workspace(const Opening& opening) {
  const Workspace usual = usual_workspace();
  const bool is_new = opening.place == Opening::Place::instead_of_all;
  const bool changes = usual != state.workspace;
  if (!is_new && (opening.place != Opening::Place::on_top || lesson() != nullptr)) return;
  state.workspace = usual;
  // A saved scene has its own arrangement.
  if (!keeps_arrangement_ && opening.defaults.look &&
      (changes || (is_new && usual == Workspace::view)))
    fit_arrangement();
}

}  // namespace voxscope
