#pragma once

#include "engine/engine.hpp"
#include "session/cases/case_list.hpp"

namespace voxscope {

/// Steps the scene through the files of its folder, and reads the next one ahead. A case is read
/// first and put into the scene afterwards, so edits made meanwhile stay. For the engine's thread.
class Cases {
 public:
  /// Forward, or back if it is negative.
  void step(int count);
  void cancel();
  /// Returns what the user should be told. Throws InputError for a step that cannot be taken.
  Diagnostics update(Engine& engine);

  /// Whether a step is under way.
  [[nodiscard]] bool is_busy() const { return steps_ != 0 || target_; }
  [[nodiscard]] bool has_read_ahead() const { return !target_ && reading_.is_done(); }
  /// The path of the case, if that is taking a while.
  [[nodiscard]] std::string slow_case() const;
  /// "3 of 20", while the scene is the one that was stepped to.
  [[nodiscard]] const std::string& place() const { return place_; }

 private:
  /// A layer whose file the present case lacks. It comes back in a case that has one.
  struct Absent {
    std::size_t index;
    Layer layer;
  };
  struct Read {
    std::vector<LayerDataPtr> data;
    std::map<Path, FileStamp> stamps;  ///< If it was read ahead, so that it may be out of date.
  };

  /// The scene for a case, and which layers it lacks.
  [[nodiscard]] std::pair<Scene, std::vector<Absent>> scene_of(Scene scene,
                                                               const CaseList::Case& wanted) const;
  void start_listing(Engine& engine);
  void choose_target(Engine& engine);
  void start_reading(Engine& engine, const CaseList::Case& wanted);
  Diagnostics open_target(Engine& engine);

  int steps_ = 0;
  int direction_ = 1;
  Stopwatch since_step_;
  Job<CaseList> listing_;
  CaseList list_;
  std::optional<std::size_t> target_;
  std::string being_read_;
  Job<Read> reading_;

  std::string shown_path_;  ///< What follows is about the scene with this reference layer.
  std::string unreadable_;  ///< The next step starts from this case, so as to get past it.
  std::vector<Absent> absent_;
  std::string place_;
};

}  // namespace voxscope
