#include "engine/pictures/regions/region_textures.hpp"

#include "volume/labels/numbers.hpp"

namespace voxscope {

RegionTextures::Made RegionTextures::make_on(Backend& backend) {
  const std::scoped_lock lock(mutex_);
  gathering_->collect();
  const std::int64_t arrivals = gathering_->arrivals();
  if (last_.values && &last_.values->backend() == &backend && arrivals == arrivals_) return last_;
  // The next picture would have to start again if this could be cancelled.
  Progress unwatched;
  const auto upload = [&](const VoxelView& view) {
    return scheduler_->freed_in_background<const Texture>(backend.upload(view, unwatched));
  };
  last_ = {};
  Made made{.region = gathering_->snapshot(settings_.blank)};
  VoxelView& view = made.region.view;
  if (settings_.is_labels) view = as_label_texels(as_integers(view, unwatched), unwatched);
  made.values = upload(view);
  if (made.region.gaps) made.gaps = upload(*made.region.gaps);
  if (settings_.wants_bricks)
    made.bricks = std::make_shared<BrickRanges>(measure_bricks(view, unwatched));
  arrivals_ = arrivals;
  return last_ = made;
}

}  // namespace voxscope
