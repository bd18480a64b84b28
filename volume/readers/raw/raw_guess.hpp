// Guesses about headerless files, offered to the user and never applied silently.
#pragma once

#include "volume/readers/raw/raw_layout.hpp"
#include "volume/volume.hpp"

namespace voxscope {

/// Layouts that fit a file's name and size, the likeliest first.
std::vector<RawLayout> guess_raw_layouts(const std::string& file_name, std::int64_t size);

/// `known` with its rows found from the bytes: the distance at which they resemble themselves is
/// the row pitch, and the number of rows after which they do so again is the height. Axis lengths
/// above 1 in `known` are kept. Empty if the bytes show no rows.
std::optional<RawLayout> guess_pitch(const Volume& bytes, const RawLayout& known);

/// The same with nothing known: the type and byte order are those in which the values are
/// smoothest.
std::optional<RawLayout> guess_from_content(const Volume& bytes);

bool names_dimensions(const std::string& file_name);

}  // namespace voxscope
