#pragma once

#include "base/stopwatch.hpp"
#include "engine/loading/file_watcher.hpp"
#include "engine/scheduler.hpp"
#include "session/replay/replay_work.hpp"
#include "volume/feed.hpp"

namespace voxscope {

/// Keeps a launch's result in line with the user's edits. It runs nothing until there is an edit,
/// or until start(). For the engine's thread.
class LiveReplay {
 public:
  /// `recorded` is how the launch is with no edit.
  LiveReplay(ReplaySubject subject, ReplayEdits recorded, std::shared_ptr<SharedReplayer> process);

  void start() { is_started_ = true; }
  [[nodiscard]] bool is_started() const { return is_started_ || edits != recorded_; }
  /// For a plain volume that has changed.
  void replace(ReplaySubject subject);
  /// The item of the capture whose result is wanted, if any.
  void show(const capture::Item* item);
  /// Takes up finished work, and starts what is due. `voxel` is the one to tell the history of.
  /// Returns whether the feed has a new volume.
  bool update(Scheduler& scheduler, const std::shared_ptr<Backend>& gpu,
              const std::optional<Int3>& voxel);

  [[nodiscard]] const ReplaySubject& subject() const { return subject_; }
  [[nodiscard]] const ReplayEdits& recorded() const { return recorded_; }
  /// Null until the shown item has a result.
  [[nodiscard]] const std::shared_ptr<Feed>& feed() const { return feed_; }
  [[nodiscard]] const std::optional<ReplayResult>& result() const { return result_; }
  [[nodiscard]] const std::optional<VoxelHistory>& history() const { return history_; }
  [[nodiscard]] bool is_current() const {
    return !is_started() || (asked_ == edits && !running_.is_pending());
  }
  [[nodiscard]] bool is_slow() const;
  /// That of the texture which the keys act on. Null if the launch has none.
  [[nodiscard]] Sampler* sampler();

  ReplayEdits edits;
  capture::Id texture = 0;

 private:
  void watch_source(Scheduler& scheduler);
  bool take_result();

  ReplaySubject subject_;
  ReplayEdits recorded_;
  std::shared_ptr<SharedReplayer> process_;
  std::shared_ptr<ReplayWork> work_;
  bool is_started_ = false;
  std::optional<capture::Item> shown_;
  std::optional<ReplayEdits> asked_;  ///< Of the last run to begin.
  std::optional<Int3> asked_voxel_;
  Job<ReplayResult> running_;
  Job<VoxelHistory> looking_;
  Stopwatch since_start_;
  std::optional<ReplayResult> result_;
  std::optional<VoxelHistory> history_;
  std::shared_ptr<Feed> feed_;
  Path watched_;
  std::unique_ptr<FileWatcher> watcher_;
};

}  // namespace voxscope
