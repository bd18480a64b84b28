// Segments that may overlap, put into one volume of 32-bit numbers: see Segments.
#pragma once

#include "base/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// Voxels of one segment, by their linear indices.
struct SegmentRun {
  std::int64_t first;
  std::uint32_t count;
  std::uint32_t label;
};

/// Adds the runs of a row that starts at this index. `label_of(x)` is 0 outside every segment.
void add_runs(std::int64_t first, std::int64_t width, const auto& label_of,
              std::vector<SegmentRun>& runs) {
  for (std::int64_t begin = 0, end = 0; begin < width; begin = end) {
    const std::uint32_t label = label_of(begin);
    while (end < width && label_of(end) == label) ++end;
    if (label != 0) runs.push_back({first + begin, static_cast<std::uint32_t>(end - begin), label});
  }
}

/// Gives a volume that has its size and its table of labels the voxels of these runs, as one frame.
void paint_runs(Volume& volume, std::span<const SegmentRun> runs, Progress& progress);

/// The same for a volume in memory whose segments are masks.
Volume paint_masks(Volume volume, Progress& progress);

}  // namespace voxscope
