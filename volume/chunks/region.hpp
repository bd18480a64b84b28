// A region is a box of one level of a volume in chunks, which is small enough to be a texture.
#pragma once

#include "volume/chunks/chunked_view.hpp"

namespace voxscope {

/// The positions p at which normal · p lies within `reach` of `distance`.
struct Band {
  Double3 normal;
  double distance;
  double reach;

  bool operator==(const Band&) const = default;
};

struct RegionPlan {
  ChunkedView level;
  /// Its voxel j stands for `step` voxels of the level from (first + j) × step on, and has the
  /// value of the middle one.
  Int3 first{};
  Int3 dims{1, 1, 1};
  Int3 step{1, 1, 1};
  std::optional<Band> band;  ///< In its own positions. Chunks that lie outside are not read.
  /// Coarser levels, to show until its own chunks are there. The finest comes first.
  std::vector<ChunkedView> stand_ins;
  std::size_t depth_axis = 2;  ///< That a view looks along.

  /// Along an axis, the level's voxel for one of its own.
  [[nodiscard]] std::int64_t source_of(std::size_t axis, std::int64_t index) const;
  /// Its position p lies at p × scale + offset in the volume.
  [[nodiscard]] Double3 scale() const;
  [[nodiscard]] Double3 offset() const;
  bool operator==(const RegionPlan&) const = default;
};

/// Along an axis, some voxels of a region that come from the same cell of a level.
struct Run {
  std::int64_t cell;
  std::int64_t begin;
  std::int64_t end;
};

/// The part of a region that one chunk fills.
using Block = std::array<Run, 3>;

constexpr Int3 cell_of(const Block& block) { return {block[0].cell, block[1].cell, block[2].cell}; }

/// Those that it needs, from its middle outward. Empty if there are more than `most`.
std::vector<Block> blocks_of(const RegionPlan& plan, std::int64_t most = INT64_MAX);

/// For each voxel of a region, the nearest of a level, and the copying of those.
class Picks {
 public:
  Picks(const RegionPlan& plan, ChunkedView level);

  [[nodiscard]] const ChunkedView& level() const { return level_; }
  /// A block, divided among this level's chunks.
  [[nodiscard]] std::vector<Block> divide(const Block& block) const;
  /// One of those, from its chunk into a packed region.
  void copy(const Block& block, const Chunk& chunk, const Layout& layout, std::byte* region) const;

 private:
  ChunkedView level_;
  std::array<std::vector<std::int64_t>, 3> picks_;
};

}  // namespace voxscope
