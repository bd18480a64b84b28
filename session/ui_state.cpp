#include "session/ui_state.hpp"

namespace voxscope {

void UiState::reveal(std::string control) {
  revealed = std::move(control);
  reveal_frames = 3;
  panels_hidden = false;
  // It would cover the tabs on the right.
  if (workspace == Workspace::cuda) shows_measures = false;
}

}  // namespace voxscope
