#pragma once

#include "engine/backends.hpp"
#include "sampling/rays/bricks.hpp"
#include "scene/world.hpp"
#include "volume/chunks/gathering.hpp"

namespace voxscope {

/// Makes textures of a region as it fills. Any thread may call it.
class RegionTextures {
 public:
  struct Settings {
    Mapping from_reference;
    double blank = 0;  ///< The stored value of voxels that are not there.
    bool is_labels = false;
    bool wants_bricks = false;
    std::shared_ptr<Backend> gpu;  ///< Where it is to be sampled. Null: on the CPU.
  };

  struct Made {
    Region region;
    std::shared_ptr<const Texture> values;
    std::shared_ptr<const Texture> gaps;
    std::shared_ptr<const BrickRanges> bricks;
  };

  RegionTextures(std::shared_ptr<Gathering> gathering, Settings settings, Scheduler& scheduler)
      : gathering_(std::move(gathering)), settings_(std::move(settings)), scheduler_(&scheduler) {}

  [[nodiscard]] const Gathering& gathering() const { return *gathering_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// Of all that has come. They are the last ones again if that is nothing new.
  Made make_on(Backend& backend);

 private:
  std::shared_ptr<Gathering> gathering_;
  Settings settings_;
  Scheduler* scheduler_;
  std::mutex mutex_;
  Made last_;
  std::int64_t arrivals_ = 0;
};

}  // namespace voxscope
