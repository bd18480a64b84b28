#pragma once

#include "base/progress.hpp"
#include "volume/feed.hpp"
#include "volume/source.hpp"

namespace voxscope {

/// The path of a Source for what a user has typed. A URL loses its credentials, which are kept
/// apart for this run, and a Zarr store's metadata file stands for the store.
std::string source_path_for(const std::string& typed);

/// Reads all of it. Throws InputError, or one of its kinds, with the path in front of the cause.
Volume open_volume(const Source& source, Progress& progress);

/// Its two steps, so that `axes` and `derived` can change without another reading. Only the second
/// gives a volume whose voxels can be used. They may still be in chunks: see chunks/whole.hpp.
Volume read_stored(const Source& source, Progress& progress, const FindScan& scan = nullptr);
Volume arrange(const Volume& stored, const Source& source, Progress& progress);

/// The same for what is known to be no series. Of a series, read_stored() gives the first step.
Volume read_one_volume(const Source& source, Progress& progress, const FindScan& scan);

/// In lower case, and looking through ".gz".
std::string ending_of(const Path& path);
bool has_known_ending(const Path& path);

/// Whether it is a file that can be read, and is in no format that is known.
bool is_headerless(const Path& path);

/// A file's bytes, as a volume of one voxel to reinterpret.
Volume open_bytes(const Path& path);

}  // namespace voxscope
