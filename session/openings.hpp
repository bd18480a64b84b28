// From the files that the user names to what the loader takes.
#pragma once

#include "app/cli/options.hpp"
#include "engine/loading/opening.hpp"

namespace voxscope {

bool is_label_table(const Source& source);

/// One for each volume or scene, to go on top. A table of names goes to the volume before it.
std::vector<Opening> openings_for(std::span<const Source> sources);

/// Makes it replace the scene. A volume gets these settings of the view; a saved scene has its own.
void make_first(Opening& opening, Orientation orientation, std::optional<Arrangement> arrangement);

/// For the files of a command line, with its options.
std::vector<Opening> first_openings(const Options& options, Orientation orientation);

}  // namespace voxscope
