// The libraries for text headers read a number only up to where it stops making sense, and take
// "1,5" for 1. So the numbers are checked here first, and written as those libraries expect them.
#pragma once

#include <string>
#include <string_view>

namespace voxscope {

/// Each takes a field's value, and throws InputError, which names the field.
std::string checked_integers(std::string_view value, std::string_view field);
std::string checked_decimals(std::string_view value, std::string_view field);
/// NRRD's "(1,0,0) none (0,2,0)", where a comma cannot stand for a point.
std::string checked_vectors(std::string_view value, std::string_view field);

}  // namespace voxscope
