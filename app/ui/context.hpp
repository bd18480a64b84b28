#pragma once

#include "app/engine/workspace.hpp"
#include "app/scene/lesson_facts.hpp"
#include "sampling/explain.hpp"

namespace voxscope {

enum class Dialog : std::uint8_t {
  none,
  open,
  open_second,
  save_scene,
  export_picture,
  export_view_values,
  export_slice_values,
  save_code,
  import_raw,
  choose,
  keys
};

/// What the views found out in this frame, for the panels.
struct ViewReadings {
  std::optional<Float3> pointer;  ///< The position under the pointer.
  std::optional<std::array<int, 2>> pointer_pixel;
  std::optional<SliceJob> job;  ///< Of the view that has the keys.
  std::optional<double> slice_milliseconds;
  std::optional<double> render_milliseconds;
  std::optional<Difference> difference;  ///< Between A and B in that view, in real units.
  std::string route;                     ///< How a GPU's image reached OpenGL.
};

struct ProbeReading {
  Sampling sampling;
  Explanation explanation;
  VoxelView view;
  std::optional<std::uint32_t> hardware;  ///< The GPU's own result.
};

struct Message {
  std::string text;
  bool is_error = false;
  bool is_notice = false;  ///< About how the volume was read. It stays until it is dismissed.
  std::string other_axes;  ///< Roles that it offers.
};

struct OpenLesson {
  const Lesson* lesson;
  LessonText text;
  std::string state = "broken";
};

/// What the panels and views share, besides the scene.
struct Context {
  explicit Context(Workspace& shared) : workspace(shared), scene(shared.scene) {}

  /// A volume with default settings, or a scene file.
  void open(const Source& source);
  void open_second(const Source& source);
  void start_lesson(const Lesson& chosen);
  void show_lesson_state(const std::string& state);
  void tell(const std::string& text, bool is_error = false);
  /// Shows an InputError from `action` as a message.
  void attempt(const std::function<void()>& action);

  /// The sampler for B, and where B comes from.
  [[nodiscard]] const Sampler& second_sampler() const {
    return workspace.second() != nullptr ? scene.sampler : scene.comparison.sampler;
  }
  [[nodiscard]] Resident& second_resident() const {
    return workspace.second() != nullptr ? *workspace.second() : workspace.first();
  }
  /// What is in front in a mode of comparing: B when flipped, else A.
  [[nodiscard]] const Sampler& front_sampler(CompareMode mode) const {
    return mode == CompareMode::flip ? second_sampler() : scene.sampler;
  }
  [[nodiscard]] Resident& front_resident(CompareMode mode) const {
    return mode == CompareMode::flip ? second_resident() : workspace.first();
  }
  /// Under the pointer if that is over a slice, else at the crosshair.
  [[nodiscard]] dvec3 pointed_position() const {
    return readings.pointer ? to_vec(*readings.pointer) : workspace.space().crosshair();
  }
  [[nodiscard]] DeviceLimits limits() const { return workspace.backends().best().limits(); }

  Workspace& workspace;
  Scene& scene;
  Preferences preferences;
  std::optional<OpenLesson> lesson;
  /// Frames for which the tab and the place of `revealed` are still to be brought into view.
  int reveal_frames = 0;
  std::string revealed;
  std::vector<Message> messages;
  Dialog wanted_dialog = Dialog::none;
  ViewReadings readings;
  std::optional<ProbeReading> probe;
  bool playing = false;
  bool measuring = false;
  bool panels_hidden = false;
  bool quitting = false;

  void reveal(std::string control) {
    revealed = std::move(control);
    reveal_frames = 3;
    panels_hidden = false;
  }
};

}  // namespace voxscope
