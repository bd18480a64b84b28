// The names and colours of labels, as programs write them down.
#pragma once

#include "volume/volume.hpp"

namespace voxscope {

/// By its ending, or by the name that nnU-Net uses.
bool is_label_table_path(const Path& path);

/// Columns between commas, semicolons or tabs; the tables of ITK-SNAP, FreeSurfer and Slicer; a
/// number and a name on each line; or nnU-Net's dataset.json. Throws InputError, with the line.
LabelTable parse_label_table(std::string_view text);

/// "#ff8000", with the sign or without.
std::optional<Colour> colour_named(std::string_view hex);

/// Takes the labels from the XML of Caret and Connectome Workbench. Anything else is passed over.
void read_caret_labels(std::string_view xml, Volume& volume);

/// In BIDS, a file whose name ends in _dseg is labels, and a .tsv beside or above it names them.
void read_bids_table(const Path& file, Volume& volume);

}  // namespace voxscope
