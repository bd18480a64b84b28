// Some voxels of a volume, held as runs along x.
#pragma once

#include <span>
#include <vector>

#include "volume/layout.hpp"

namespace voxscope {

class VoxelSet {
 public:
  /// Its ends count voxels in storage order, with a spare column and row in each slice. So runs of
  /// two rows never touch, and a step over a face of the volume lands on no voxel.
  struct Run {
    std::int64_t begin;
    std::int64_t end;

    [[nodiscard]] std::int64_t length() const { return end - begin; }
  };

  explicit VoxelSet(const Int3& dims) : padded_{dims[0] + 1, dims[1] + 1, dims[2]} {}

  /// These two take voxels that come after all that it has.
  void add(const Int3& first, std::int64_t length);
  void append(const VoxelSet& later);

  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  /// From `first` up to, but without, `end`.
  [[nodiscard]] std::span<const Run> runs_in_slices(std::int64_t first, std::int64_t end) const;
  [[nodiscard]] Int3 start_of(const Run& run) const { return voxel_at(padded_, run.begin); }
  [[nodiscard]] std::int64_t count() const;
  /// Of its longest run: unlike a centroid, that is one of its voxels. It must have some.
  [[nodiscard]] Int3 middle() const;

  [[nodiscard]] VoxelSet shared_with(const VoxelSet& other) const { return shared_with(other, 0); }
  [[nodiscard]] VoxelSet without(const VoxelSet& other) const;
  /// Its voxels that have a face on one that it lacks, or on the volume's edge.
  [[nodiscard]] VoxelSet surface() const;

 private:
  void add(Run run);
  [[nodiscard]] VoxelSet blank() const;
  [[nodiscard]] VoxelSet shared_with(const VoxelSet& other, std::int64_t shift) const;

  Int3 padded_;
  std::vector<Run> runs_;
};

}  // namespace voxscope
