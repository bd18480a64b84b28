// Reading a series of files. For any thread.
#pragma once

#include "base/progress.hpp"
#include "volume/series/series.hpp"
#include "volume/source.hpp"

namespace voxscope {

/// These are as read_stored(). The first step sets the shape of all.
Volume read_first_step(Series series, const Source& source, Progress& progress,
                       const FindScan& scan);
Volume read_step(const SeriesPtr& series, std::size_t index, const Source& source,
                 Progress& progress, const FindScan& scan);

/// The series as its files are now. Throws InputError.
Series listed_again(const Series& series, const Source& source);

/// Without the last steps if they are still being written, which are then awaited. The steps of
/// `whole`, which may be null, are known to be finished. Throws InputError if none is left.
Series without_unfinished(Series series, const Source& source, const Series* whole,
                          Progress& progress);

}  // namespace voxscope
