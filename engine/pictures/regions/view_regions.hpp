#pragma once

#include <map>

#include "base/stopwatch.hpp"
#include "engine/pictures/regions/region_choice.hpp"
#include "engine/pictures/view_pictures.hpp"

namespace voxscope {

/// The regions that one view shows of the layers that are in chunks. Their chunks are asked for
/// until the view moves on. For one thread.
class ViewRegions {
 public:
  explicit ViewRegions(Scheduler& scheduler) : scheduler_(&scheduler) {}

  /// A picture from view_pictures.hpp, with regions in place of those layers. Call one of these for
  /// every frame.
  PictureJob for_slice(const Scene& scene, const Shown& shown, const PlacedSlice& slice);
  PictureJob for_volume(const Scene& scene, const Shown& shown, const dvec2& size);

  /// Of the last picture: how much of its chunks there is, unless that is all,
  [[nodiscard]] std::optional<double> loading() const;
  /// For the chunks that the last picture asked for.
  void wait(const Progress& progress) const;
  /// and how it falls short of the volume's own voxels.
  [[nodiscard]] const std::string& detail() const { return detail_; }

 private:
  struct Entry {
    /// What the plan was chosen from.
    std::tuple<VoxelView, Sight, std::int64_t> choice;
    std::shared_ptr<RegionTextures> textures;
    std::vector<ChunkWish> wishes;
    std::int64_t arrivals = 0;  ///< As the last picture has them.
    Stopwatch since_arrivals;
    bool is_wanted = false;
  };

  /// Gives the part its region.
  const RegionTextures& place(PicturePart& part, const Scene& scene, const Shown& shown,
                              const Sight& sight);
  void end_round();

  Scheduler* scheduler_;
  std::map<int, Entry> entries_;  ///< By the layer's id.
  std::string detail_;
};

}  // namespace voxscope
