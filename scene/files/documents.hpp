// The JSON documents: scenes, preferences and lessons. All of these throw InputError.
#pragma once

#include <map>

#include "scene/files/preferences.hpp"

namespace voxscope {

inline constexpr int scene_version = 3;

bool is_scene_path(const Path& path);
std::string scene_to_json(Scene scene);
Scene scene_from_json(std::string_view text);

/// The text is a list of changes, each with some of the keys of a layer in a scene.
Layer with_settings(Layer layer, std::string_view text);

/// Its layers must be files, examples or written out. Volumes in or below the scene's folder are
/// named relative to it, so the folder can move.
void save_scene(Scene scene, const Path& path, std::span<const Path> inputs);
Scene load_scene(const Path& path);
/// The scene in the file, or nothing if the source is a volume.
std::optional<Scene> scene_saved_in(const Source& source);

/// The document is sound, but of a later release.
class LaterVersion : public InputError {
 public:
  using InputError::InputError;
};

std::string preferences_to_json(Preferences preferences);
Preferences preferences_from_json(std::string_view text);

/// In its texts, ${fact} is from the scene on screen, and ${state.fact} from one of its states.
struct Lesson {
  struct State {
    Scene scene;
    std::string title;  ///< Only where the first state is no mistake.
    std::string outcome;
    std::string code;
  };

  std::string name;
  std::string topic;
  std::string title;
  std::string symptom;
  std::string control;                  ///< The one to highlight.
  std::map<std::string, State> states;  ///< "broken", "fixed", and any that the texts refer to.
};

/// In teaching order.
const std::vector<Lesson>& lessons();
const Lesson& lesson_named(std::string_view name);

}  // namespace voxscope
