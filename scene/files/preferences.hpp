// What the window remembers between runs. Several windows share the one file.
#pragma once

#include "scene/scene.hpp"

namespace voxscope {

enum class Workspace : std::uint8_t { cuda, view };
constexpr auto enum_names(Workspace /*tag*/) { return name_list("cuda", "view"); }

struct Preferences {
  int version = 1;
  std::vector<Source> recent;
  Orientation orientation = Orientation::radiological;
  double scale = 0;  ///< 0: the desktop's.
  bool lessons_offered = false;
  Workspace workspace_for_scans = Workspace::view;  ///< And for several layers.
  Workspace workspace_for_arrays = Workspace::cuda;

  /// Puts it first among the recent ones.
  void remember(const Source& source);
  bool operator==(const Preferences&) const = default;
};

/// In the XDG config folder; empty if there is no home.
Path preferences_path();

struct StoredPreferences {
  Preferences values;
  std::optional<Diagnostic> notice;  ///< If the file was damaged, and has been replaced.
};

/// Carries what has changed from `before` to `after` into the file, which keeps what other windows
/// have put there, and returns all of it. Throws InputError for a file that cannot be read or
/// written, or is of a later version.
StoredPreferences update_preferences(const Preferences& before, const Preferences& after);

}  // namespace voxscope
