#pragma once

#include <unordered_map>

#include "volume/chunks/arrival.hpp"
#include "volume/chunks/region.hpp"
#include "volume/chunks/wish.hpp"

namespace voxscope {

/// What there is of a region at one moment. It never changes.
struct Region {
  VoxelView view;
  /// Unless all of it can be shown: the worst Arrival along each line of its depth axis.
  std::optional<VoxelView> gaps;
};

/// A region that is being filled. It copies each chunk as that comes, so it may need more of them
/// than the cache can hold. Any thread may call it.
class Gathering : public std::enable_shared_from_this<Gathering> {
 public:
  /// `view` is the volume's.
  Gathering(const VoxelView& view, RegionPlan plan);

  /// Chunks come for as long as these live. The first is for the region's own.
  [[nodiscard]] std::vector<ChunkWish> wish(Urgency urgency);

  [[nodiscard]] const RegionPlan& plan() const { return plan_; }
  /// Without storage.
  [[nodiscard]] const VoxelView& shape() const { return shape_; }
  /// Grows whenever snapshot() may have more to show.
  [[nodiscard]] std::int64_t arrivals() const { return arrivals_; }
  /// Of its own chunks, the share that is there or has failed.
  [[nodiscard]] double fraction() const;

  /// Takes what the cache has of its own chunks.
  void collect();
  /// Coarser values stand in for those that are pending, and else this stored value does.
  [[nodiscard]] Region snapshot(double blank);

 private:
  void take(std::int64_t number, const ChunkPtr& chunk);
  /// Returns whether a coarser level had all of it.
  bool stand_in(const Block& block, std::byte* region) const;

  RegionPlan plan_;
  VoxelView shape_;
  Picks picks_;
  std::vector<Picks> stand_ins_;
  std::vector<Block> blocks_;
  std::unordered_map<std::int64_t, std::size_t> block_of_chunk_;
  std::atomic<std::int64_t> arrivals_ = 0;
  std::atomic<std::size_t> settled_ = 0;

  std::mutex mutex_;
  std::shared_ptr<MemoryBlock> storage_;
  std::vector<Arrival> states_;  ///< Of each block.
};

/// Reads them side by side, and waits. Throws InputError if a chunk fails.
std::vector<VoxelView> read_regions(std::span<const std::pair<VoxelView, RegionPlan>> wanted,
                                    Urgency urgency, const Progress& progress);

}  // namespace voxscope
