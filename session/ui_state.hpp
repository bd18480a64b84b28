#pragma once

#include "engine/measuring/measurement.hpp"
#include "scene/files/preferences.hpp"
#include "session/log.hpp"

namespace voxscope {

enum class Dialog : std::uint8_t {
  none,
  open,
  add_layer,
  open_second,
  label_table,
  mip_level,
  kernel_source,
  save_scene,
  export_picture,
  export_view_values,
  export_slice_values,
  save_code,
  export_table,
  figure,
  import_raw,
  choose,
  choose_layer,
  connect,
  quit,
  type_texture,
  how_to_capture,
  how_to_follow,
  log,
  keys
};

/// What a drag in a slice draws, if it does not move the crosshair.
enum class Tool : std::uint8_t { none, ruler, box, sphere };

/// What the window keeps that is no part of the scene.
struct UiState {
  /// Brings a control's tab forward.
  void reveal(std::string control) {
    revealed = std::move(control);
    reveal_frames = 3;
    panels_hidden = false;
    // It would cover the tabs on the right.
    if (workspace == Workspace::cuda) shows_measures = false;
  }

  void toggle_tool(Tool wanted) { tool = tool == wanted ? Tool::none : wanted; }

  [[nodiscard]] MeasureChoice measure_choice() const { return {measure, chosen_markup, followed}; }

  Preferences preferences;
  MessageLog log;
  Dialog wanted_dialog = Dialog::none;
  bool shows_controls = false;  ///< In the place of a long list of events.
  std::string revealed;
  /// Frames for which the tab and the place of `revealed` are still to be brought into view.
  int reveal_frames = 0;
  bool playing = false;
  bool is_editing = false;  ///< A button or a control is held.

  Workspace workspace = Workspace::cuda;
  std::optional<Workspace> pinned_workspace;  ///< By --workspace, until the user switches.
  bool is_inviting = false;                   ///< On the first screen.
  bool wants_lessons_menu = false;

  Tool tool = Tool::none;
  dvec3 drag_start{};       ///< Of that tool,
  bool is_drawing = false;  ///< and whether this drag has made its markup.
  std::size_t chosen_markup = 0;
  std::string label_search;
  bool shows_measures = false;
  Measure measure = Measure::region;
  Followed followed = Followed::voxel;
  std::string typed_position;
  bool types_world_position = false;
  bool wants_position_field = false;

  struct Writing {
    std::string path;
    double fraction;
    bool is_cancelled = false;
  };
  std::optional<Writing> writing_figure;

  bool panels_hidden = false;
  bool quitting = false;
  std::vector<Markup> saved_markups;  ///< As they were last opened, saved or exported.
  bool may_lose_measures = false;     ///< On quitting.
};

}  // namespace voxscope
