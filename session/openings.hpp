// From the files that the user names to what the loader takes.
#pragma once

#include "engine/loading/opening.hpp"
#include "session/volume_options.hpp"

namespace voxscope {

bool is_label_table(const Source& source);
/// And not one of its datasets.
bool is_whole_capture(const Source& source);

/// One for each volume or scene, to go on top. A table of names goes to the volume before it.
/// `unused` gets a word on each file that comes to nothing.
std::vector<Opening> openings_for(std::span<const Source> sources, Diagnostics& unused);

/// Makes it replace the scene. A volume gets these settings of the view; a saved scene has its own.
void make_first(Opening& opening, Orientation orientation, std::optional<Arrangement> arrangement);

/// For the files of a command line, with its options.
std::vector<Opening> first_openings(const VolumeOptions& options, Orientation orientation,
                                    Diagnostics& unused);

}  // namespace voxscope
