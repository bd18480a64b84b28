// An engine, and short ways to open files in it and look at its pictures.
#pragma once

#include <future>

#include "engine/engine.hpp"
#include "engine/pictures/view_pictures.hpp"
#include "engine/pictures/volume_picture.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {

inline constexpr Affine upright{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

/// Keeps every thread of a priority busy, so that its jobs wait until this goes.
class Blockade : Immovable {
 public:
  Blockade(Scheduler& scheduler, Priority priority);
  ~Blockade() { lifted_.set_value(); }

 private:
  std::promise<void> lifted_;
  std::vector<Job<bool>> jobs_;
};

class EngineRig {
 public:
  explicit EngineRig(const EngineOptions& options = {.backend = BackendChoice::cpu})
      : engine(options) {}

  /// As the window does: the first replaces the scene. Only `open` waits.
  void start_opening(const std::vector<std::string>& paths);
  void open(const std::vector<std::string>& paths);
  /// Updates the engine until it is so, or throws after half a minute.
  void update_until(const std::function<bool()>& condition);
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::string notices() const;

  /// Once the engine has settled.
  PictureJob slice_job(const dvec2& size);
  std::vector<std::uint32_t> pixels_of(const PictureJob& job);
  /// 0xRRGGBB, where the axial slice through the centre of a voxel of the reference layer shows it.
  std::uint32_t colour_at(const Int3& voxel);

  Folder folder;
  Engine engine;
  Scene& scene = engine.scene();
  const Shown& shown = engine.shown();
};

}  // namespace voxscope::test
