// From a volume in chunks to one that is all in memory.
#pragma once

#include "volume/chunks/wish.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// Whether the cache has room for all of it and, if it is on a server, it is small.
bool is_worth_reading_whole(const ChunkedArray& array);

/// Asks for all chunks. Once they are there, the array's whole() has them. Throws InputError for
/// more than this machine has.
ChunkWish wish_for_whole(const std::shared_ptr<ChunkedArray>& array, Urgency urgency);

/// Waits for all of a view's array. Throws InputError.
VoxelView read_whole(VoxelView view, Progress& progress);

/// Once its array has them all.
Volume as_whole(Volume volume);

/// Waits for that. Any other volume is returned as it is. Throws InputError.
Volume read_whole(Volume volume, Progress& progress);

}  // namespace voxscope
