// A session is in one mode at a time. The mode owns the work that was asked for in it, so leaving
// it cancels that work, and no late result can land in another.
#pragma once

#include <variant>

#include "engine/measuring/landmarks.hpp"
#include "engine/measuring/measurer.hpp"
#include "session/capture_browser.hpp"
#include "session/cases/cases.hpp"
#include "session/history.hpp"
#include "session/lesson_facts.hpp"
#include "session/replay/live_replay.hpp"

namespace voxscope {

/// The user's files, or an example.
struct FilesMode {
  Path kernel;  ///< The user's own, to run on the reference layer.
  LaunchSettings launch;
};

/// What a program sends.
struct LiveMode {
  bool awaits_array = false;  ///< Its first, so that no example is to open.
};

struct CaptureMode {
  CaptureBrowser browser;
  bool is_volume_hidden = true;  ///< The scene is not of the chosen event.
  /// From the command line, for the first kernel that is chosen and any other that it names.
  Path source;
  std::map<capture::Id, Path> sources;  ///< As each kernel was left. Empty: the program's code.
  std::shared_ptr<SharedReplayer> replayer = std::make_shared<SharedReplayer>();
  std::optional<Range> recorded_window;  ///< The contrast of the chosen item after its event.
  bool is_contrast_due = false;
};

struct Mode;

struct LessonMode {
  const Lesson* lesson;
  LessonText text;
  std::string state = "broken";
  std::shared_ptr<Mode> before;              ///< To go back to,
  std::optional<Loader::Bookmark> bookmark;  ///< and what it showed.
};

/// Work on one layer. Its result means nothing once that layer or the reference layer has gone.
template <class Result>
struct Errand {
  Job<Result> job;
  int layer = 0;  ///< These are ids, which every load gives anew.
  int reference = 0;
};

struct PendingWork {
  Errand<Destination> going_to;
  Stopwatch since_going;
  Errand<RawLayout> finding_pitch;
  Job<CaptureBrowser> opening_capture;
  std::string capture_path;
};

struct Mode {
  std::variant<FilesMode, LiveMode, CaptureMode, LessonMode> kind;
  History history;
  std::optional<LiveReplay> replay;
  PendingWork pending;
  Cases cases;
  Measurer measurer;
};

}  // namespace voxscope
