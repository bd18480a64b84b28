#pragma once

#include <deque>

#include "base/stopwatch.hpp"
#include "engine/engine.hpp"

namespace voxscope {

/// The scenes that there have been, for undo and redo. It holds no voxels of files, so a layer that
/// comes back is read again. For the engine's thread.
class History {
 public:
  /// Call it whenever the user is between two edits. A run of quick moves through the volume makes
  /// one step.
  void note(const Engine& engine);
  void undo(Engine& engine);
  void redo(Engine& engine);

  [[nodiscard]] bool can_undo() const { return present_ > 0; }
  [[nodiscard]] bool can_redo() const { return present_ + 1 < steps_.size(); }

 private:
  void restore(Engine& engine);

  std::deque<Scene> steps_;
  std::size_t present_ = 0;
  bool is_restoring_ = false;
  std::optional<Stopwatch> since_move_;  ///< If the last step was only a move.
};

}  // namespace voxscope
