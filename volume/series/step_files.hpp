// Finding the files of a series: in a folder, by a glob such as "u_*.npy", or in ParaView's list.
// None of them is opened for that.
#pragma once

#include "volume/series/series.hpp"
#include "volume/source.hpp"

namespace voxscope {

/// Whether it names no file, and has * or ?.
bool is_glob(const std::string& path);

/// Empty unless the source is a series. A folder with several gives the one with this pattern, or
/// else the longest. Throws InputError.
std::optional<Series> list_steps(const Source& source, const std::string& pattern = "");

/// The same for a folder of TIFF files that are no slices of one stack.
std::optional<Series> list_tiff_stacks(const Path& folder);

/// The folders in which the files of this path may appear, and what is in them.
std::vector<Path> places_of_steps(const std::string& path);

/// The glob that a shell has made these files of, if they are meant as steps and not as layers.
std::optional<std::string> glob_of_steps(std::span<const std::string> files);

/// The first file of a series of headerless ones, or else the path itself.
Path first_headerless_file(const std::string& path);

}  // namespace voxscope
