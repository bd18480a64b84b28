#include "session/ui_state.hpp"

#include <algorithm>

namespace voxscope {

void UiState::tell(const std::string& text, bool is_error) {
  constexpr std::size_t most_shown = 3;
  std::erase_if(messages, [&](const Message& message) { return message.text == text; });
  messages.push_back({.text = text, .is_error = is_error});
  if (messages.size() > most_shown) messages.erase(messages.begin());
}

void UiState::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    tell(error.what(), true);
  }
}

void UiState::reveal(std::string control) {
  revealed = std::move(control);
  reveal_frames = 3;
  panels_hidden = false;
  // It would cover the tabs on the right.
  if (workspace == Workspace::cuda) shows_measures = false;
}

}  // namespace voxscope
