// One table of what the user can do by a key or from a menu. The keys, the menus and the help all
// follow from it.
#pragma once

#include <imgui.h>

#include "app/ui/panel_context.hpp"

namespace voxscope {

/// A key with its modifiers; or a character, which is on different keys of different keyboards.
struct Shortcut {
  ImGuiKeyChord chord = 0;
  char character = 0;
  bool repeats = false;  ///< While it is held, and with Shift or without.

  [[nodiscard]] bool is_pressed() const;
  /// "Ctrl+O"; empty if there is none.
  [[nodiscard]] std::string text() const;
};

struct Action {
  enum class Group : std::uint8_t { moving, switches, views_and_files };

  std::string_view name;
  Group group;
  Shortcut shortcut;
  std::string_view title;  ///< Neighbours with the same one share a line of the help.
  std::function<void(const PanelContext&)> run;
  std::function<bool(const PanelContext&)> is_on;  ///< For a tick in a menu.
  bool needs_volume = true;
  std::function<bool(const PanelContext&)> is_possible;  ///< Otherwise a menu greys it out.
};

std::span<const Action> actions();
const Action& action_named(std::string_view name);

/// Runs the actions whose keys were pressed.
void handle_keys(const PanelContext& context);

}  // namespace voxscope
