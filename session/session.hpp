#pragma once

#include "session/commands.hpp"
#include "session/mode.hpp"
#include "session/ui_state.hpp"
#include "session/volume_options.hpp"

namespace voxscope {

struct StartOptions : VolumeOptions {
  std::string lesson;
  bool is_live = false;
  Path kernel;  ///< A file to run on the volume, or in the place of a capture's kernel.
  bool may_run_code = false;  ///< That of the capture among the sources.
  std::optional<Workspace> workspace;
};

/// All that a user works on, with no window: the engine, the mode, and the carrying out of
/// commands. For one thread.
class Session {
 public:
  explicit Session(const EngineOptions& options) : engine(options), scheduler_(options.wake) {}

  /// Opens what a command line names. Throws InputError.
  void start(const StartOptions& options);
  /// The first becomes the scene, unless it is to go on top.
  void open(std::vector<Opening> openings);
  /// Files from the desktop are added to the user's own, and replace anything else.
  void drop(const std::vector<Path>& paths);
  /// Carries out the commands, and updates the engine. Returns why files were not opened, which is
  /// in the log too.
  Diagnostics update();
  [[nodiscard]] bool is_busy() const {
    return engine.is_busy() || scheduler_.has_pending() || !commands.empty() ||
           mode_.cases.is_busy();
  }

  [[nodiscard]] const Mode& mode() const { return mode_; }
  /// These are null in any other mode.
  [[nodiscard]] const LessonMode* lesson() const { return std::get_if<LessonMode>(&mode_.kind); }
  [[nodiscard]] LiveMode* live() { return std::get_if<LiveMode>(&mode_.kind); }
  [[nodiscard]] CaptureBrowser* capture();
  /// Null unless there is a launch whose code may be run.
  [[nodiscard]] LiveReplay* replay() { return mode_.replay ? &*mode_.replay : nullptr; }
  /// The one that shows its result.
  [[nodiscard]] std::optional<std::size_t> replayed_layer() const;
  /// Whether there is anything for the views to show,
  [[nodiscard]] bool has_volume() const;
  /// and whether that is the user's own data, which more files are added to.
  [[nodiscard]] bool has_own_volume() const;
  [[nodiscard]] bool has_unsaved_measures() const;
  [[nodiscard]] const Measurer::Outcome& measured() const { return mode_.measurer.outcome(); }

  Engine engine;
  UiState state;
  std::vector<Command> commands;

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
  void run(command::SwitchWorkspace to);

  template <class Work>
  auto start_errand(Work work);
  /// The index of the errand's layer, if its result has come and still holds.
  template <class Result>
  std::optional<std::size_t> layer_for(Errand<Result>& errand) const;
  void cancel_pending();
  void go_to(const Destination& destination, std::size_t layer);
  void rewind_to_first_bad_update();
  void follow_pending();
  void open_capture(const std::string& path, const std::string& other_path);
  void follow_capture();
  [[nodiscard]] std::optional<Int3> voxel_to_explain() const;
  void choose_replay(CaptureMode& mode);
  void fit_replay_contrast(std::size_t index);
  void follow_captured_launch(CaptureMode& mode);
  void follow_own_kernel(FilesMode& mode);
  void follow_replay();
  void update_engine();
  void note_opened(const Opening& opening);
  void note_history();
  void follow_notices();
  [[nodiscard]] Workspace* remembered_workspace();
  [[nodiscard]] Workspace usual_workspace();
  void choose_workspace(const Opening& opening);
  void fit_arrangement();

  Scheduler scheduler_;
  Mode mode_;
  Diagnostics unopened_;
  std::optional<StartOptions> start_;  ///< Until what it names has opened.
  bool keeps_arrangement_ = false;     ///< It was asked for, with the files that are being opened.
  bool has_lost_gpu_ = false;
  std::set<std::uint64_t> bad_runs_;  ///< Of a program's arrays, once the user has been told.
};

}  // namespace voxscope
