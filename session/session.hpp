#pragma once

#include "engine/engine.hpp"
#include "session/cases/cases.hpp"
#include "session/commands.hpp"
#include "session/history.hpp"
#include "session/ui_state.hpp"

namespace voxscope {

/// The engine and the UI's state, and the carrying out of commands on both. For the window's
/// thread.
class Session {
 public:
  explicit Session(const EngineOptions& options) : engine(options) {}

  /// The first becomes the scene, unless it is to go on top.
  void open(std::vector<Opening> openings);
  /// Whether it shows the user's own data, which more files are added to.
  [[nodiscard]] bool has_own_volume() const;
  [[nodiscard]] bool has_unsaved_measures() const;
  /// Files from the desktop are added to the user's own, and replace anything else.
  void drop(const std::vector<Path>& paths);
  /// Carries out the commands, and updates the engine. Returns the errors of loads that failed.
  std::vector<std::exception_ptr> update();
  [[nodiscard]] bool is_busy() const {
    return engine.is_busy() || !commands.empty() || finding_pitch_.is_pending() ||
           opening_capture_.is_pending() || measurer_.is_busy() || cases_.is_busy() ||
           going_to_.is_pending();
  }

  Engine engine;
  UiState state;
  std::vector<Command> commands;
  bool awaits_array = false;       ///< From a program, so that no built-in volume is to open.
  bool keeps_arrangement = false;  ///< It was asked for, with the files that are being opened.

 private:
  void run(const command::Open& open);
  void run(const command::OpenTyped& typed);
  void run(const command::AddLayers& add);
  void run(const command::CompareWith& compare);
  void run(const command::ReplaceVolume& replace);
  void run(const command::Answer& answer) { engine.loader().answer(answer.source); }
  void run(command::Reload reload);
  void run(command::CancelLoading cancel);
  void run(const command::EditLayers& edit) { edit.edit(engine.scene()); }
  void run(command::RemoveLayer remove) { engine.remove(remove.layer); }
  void run(command::SetReference set) { engine.set_reference(set.layer); }
  void run(command::ShowChannels show);
  void run(const command::FindPitch& find);
  void run(command::FindFastestBlock /*find*/) { engine.find_fastest_block(); }
  void run(command::StartLesson start);
  void run(const command::ShowLessonState& show);
  void run(command::CloseLesson close);
  void run(command::Undo undo);
  void run(command::Redo redo);
  void run(command::StepCase step);
  void run(command::GoTo go);
  void note_opened(const Opening& opening);
  void choose_workspace(const Opening& opening);
  void go_to(const Destination& destination);
  void follow_jobs();
  void note_history();
  void open_capture(const std::string& path);
  /// Returns the error of a capture that did not open, if any.
  std::exception_ptr follow_capture();

  struct BeforeLesson {
    Loader::Bookmark bookmark;
    History history;
  };

  std::optional<BeforeLesson> before_lesson_;
  History history_;
  Cases cases_;
  std::vector<std::string> case_notes_;  ///< The messages about the last step.
  Measurer measurer_;
  Job<Destination> going_to_;
  Job<CaptureBrowser> opening_capture_;
  Job<std::pair<int, RawLayout>> finding_pitch_;  ///< And for which layer.
};

}  // namespace voxscope
