// What a 3D launch writes, worked out without running it.
#pragma once

#include "sampling/launch/copy.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// A refused launch writes nothing, and has no threads here.
struct Coverage {
  std::vector<std::string> problems;
  Count threads = 0;
  Count idle_threads = 0;
  Count written = 0;  ///< Voxels written at least once.
  Count unwritten = 0;
  Count writes = 0;        ///< Stray ones included.
  Count stray_writes = 0;  ///< Made for an x, y or z outside the extent.

  [[nodiscard]] bool valid() const { return problems.empty(); }
};

/// What an automatic grid of such blocks must cover.
Int3 extent_to_cover(const Int3& extent, Loop loop, const Int3& block);

Coverage analyse(const KernelShape& shape, const DeviceLimits& limits);

struct Writer {
  Int3 block;
  Int3 thread;
  bool is_stray;
};

struct Writers {
  Count count = 0;
  std::vector<Writer> first;  ///< Four at most; the rightful one comes first.
};

/// For a valid launch.
Writers writers_of(const KernelShape& shape, const Int3& voxel);

/// A valid launch, or a stand-in for it that ends in moments. That writes the same voxels, unless
/// it is absurd and unguarded on a large volume, where some stray writes are left out.
Launch launch_to_run(const KernelShape& shape);

/// The values of the `coverage` volume below.
enum class Written : std::uint8_t { never, once, several, by_a_stray };

struct CopyVolumes {
  Volume buffer;
  Volume coverage;
  std::uint64_t dropped = 0;
};

CopyVolumes to_volumes(const CopyResult& result, const Int3& dims, const ValueScale& scale);

}  // namespace voxscope
